# Private. A judged step, for the learner.

string episode_id
Situation situation
string action
Verdict verdict
