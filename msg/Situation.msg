# Private. All that a decision may depend on.

Scene scene
string[] goal
string[] failures
