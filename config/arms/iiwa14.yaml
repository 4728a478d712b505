# KUKA LBR iiwa 14 R820 with a Robotiq 2F-85. It needs the packages kuka_lbr_iiwa_support
# (kroshu/kuka_robot_descriptions) and robotiq_description (PickNikRobotics/ros2_robotiq_gripper).
format: 1
arm:
  urdf: package://kuka_lbr_iiwa_support/urdf/lbr_iiwa14_r820.urdf.xacro
  base_frame: base_link
  tool_frame: robotiq_85_base_link
  tool_offset: [0.0, 0.0, 0.14]
  tool_yaw: -1.5708
  joints: [joint_1, joint_2, joint_3, joint_4, joint_5, joint_6, joint_7]
  max_acceleration: [3.0, 3.0, 3.0, 3.0, 3.0, 3.0, 3.0]
  look_pose: [-1.571, 0.129, 0.0, -1.59, 0.0, 1.422, -1.571]
  trajectory_action: /joint_trajectory_controller/follow_joint_trajectory
  joint_states: /joint_states
  gripper:
    action: /robotiq_gripper_controller/gripper_cmd
    interface: ParallelGripperCommand
    urdf: package://robotiq_description/urdf/robotiq_2f_85_gripper.urdf.xacro
    mount: tool0
    mount_offset: [0.0, 0.0, 0.011]  # the coupling
    joint: robotiq_85_left_knuckle_joint  # in radians
    open: 0.0
    closed: 0.7929
    fingers: [robotiq_85_left_finger_tip_link, robotiq_85_right_finger_tip_link]
    effort_offset_n: 20  # the driver maps efforts of 0 to 235 onto the gripper's 20 to 235 N
    least_n: 20
    most_n: 235
    gentle_n: 20
    normal_n: 45
    firm_n: 90
