cmake_minimum_required(VERSION 3.20)
project(tf2_msgs)

set(dependencies geometry_msgs)
foreach(package ament_cmake rosidl_default_generators ${dependencies})
  find_package(${package} REQUIRED)
endforeach()

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/TFMessage.msg
  DEPENDENCIES ${dependencies})
ament_package()
