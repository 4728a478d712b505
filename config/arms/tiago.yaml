# PAL TIAGo with the PAL gripper. It needs the repositories tiago_robot, pmb2_robot, pal_gripper,
# pal_hey5 and pal_urdf_utils of pal-robotics, on their Humble branches. The torso is not moved,
# so measure the workcell in torso_lift_link; look_pose is for a table about 0.5 m below that.
# PAL drives the fingers by trajectories: the gripper's action is one that you must provide.
format: 1
arm:
  urdf: package://tiago_description/robots/tiago.urdf.xacro
  xacro_args: {end_effector: pal-gripper}
  base_frame: torso_lift_link
  tool_frame: arm_7_link
  tool_offset: [0.0, 0.0, 0.2876]
  tool_yaw: 3.1416
  joints: [arm_1_joint, arm_2_joint, arm_3_joint, arm_4_joint, arm_5_joint, arm_6_joint, arm_7_joint]
  max_acceleration: [2.0, 2.0, 2.0, 2.0, 3.0, 3.0, 3.0]
  look_pose: [1.123, 1.041, 1.521, 1.558, -1.534, 1.364, -0.342]
  max_tilt: 0.75
  trajectory_action: /arm_controller/follow_joint_trajectory
  joint_states: /joint_states
  gripper:
    action: /gripper_controller/gripper_cmd
    joint: gripper_right_finger_joint  # the other has no <mimic>, and mirrors it
    open: 0.045
    closed: 0.0
    fingers: [gripper_right_finger_link, gripper_left_finger_link]
    gentle_n: 10
    normal_n: 20
    firm_n: 40
