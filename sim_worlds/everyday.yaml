# What `rtp demo` runs. The soap and the shampoo are slippery, and nothing that the camera sees says so.
format: 1
instruction: Put the apple and the tangerine in the bowl, and the soap and the shampoo in the drawer.
goal: [apple in bowl, tangerine in bowl, soap in drawer, shampoo in drawer, drawer closed]
scene: ../assets/objects/table.xml
furniture:
  - {name: drawer, kind: drawer, size: [0.18, 0.22, 0.08]}
objects:
  - {name: bowl, colour: white, shape: bowl, size: [0.24, 0.24, 0.055], mass: 0.5}
  - {name: apple, model: ../assets/objects/apple.glb, mass: 0.12}
  - {name: tangerine, model: ../assets/objects/tangerine.glb}
  - {name: soap, model: ../assets/objects/soap.glb, hidden: {slippery: true}}
  - {name: shampoo, model: ../assets/objects/shampoo.glb, hidden: {slippery: true}}
  - {name: tea, model: ../assets/objects/tea.glb}
