# UFACTORY xArm6 with the xArm Gripper. It needs the package xarm_description
# (xArm-Developer/xarm_ros2). The gripper's forces are guesses.
format: 1
arm:
  urdf: package://xarm_description/urdf/xarm_device.urdf.xacro
  xacro_args: {dof: 6, add_gripper: true}
  base_frame: link_base
  tool_frame: xarm_gripper_base_link
  tool_offset: [0.0, 0.0, 0.153]
  joints: [joint1, joint2, joint3, joint4, joint5, joint6]
  joint_limits:  # no more than a turn of the gripper's cable
    joint1: [-3.14, 3.14]
    joint4: [-3.14, 3.14]
    joint6: [-3.14, 3.14]
  max_acceleration: [4.0, 4.0, 4.0, 4.0, 4.0, 4.0]
  look_pose: [-1.571, -0.388, -1.09, 0.0, 1.478, 0.0]
  trajectory_action: /xarm6_traj_controller/follow_joint_trajectory
  joint_states: /joint_states
  gripper:
    action: /xarm_gripper/gripper_action
    joint: drive_joint  # in radians
    open: 0.0
    closed: 0.85
    fingers: [left_finger, right_finger]
    gentle_n: 10
    normal_n: 20
    firm_n: 30
