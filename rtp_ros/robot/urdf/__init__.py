"""Reads a maker's description as it ships, and makes of it a URDF that MuJoCo can use."""
