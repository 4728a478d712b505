"""The method, its records and its protocols. It knows no domain, ROS, torch or MuJoCo."""
