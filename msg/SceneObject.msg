# One perceived object. Metres, in the frame of the Scene that holds it.

uint32 id                 # stays the same for as long as the object is tracked
string name               # unique in its scene; actions and conditions use it
string colour             # a word, or empty if not known
string shape              # a word for its kind ("box", "cylinder", "mug"), or empty
geometry_msgs/Pose pose   # the centre of its underside, with z up
geometry_msgs/Vector3 size  # extents along its own axes

# A compartment's name, a room's table, or one of these.
string TABLE="table"
string HAND="hand"
string ELSEWHERE="elsewhere"
string place

string room               # empty in a single workcell
bool broken
