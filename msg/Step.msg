# One turn of the loop. In feedback, fields are filled in as the phases pass.

string episode_id
uint16 index            # from 0
Candidate[] candidates  # best first
string action           # the choice
uint32 adapter_version  # the adapters that proposed and scored
float64 decide_s
Verdict[<=1] verdict    # empty until the outcome is judged
Verdict[] hindsight     # verdicts that changed when the trace was judged again
Update[<=1] update      # the training that followed, if the loop waited for it
