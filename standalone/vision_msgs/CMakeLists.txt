cmake_minimum_required(VERSION 3.20)
project(vision_msgs)

set(dependencies geometry_msgs std_msgs)
foreach(package ament_cmake rosidl_default_generators ${dependencies})
  find_package(${package} REQUIRED)
endforeach()

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/BoundingBox3D.msg
  msg/Detection3D.msg
  msg/Detection3DArray.msg
  msg/ObjectHypothesis.msg
  msg/ObjectHypothesisWithPose.msg
  DEPENDENCIES ${dependencies})
ament_package()
