# A clear space that objects can be put in.

string name
geometry_msgs/Pose pose     # the centre of its floor, with z up
geometry_msgs/Vector3 size  # clear inner extents along its own axes
string room                 # empty in a single workcell
