# The monitor's judgement of one step, on the spot or with hindsight.

uint16 step  # the index of the step that is judged

string SUCCEEDED="succeeded"
string FAILED="failed"    # tried with healthy drivers, and did not work
string REFUSED="refused"  # the executor would not try it
string FAULT="fault"      # a driver, a sensor or a cancel ended it; never trained on
string UNKNOWN="unknown"  # the evidence is unclear; never trained on
string outcome

string cause  # one word, such as "slipped" or "contact"; empty for a plain success
string critique
float64 score  # 0 to 100

# 0 to 1, or NaN where the step gives no evidence.
float64 feasibility
float64 safety
float64 alignment

string[] implicated  # untried actions that this failure speaks against too
string[] instead     # untried actions that hindsight shows would have done better
