cmake_minimum_required(VERSION 3.20)
project(rtp_ros)

option(RTP_INTERFACES_ONLY "Only interfaces and launch files, for use beside a checkout or a wheel" OFF)

foreach(package ament_cmake ament_cmake_python rosidl_default_generators geometry_msgs std_msgs)
  find_package(${package} REQUIRED)
endforeach()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES geometry_msgs std_msgs)

install(DIRECTORY launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

if(NOT RTP_INTERFACES_ONLY)
  # rosidl has already claimed the Python package of this name, so ours is laid over it.
  ament_get_python_install_dir(python_dir)
  install(DIRECTORY rtp_ros DESTINATION ${python_dir} PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY assets config sim_worlds DESTINATION share/${PROJECT_NAME})
  install(PROGRAMS scripts/node DESTINATION lib/${PROJECT_NAME})
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
