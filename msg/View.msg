# Private. One look.

Scene scene    # the part of it that is published
string record  # JSON: all of it, with the obstacles, the picture and what a Scene has no field for
