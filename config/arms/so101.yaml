# SO-101, with zero at the middle of each joint's travel. It needs a clone of
# TheRobotStudio/SO-ARM100. The actions have ros2_control's stock names, and the forces are guesses.
format: 1
arm:
  urdf: package://SO-ARM100/Simulation/SO101/so101_new_calib.urdf
  base_frame: base_link
  tool_frame: gripper_frame_link
  tool_offset: [-0.001, 0.0, -0.0027]
  tool_yaw: 1.5708
  joints: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex, wrist_roll]
  max_velocity: {shoulder_pan: 3, shoulder_lift: 3, elbow_flex: 3, wrist_flex: 3, wrist_roll: 3}
  max_acceleration: [3.0, 3.0, 3.0, 3.0, 3.0]
  look_pose: [-1.538, -0.407, -0.278, 1.608, -1.501]
  max_tilt: 0.75  # the hand points down only near the table
  trajectory_action: /joint_trajectory_controller/follow_joint_trajectory
  joint_states: /joint_states
  gripper:
    action: /gripper_controller/gripper_cmd
    joint: gripper  # in radians. It opens further, but then squeezes things out
    open: 0.766
    closed: -0.1745
    fingers: [moving_jaw_so101_v1_link, gripper_link]
    gentle_n: 5
    normal_n: 10
    firm_n: 20
