"""The parts of the node that stands in for a robot's drivers."""
