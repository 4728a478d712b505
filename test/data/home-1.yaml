# Four rooms in a ring. A chair stands in one doorway, and there is no tea.
format: 1
instruction: >-
  First bring the tea to the study table, or the cocoa if there is no tea.
  Then bring the sugar there.
goal: [tea else cocoa on study table, sugar on study table after tea]
home:
  start: study
  rooms:
    - {name: study, x: [0, 3.2], y: [0, 3.2]}
    - {name: kitchen, x: [3.2, 6.6], y: [0, 3.2], surface: counter}
    - name: hall
      x: [0, 3.2]
      y: [3.2, 6.2]
      containers: [{name: basket, size: [0.08, 0.12, 0.05]}]
    - name: pantry
      x: [3.2, 6.6]
      y: [3.2, 6.2]
      surface: counter
      containers: [{name: crate, size: [0.1, 0.14, 0.05]}, {name: tub, size: [0.07, 0.07, 0.05]}]
  doors:
    - {between: [study, kitchen], hidden: {blocked: true}}
    - {between: [study, hall]}
    - {between: [hall, pantry]}
    - {between: [pantry, kitchen]}
objects:
  - {name: cocoa, room: pantry, colour: brown, shape: cylinder, size: [0.055, 0.055, 0.1]}
  - {name: sugar, room: kitchen, colour: blue, shape: carton, size: [0.045, 0.07, 0.11], mass: 0.3}
  - {name: soap, inside: basket, colour: green, shape: box, size: [0.04, 0.08, 0.07]}
  - {name: candle, room: study, colour: yellow, shape: cylinder, size: [0.04, 0.04, 0.09]}
