# Private. All that a decision may depend on.

Scene scene
string[] goal
string[] failures
Lesson[] lessons
string[] rules
bool last_resort
Limits limits
uint8[] picture  # JPEG
