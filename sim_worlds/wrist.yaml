# The only camera is on the hand, so the fingers and what they hold are in every image.
format: 1
instruction: Put everything away.
camera: {mount: wrist}
cupboard:
  compartments:
    - {name: small, size: [0.06, 0.06, 0.05]}
    - {name: long, size: [0.07, 0.14, 0.05]}
    - {name: wide, size: [0.10, 0.10, 0.05]}
objects:
  - {colour: blue, shape: box, size: [0.045, 0.11, 0.08]}
  - {colour: red, shape: box, size: [0.032, 0.032, 0.08]}
  - {colour: yellow, shape: cylinder, size: [0.064, 0.064, 0.07]}
