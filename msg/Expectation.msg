# Private. What the executor knows before a look.

SceneObject[] objects
float64[] arm
bool glimpse
string room
geometry_msgs/Pose base_pose
SceneObject[] elsewhere
