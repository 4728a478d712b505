# What the robot believes is around it. The stamp is that of the image it was measured in.

std_msgs/Header header
SceneObject[] objects
Compartment[] compartments
