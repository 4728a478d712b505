# Private. What the executor knows before a look.

string record  # JSON
