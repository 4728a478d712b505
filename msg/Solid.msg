# Private. An upright box.

geometry_msgs/Pose pose
geometry_msgs/Vector3 size
string name
