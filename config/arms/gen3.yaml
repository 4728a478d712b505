# Kinova Gen3 of seven joints, with a Robotiq 2F-85. It needs the packages kortex_description
# (Kinovarobotics/ros2_kortex) and robotiq_description (PickNikRobotics/ros2_robotiq_gripper).
format: 1
arm:
  urdf: package://kortex_description/robots/gen3.xacro
  xacro_args: {dof: 7, gripper: robotiq_2f_85}
  base_frame: base_link
  tool_frame: robotiq_85_base_link
  tool_offset: [0.0, 0.0, 0.14]
  tool_yaw: -1.5708
  joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6, joint_7]
  max_acceleration: [1.0, 1.0, 1.0, 1.0, 3.0, 3.0, 3.0]
  look_pose: [-1.571, 0.336, 0.0, 1.073, 0.0, 1.733, 1.571]
  trajectory_action: /joint_trajectory_controller/follow_joint_trajectory
  joint_states: /joint_states
  gripper:
    action: /robotiq_gripper_controller/gripper_cmd
    interface: ParallelGripperCommand
    joint: robotiq_85_left_knuckle_joint  # in radians
    open: 0.0
    closed: 0.7929
    fingers: [robotiq_85_left_finger_tip_link, robotiq_85_right_finger_tip_link]
    least_n: 20
    most_n: 235
    gentle_n: 20
    normal_n: 45
    firm_n: 90
