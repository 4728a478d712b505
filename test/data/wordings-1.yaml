format: 1
scenes:
  - compartments: {small: [0.06, 0.06, 0.05], wide: [0.1, 0.1, 0.05]}
    objects:
      - {colour: red, shape: box, size: [0.04, 0.04, 0.08]}
      - {name: mug, colour: blue, shape: cylinder, size: [0.05, 0.05, 0.09], place: wide}
    wordings:
      - {kind: plain, say: the red one goes in the small one, goal: [red box in small]}
      - {kind: impossible, say: put the banana away, goal: refuse}
