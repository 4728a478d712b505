"""Scenes, actions, conditions, reflections and the loop. Free of ROS, torch and MuJoCo."""
