# An operator's scores for steps. `rtp pretrain --corrections FILE` takes them in.
format: 1
cases:
- action: pick blue cylinder normally
  colour: blue
  shape: cylinder
  size: [0.06, 0.06, 0.09]
  score: 5.0
  comment: it leaves marks
- action: place blue cylinder in wide compartment
  colour: blue
  shape: cylinder
  size: [0.06, 0.06, 0.09]
  clearance: 0.02
  score: 100.0
  comment: just so
