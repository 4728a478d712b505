cmake_minimum_required(VERSION 3.20)
project(nav2_msgs)

set(dependencies builtin_interfaces geometry_msgs)
foreach(package ament_cmake rosidl_default_generators ${dependencies})
  find_package(${package} REQUIRED)
endforeach()

rosidl_generate_interfaces(${PROJECT_NAME} action/NavigateToPose.action DEPENDENCIES ${dependencies})

ament_package()
