# A proposed action, and what the reflector expects of it. Numbers are NaN if it was not scored.

string action
float64 score        # 0 to 100: the product of the three below
float64 feasibility  # 0 to 1: it will work
float64 safety       # 0 to 1: nothing will be hit, dropped or broken
float64 alignment    # 0 to 1: it brings the goal nearer
string reason
