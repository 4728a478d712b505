# AgileX Piper with its gripper. It needs a clone of agilexrobotics/agx_arm_urdf.
# The actions have ros2_control's stock names, and the gripper's forces are guesses.
format: 1
arm:
  urdf: package://agx_arm_description/agx_arm_urdf/piper/urdf/piper_with_gripper_description.xacro
  base_frame: base_link
  tool_frame: gripper_base
  tool_offset: [0.0, 0.0, 0.1268]
  tool_yaw: 3.1416
  joints: [joint1, joint2, joint3, joint4, joint5, joint6]
  max_acceleration: [3.0, 3.0, 3.0, 3.0, 3.0, 3.0]
  look_pose: [-1.571, 1.239, -1.342, 0.0, 1.172, 0.0]
  max_tilt: 0.75  # joint5 bends by 70 degrees, so the hand points down only near the table
  trajectory_action: /joint_trajectory_controller/follow_joint_trajectory
  joint_states: /joint_states
  gripper:
    action: /gripper_controller/gripper_cmd
    joint: gripper_joint1  # one finger's travel; the other has no <mimic>, and mirrors it
    open: 0.05
    closed: 0.0
    fingers: [gripper_link1, gripper_link2]
    gentle_n: 10
    normal_n: 20
    firm_n: 40
