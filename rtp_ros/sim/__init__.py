"""Worlds, simulated drivers and sensors, generators and ground-truth scoring."""
