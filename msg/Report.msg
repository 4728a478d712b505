# Private. What the executor felt.

string outcome
string cause
string detail
