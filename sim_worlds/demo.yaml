# The blue things are slippery, and nothing that the camera sees says so.
format: 1
instruction: Put everything away.
cupboard:
  compartments:
    - {name: small, size: [0.052, 0.052, 0.05]}
    - {name: square, size: [0.075, 0.075, 0.05]}
    - {name: long, size: [0.07, 0.14, 0.05]}
    - {name: wide, size: [0.10, 0.10, 0.05]}
    - {name: narrow, size: [0.04, 0.12, 0.05]}
    - {name: tiny, size: [0.04, 0.04, 0.05]}
objects:
  - {colour: blue, shape: box, size: [0.045, 0.11, 0.08], hidden: {slippery: true}}
  - {colour: red, shape: box, size: [0.032, 0.032, 0.08]}
  - {colour: blue, shape: cylinder, size: [0.05, 0.05, 0.09], hidden: {slippery: true}}
  - {colour: yellow, shape: cylinder, size: [0.064, 0.064, 0.07], mass: 0.2}
