# The adapters that the next decision will use.

uint32 version  # 0: the starting adapters
string cause
bool frozen     # true while learning is paused
