# The operator's rules. Change them with `rtp rule`, or here while the stack is down.
format: 1
rules:
- red box not in wide
