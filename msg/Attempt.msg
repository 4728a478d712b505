# Private. The evidence on one step.

uint16 index
Situation situation
string action
Report report
Scene after
uint8[] picture  # JPEG
Verdict[<=1] verdict
