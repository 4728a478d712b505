cmake_minimum_required(VERSION 3.20)
project(control_msgs)

set(dependencies builtin_interfaces sensor_msgs std_msgs trajectory_msgs)
foreach(package ament_cmake rosidl_default_generators ${dependencies})
  find_package(${package} REQUIRED)
endforeach()

rosidl_generate_interfaces(${PROJECT_NAME}
  action/FollowJointTrajectory.action
  action/GripperCommand.action
  action/ParallelGripperCommand.action
  msg/GripperCommand.msg
  msg/JointComponentTolerance.msg
  msg/JointTolerance.msg
  msg/JointTrajectoryControllerState.msg
  DEPENDENCIES ${dependencies})
ament_package()
