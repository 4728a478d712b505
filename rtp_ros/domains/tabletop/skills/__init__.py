"""What the robot can do, with one file for each verb."""
