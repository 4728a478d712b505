# One room of a home.
string name
string table    # the place that its table or counter is: "kitchen counter"
string[] doors  # the rooms next door
