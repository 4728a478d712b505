# Private. What failures have shown, in the words of lessons.yaml.

string claim
string evidence
bool retest
