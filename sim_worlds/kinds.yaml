# Things with names of their own. docs/meaning.md shows how to teach the robot where each kind goes.
format: 1
instruction: Tidy up.
cupboard:
  opening: front
  compartments:
    - {name: right, size: [0.45, 0.22, 0.2]}
    - {name: left, size: [0.45, 0.22, 0.2]}
objects:
  - {name: banana, colour: yellow, shape: box, size: [0.04, 0.06, 0.11]}
  - {name: sock, colour: blue, shape: box, size: [0.04, 0.05, 0.11]}
  - {name: peach, colour: orange, shape: cylinder, size: [0.05, 0.05, 0.1]}
  - {name: mitten, colour: green, shape: box, size: [0.04, 0.06, 0.11]}
