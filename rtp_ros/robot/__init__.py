"""Kinematics, motion planning and skills."""
