# A motion that waits for an operator to call the confirm service.

uint32 id      # 0 once nothing waits
string action  # such as "pick red box gently"
