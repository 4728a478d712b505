# What this deployment has learned. You may edit it at any time:
#   add a lesson, as in "- green things break when gripped firmly", and it is followed;
#   delete one, and the failures behind it are forgotten.
# The learner rewrites this file. It keeps an entry's `note`, but no comments.
# `drawn` is how it tells its lessons from yours; leave that as it is.
format: 1
lessons:
- lesson: green things break when picked
  evidence: not tried
- lesson: all things slip when gripped gently or normally
  evidence: 2 of 2 times
drawn: 31d39a04
