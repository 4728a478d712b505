# A real cell. Copy it, put in your own measurements, and run: rtp doctor --config FILE
# Metres and radians, in the arm's base frame. docs/robot.md goes through it.
format: 1
deployment: robot
arm:
  profile: fr3  # or another of docs/arms.md, or a file that `rtp arm` wrote
  urdf: topic:/robot_description
camera:
  colour: /camera/camera/color/image_raw
  depth: /camera/camera/aligned_depth_to_color/image_raw
  info: /camera/camera/color/camera_info
perception:
  learned: true
  # names: [ketchup, oat milk, spring clamp]  # yours, beside the built-in ones
workcell:
  table_x: [0.20, 0.80]
  table_y: [-0.50, 0.50]
  table_z: 0.0
  compartments:
    - {name: left, size: [0.12, 0.16, 0.05], at: [0.45, 0.32, 0.0]}
    - {name: right, size: [0.12, 0.16, 0.05], at: [0.45, 0.15, 0.0]}
safety:
  workspace: {x: [-0.5, 0.9], y: [-0.7, 0.7], z: [-0.1, 1.0]}
  keep_out:
    - {name: camera stand, x: [0.82, 0.9], y: [-0.1, 0.1], z: [0.0, 1.3]}
