<?xml version="1.0"?>
<robot name="ur5e">
  <link name="base_link"/>
  <link name="base_link_inertia">
    <visual><origin xyz="0 0 0" rpy="0 0 3.141592654"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/base.stl"/></geometry></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 3.141592654"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/base.stl"/></geometry></collision>
    <inertial><origin xyz="0 0 0" rpy="0 0 0"/><mass value="4.0"/><inertia ixx="0.0044" iyy="0.0044" izz="0.0072" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="base_link-base_link_inertia" type="fixed">
    <parent link="base_link"/><child link="base_link_inertia"/><origin xyz="0 0 0" rpy="0 0 3.141592654"/>
  </joint>
  <link name="shoulder_link">
    <visual><origin xyz="0 0 0" rpy="0 0 3.141592654"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/shoulder.stl"/></geometry></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 3.141592654"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/shoulder.stl"/></geometry></collision>
    <inertial><origin xyz="0 -0.00193 -0.02561" rpy="0 0 0"/><mass value="3.761"/><inertia ixx="0.0103" iyy="0.0103" izz="0.0067" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base_link_inertia"/><child link="shoulder_link"/><origin xyz="0 0 0.1625" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185" upper="6.283185" effort="150" velocity="3.141593"/>
  </joint>
  <link name="upper_arm_link">
    <visual><origin xyz="0 0 0.138" rpy="1.570796327 0 -1.570796327"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/upperarm.stl"/></geometry></visual>
    <collision><origin xyz="0 0 0.138" rpy="1.570796327 0 -1.570796327"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/upperarm.stl"/></geometry></collision>
    <inertial><origin xyz="-0.2125 0 0.11336" rpy="0 0 0"/><mass value="8.058"/><inertia ixx="0.0151" iyy="0.1339" izz="0.1339" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/><origin xyz="0 0 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185" upper="6.283185" effort="150" velocity="3.141593"/>
  </joint>
  <link name="forearm_link">
    <visual><origin xyz="0 0 0.007" rpy="1.570796327 0 -1.570796327"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/forearm.stl"/></geometry></visual>
    <collision><origin xyz="0 0 0.007" rpy="1.570796327 0 -1.570796327"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/forearm.stl"/></geometry></collision>
    <inertial><origin xyz="-0.2422 0 0.0265" rpy="0 0 0"/><mass value="2.846"/><inertia ixx="0.0041" iyy="0.0312" izz="0.0312" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/><child link="forearm_link"/><origin xyz="-0.425 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-3.141593" upper="3.141593" effort="150" velocity="3.141593"/>
  </joint>
  <link name="wrist_1_link">
    <visual><origin xyz="0 0 -0.127" rpy="1.570796327 0 0"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/wrist1.stl"/></geometry></visual>
    <collision><origin xyz="0 0 -0.127" rpy="1.570796327 0 0"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/wrist1.stl"/></geometry></collision>
    <inertial><origin xyz="0 -0.01634 -0.0018" rpy="0 0 0"/><mass value="1.37"/><inertia ixx="0.0026" iyy="0.0026" izz="0.0022" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/><child link="wrist_1_link"/><origin xyz="-0.3922 0 0.1333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185" upper="6.283185" effort="28" velocity="3.141593"/>
  </joint>
  <link name="wrist_2_link">
    <visual><origin xyz="0 0 -0.0997" rpy="0 0 0"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/wrist2.stl"/></geometry></visual>
    <collision><origin xyz="0 0 -0.0997" rpy="0 0 0"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/wrist2.stl"/></geometry></collision>
    <inertial><origin xyz="0 0.01634 -0.0018" rpy="0 0 0"/><mass value="1.3"/><inertia ixx="0.0026" iyy="0.0026" izz="0.0022" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/><child link="wrist_2_link"/><origin xyz="0 -0.0997 0" rpy="1.570796327 0 0"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185" upper="6.283185" effort="28" velocity="3.141593"/>
  </joint>
  <link name="wrist_3_link">
    <visual><origin xyz="0 0 -0.0989" rpy="1.570796327 0 0"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/wrist3.stl"/></geometry></visual>
    <collision><origin xyz="0 0 -0.0989" rpy="1.570796327 0 0"/><geometry><mesh filename="package://rtp_ros/assets/ur5e/meshes/wrist3.stl"/></geometry></collision>
    <inertial><origin xyz="0 0 -0.001159" rpy="0 0 0"/><mass value="0.365"/><inertia ixx="0.0001" iyy="0.0001" izz="0.00013" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2_link"/><child link="wrist_3_link"/><origin xyz="0 0.0996 0" rpy="1.570796327 3.141592654 3.141592654"/>
    <axis xyz="0 0 1"/><limit lower="-6.283185" upper="6.283185" effort="28" velocity="3.141593"/>
  </joint>
  <link name="tool0"/>
  <joint name="wrist_3-tool0" type="fixed">
    <parent link="wrist_3_link"/><child link="tool0"/><origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>
  <!-- A Robotiq 2F-85 on an 11 mm coupling. Its links are boxes around the real parts. -->
  <link name="robotiq_85_base_link">
    <visual><origin xyz="0 0 0.014" rpy="0 0 0"/><geometry><cylinder radius="0.0375" length="0.05"/></geometry></visual>
    <collision><origin xyz="0 0 0.014" rpy="0 0 0"/><geometry><cylinder radius="0.0375" length="0.05"/></geometry></collision>
    <visual><origin xyz="0 0 0.057" rpy="0 0 0"/><geometry><box size="0.085 0.06 0.036"/></geometry></visual>
    <collision><origin xyz="0 0 0.057" rpy="0 0 0"/><geometry><box size="0.085 0.06 0.036"/></geometry></collision>
    <inertial><origin xyz="0 0 0.03" rpy="0 0 0"/><mass value="0.8"/><inertia ixx="0.0006" iyy="0.0007" izz="0.0005" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="robotiq_85_base_joint" type="fixed">
    <parent link="tool0"/><child link="robotiq_85_base_link"/><origin xyz="0 0 0.011" rpy="0 0 0"/>
  </joint>
  <link name="robotiq_85_left_knuckle_link">
    <visual><origin xyz="0.016 0 -0.002" rpy="0 0 0"/><geometry><box size="0.044 0.022 0.014"/></geometry></visual>
    <collision><origin xyz="0.016 0 -0.002" rpy="0 0 0"/><geometry><box size="0.044 0.022 0.014"/></geometry></collision>
    <inertial><origin xyz="0.012 0 0" rpy="0 0 0"/><mass value="0.014"/><inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="robotiq_85_left_knuckle_joint" type="revolute">
    <parent link="robotiq_85_base_link"/><child link="robotiq_85_left_knuckle_link"/><origin xyz="0.0306011 0 0.0549045" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="0" upper="0.8" effort="50" velocity="0.5"/>
  </joint>
  <link name="robotiq_85_left_finger_link">
    <visual><origin xyz="0.003 0 0.0235" rpy="0 0.119 0"/><geometry><box size="0.014 0.027 0.058"/></geometry></visual>
    <collision><origin xyz="0.003 0 0.0235" rpy="0 0.119 0"/><geometry><box size="0.014 0.027 0.058"/></geometry></collision>
    <inertial><origin xyz="0.003 0 0.019" rpy="0 0 0"/><mass value="0.043"/><inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="robotiq_85_left_finger_joint" type="fixed">
    <parent link="robotiq_85_left_knuckle_link"/><child link="robotiq_85_left_finger_link"/><origin xyz="0.0315262 0 -0.0037635" rpy="0 0 0"/>
  </joint>
  <link name="robotiq_85_left_inner_knuckle_link">
    <visual><origin xyz="0.0186 0 0.0217" rpy="0 0.708 0"/><geometry><box size="0.012 0.039 0.066"/></geometry></visual>
    <collision><origin xyz="0.0186 0 0.0217" rpy="0 0.708 0"/><geometry><box size="0.012 0.039 0.066"/></geometry></collision>
    <inertial><origin xyz="0.019 0 0.022" rpy="0 0 0"/><mass value="0.03"/><inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="robotiq_85_left_inner_knuckle_joint" type="continuous">
    <parent link="robotiq_85_base_link"/><child link="robotiq_85_left_inner_knuckle_link"/><origin xyz="0.0127 0 0.06142" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <mimic joint="robotiq_85_left_knuckle_joint" multiplier="1"/>
  </joint>
  <link name="robotiq_85_left_finger_tip_link">
    <visual><origin xyz="-0.009 0 0.004" rpy="0 0 0"/><geometry><box size="0.03 0.016 0.019"/></geometry></visual>
    <collision><origin xyz="-0.009 0 0.004" rpy="0 0 0"/><geometry><box size="0.03 0.016 0.019"/></geometry></collision>
    <visual><origin xyz="-0.02076 0 0.03225" rpy="0 0 0"/><geometry><box size="0.009 0.022 0.0375"/></geometry></visual>
    <collision><origin xyz="-0.02076 0 0.03225" rpy="0 0 0"/><geometry><box size="0.009 0.022 0.0375"/></geometry></collision>
    <inertial><origin xyz="-0.015 0 0.016" rpy="0 0 0"/><mass value="0.043"/><inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="robotiq_85_left_finger_tip_joint" type="continuous">
    <parent link="robotiq_85_left_finger_link"/><child link="robotiq_85_left_finger_tip_link"/><origin xyz="0.0056313 0 0.0471852" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <mimic joint="robotiq_85_left_knuckle_joint" multiplier="-1"/>
  </joint>
  <link name="robotiq_85_right_knuckle_link">
    <visual><origin xyz="-0.016 0 -0.002" rpy="0 0 0"/><geometry><box size="0.044 0.022 0.014"/></geometry></visual>
    <collision><origin xyz="-0.016 0 -0.002" rpy="0 0 0"/><geometry><box size="0.044 0.022 0.014"/></geometry></collision>
    <inertial><origin xyz="-0.012 0 0" rpy="0 0 0"/><mass value="0.014"/><inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="robotiq_85_right_knuckle_joint" type="revolute">
    <parent link="robotiq_85_base_link"/><child link="robotiq_85_right_knuckle_link"/><origin xyz="-0.0306011 0 0.0549045" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/><limit lower="-0.8" upper="0" effort="50" velocity="0.5"/>
    <mimic joint="robotiq_85_left_knuckle_joint" multiplier="-1"/>
  </joint>
  <link name="robotiq_85_right_finger_link">
    <visual><origin xyz="-0.003 0 0.0235" rpy="0 -0.119 0"/><geometry><box size="0.014 0.027 0.058"/></geometry></visual>
    <collision><origin xyz="-0.003 0 0.0235" rpy="0 -0.119 0"/><geometry><box size="0.014 0.027 0.058"/></geometry></collision>
    <inertial><origin xyz="-0.003 0 0.019" rpy="0 0 0"/><mass value="0.043"/><inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="robotiq_85_right_finger_joint" type="fixed">
    <parent link="robotiq_85_right_knuckle_link"/><child link="robotiq_85_right_finger_link"/><origin xyz="-0.0315262 0 -0.0037635" rpy="0 0 0"/>
  </joint>
  <link name="robotiq_85_right_inner_knuckle_link">
    <visual><origin xyz="-0.0186 0 0.0217" rpy="0 -0.708 0"/><geometry><box size="0.012 0.039 0.066"/></geometry></visual>
    <collision><origin xyz="-0.0186 0 0.0217" rpy="0 -0.708 0"/><geometry><box size="0.012 0.039 0.066"/></geometry></collision>
    <inertial><origin xyz="-0.019 0 0.022" rpy="0 0 0"/><mass value="0.03"/><inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="robotiq_85_right_inner_knuckle_joint" type="continuous">
    <parent link="robotiq_85_base_link"/><child link="robotiq_85_right_inner_knuckle_link"/><origin xyz="-0.0127 0 0.06142" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <mimic joint="robotiq_85_left_knuckle_joint" multiplier="-1"/>
  </joint>
  <link name="robotiq_85_right_finger_tip_link">
    <visual><origin xyz="0.009 0 0.004" rpy="0 0 0"/><geometry><box size="0.03 0.016 0.019"/></geometry></visual>
    <collision><origin xyz="0.009 0 0.004" rpy="0 0 0"/><geometry><box size="0.03 0.016 0.019"/></geometry></collision>
    <visual><origin xyz="0.02076 0 0.03225" rpy="0 0 0"/><geometry><box size="0.009 0.022 0.0375"/></geometry></visual>
    <collision><origin xyz="0.02076 0 0.03225" rpy="0 0 0"/><geometry><box size="0.009 0.022 0.0375"/></geometry></collision>
    <inertial><origin xyz="0.015 0 0.016" rpy="0 0 0"/><mass value="0.043"/><inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="robotiq_85_right_finger_tip_joint" type="continuous">
    <parent link="robotiq_85_right_finger_link"/><child link="robotiq_85_right_finger_tip_link"/><origin xyz="-0.0056313 0 0.0471852" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <mimic joint="robotiq_85_left_knuckle_joint" multiplier="1"/>
  </joint>
</robot>
