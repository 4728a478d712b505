# What the robot believes is around it. The stamp is that of the image it was measured in.

std_msgs/Header header
SceneObject[] objects
Compartment[] compartments

# Empty in a single workcell. Objects in other rooms than this one are as they were last seen.
Room[] rooms
string here

# The history of the goal under way. Empty on the topics.
string[] searched  # rooms that were looked at
string[] placed    # objects that were set down, the latest last
