# Universal Robots UR5e with a Robotiq 2F-85. Velocity limits come from the URDF.
format: 1
arm:
  urdf: package://rtp_ros/assets/ur5e/ur5e.urdf
  base_frame: base_link
  tool_frame: robotiq_85_base_link
  tool_offset: [0.0, 0.0, 0.14]
  tool_yaw: 1.5708
  joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
  joint_limits:  # elbow up, and no more than a turn of the gripper's cable
    shoulder_pan_joint: [-3.14, 3.14]
    shoulder_lift_joint: [-3.14, 0.0]
    elbow_joint: [0.0, 2.85]
    wrist_3_joint: [-3.14, 3.14]
  max_acceleration: [4.0, 4.0, 4.0, 6.0, 6.0, 6.0]
  look_pose: [-0.6, -2.35, 2.05, -1.271, -1.571, -0.6]
  # From Lyrical on, the driver's is /joint_trajectory_controller/follow_joint_trajectory.
  trajectory_action: /scaled_joint_trajectory_controller/follow_joint_trajectory
  joint_states: /joint_states
  # A UR's joint efforts are motor currents, so contact is felt with its wrist's sensor.
  wrench: /force_torque_sensor_broadcaster/wrench
  # That measures in the axes of the pendant's TCP. If the TCP is turned, give its RX, RY and RZ.
  wrench_frame: tool0
  wrench_rotation: [0.0, 0.0, 0.0]
  gripper:
    action: /robotiq_gripper_controller/gripper_cmd
    interface: ParallelGripperCommand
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
