"""Reads and checks RGB-D images from messages, files and bags. Nothing here needs ROS."""
