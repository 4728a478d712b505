# Private. What the arm cannot do in the present scene.

float64 hand_m
string[] out_of_reach
