"""Declared skills: the user's own ROS 2 actions and services, called by their words."""
