# No place is measured. The robot finds the bowl and measures it.
format: 1
instruction: Put the red box in the bowl.
goal: [red box in bowl]
objects:
  - {name: bowl, colour: white, shape: bowl, size: [0.18, 0.18, 0.055], mass: 0.3}
  - {colour: red, shape: box, size: [0.04, 0.04, 0.07]}
  - {colour: blue, shape: tin, size: [0.055, 0.055, 0.09]}
