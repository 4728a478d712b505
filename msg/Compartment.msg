# A clear space that objects can be put in.

string name
geometry_msgs/Pose pose     # the centre of its floor, with z up
geometry_msgs/Vector3 size  # clear inner extents along its own axes

string TOP="top"
string FRONT="front"        # the open side is the one that faces its own -x
string opening
bool several                # whether it takes more than one object

string room                 # empty in a single workcell
