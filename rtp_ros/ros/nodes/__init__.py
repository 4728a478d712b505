"""Thin rclpy wrappers. With client.py, the only code that imports ROS."""
