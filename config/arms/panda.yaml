# Franka Emika Panda with the Franka Hand. Velocity and position limits come from the URDF.
format: 1
arm:
  urdf: package://rtp_ros/assets/panda/panda.urdf
  base_frame: panda_link0
  tool_frame: panda_hand_tcp
  joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
  max_acceleration: [7.5, 3.75, 5.0, 6.25, 7.5, 10.0, 10.0]  # half of what the arm allows
  look_pose: [0.0, -1.0, 0.0, -2.55, 0.0, 1.55, 0.785]
  trajectory_action: /panda_arm_controller/follow_joint_trajectory
  joint_states: /joint_states
  joint_state_sources: [franka/joint_states, franka_gripper/joint_states, panda_gripper/joint_states]
  gripper:
    action: /panda_gripper/gripper_action
    joint: panda_finger_joint1  # one finger's travel, so a goal is half the opening
    open: 0.04
    closed: 0.0
    fingers: [panda_leftfinger, panda_rightfinger]
    grasp_window_m: 0.005
    least_n: 30
    most_n: 70
    gentle_n: 30
    normal_n: 45
    firm_n: 70
