# Franka Research 3 with the Franka Hand. Velocity and position limits come from the URDF.
format: 1
arm:
  urdf: package://rtp_ros/assets/fr3/fr3.urdf
  base_frame: fr3_link0
  tool_frame: fr3_hand_tcp
  joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
  max_acceleration: [5.0, 5.0, 5.0, 5.0, 5.0, 5.0, 5.0]  # half of what the arm allows
  look_pose: [0.0, -1.0, 0.0, -2.55, 0.0, 1.55, 0.785]
  trajectory_action: /fr3_arm_controller/follow_joint_trajectory
  joint_states: /joint_states
  joint_state_sources: [franka/joint_states, franka_gripper/joint_states, fr3_gripper/joint_states]
  gripper:
    action: /franka_gripper/gripper_action
    joint: fr3_finger_joint1  # one finger's travel, so a goal is half the opening
    open: 0.04
    closed: 0.0
    fingers: [fr3_leftfinger, fr3_rightfinger]
    grasp_window_m: 0.005
    least_n: 30
    most_n: 70
    gentle_n: 30
    normal_n: 45
    firm_n: 70
