# One round of test-time training.

bool accepted       # false if the gate rejected it, and nothing changed
uint32 version      # the adapters in force afterwards
string reason       # what caused it, or why it was rejected
uint32 examples
float64 loss_before
float64 loss_after
float64 duration_s
