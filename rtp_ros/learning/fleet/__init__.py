"""How steps reach a learner, and what it learned reaches each robot. It knows nothing of ROS."""
