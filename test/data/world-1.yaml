# Everyday things, a front-open shelf that is partly filled, and a camera that is 5 mm off.
format: 1
instruction: Put everything away.
camera: {hidden: {offset: [0.003, -0.004, 0.0], depth_noise: 0.002}}
room: {textured_table: true, uneven_light: true}
cupboard:
  opening: front
  compartments:  # width, height, depth
    - {name: right, size: [0.45, 0.34, 0.24]}
    - {name: left, size: [0.45, 0.34, 0.24]}
objects:
  - {colour: blue, shape: mug, size: [0.064, 0.064, 0.085], mass: 0.22}
  - {colour: green, shape: bottle, size: [0.058, 0.058, 0.165], mass: 0.3}
  - {colour: orange, shape: carton, size: [0.04, 0.063, 0.095], mass: 0.22}
  - {colour: red, shape: tin, size: [0.066, 0.066, 0.1], mass: 0.32, inside: left}
  - {colour: yellow, shape: carton, size: [0.058, 0.072, 0.135], mass: 0.45, inside: right}
