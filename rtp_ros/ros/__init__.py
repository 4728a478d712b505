"""Everything that speaks ROS: the nodes, their clients and their bring-up."""
