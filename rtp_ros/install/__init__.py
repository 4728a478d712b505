"""What `rtp` sets up on first use: system packages, ROS interfaces and the model."""
