# Every setting, as the nodes were given it.
format: 1
deployment: demo-20261226-161715-2695
model:
  name: HuggingFaceTB/SmolLM2-135M-Instruct
  backend: local
  adapters: ''
  device: auto
  threads: 1
vllm:
  url: http://127.0.0.1:8000/v1
  key_env: ''
  timeout_s: 60.0
  retries: 2
  name: ''
  tolerance: 0.5
chat:
  url: ''
  key_env: ''
  timeout_s: 60.0
  retries: 2
  name: ''
  vision: false
  critiques: false
  judges: false
  max_tokens: 300
planning:
  candidates: 4
  temperature: 1.25
  exploration: 0.2
  working_memory: true
  hindsight_every: 5
  good_score: 25.0
  min_score: 4.0
  patience: 14
  max_steps: 100
  seed: 0
learning:
  enabled: true
  weights: true
  lessons: true
  retest_after: 2
  wait: true
  rate: 0.004
  steps: 56
  replay: 400
arm:
  profile: none
  urdf: package://rtp_ros/assets/panda/panda.urdf
  base_frame: panda_link0
  tool_frame: panda_hand_tcp
  tool_offset: [0.0, 0.0, 0.0]
  tool_yaw: 0.0
  joints:
  - panda_joint1
  - panda_joint2
  - panda_joint3
  - panda_joint4
  - panda_joint5
  - panda_joint6
  - panda_joint7
  joint_limits: {}
  max_acceleration: [7.5, 3.75, 5.0, 6.25, 7.5, 10.0, 10.0]
  look_pose: [0.0, -1.0, 0.0, -2.55, 0.0, 1.55, 0.785]
  trajectory_action: sim/panda_arm_controller/follow_joint_trajectory
  joint_states: sim/joint_states
  wrench: ''
  wrench_frame: ''
  gripper:
    action: sim/franka_gripper/gripper_action
    interface: GripperCommand
    joint: panda_finger_joint1
    open: 0.04
    closed: 0.0
    fingers:
    - panda_leftfinger
    - panda_rightfinger
    joint_states: ''
    grasp_window_m: 0.005
    least_n: 0.0
    most_n: 70.0
    gentle_n: 8.0
    normal_n: 20.0
    firm_n: 70.0
  speed: 0.8
  contact_n: 8.0
  max_drop_m: 0.08
camera:
  colour: sim/camera/color/image_raw
  depth: sim/camera/aligned_depth_to_color/image_raw
  info: sim/camera/color/camera_info
perception:
  source: camera
  detector: ''
  names:
  - mug
  - bottle
  - tin can
  - carton
  - bowl
  confidence: 0.05
safety:
  confirm: false
  confirm_s: 300.0
  dry_run: false
  stale_s: 1.0
  workspace:
    x: [-2.0, 2.0]
    y: [-2.0, 2.0]
    z: [-2.0, 2.0]
  keep_out: []
records:
  frames_mb: 200.0
workcell:
  table_x: [0.2, 0.8]
  table_y: [-0.52, 0.52]
  table_z: 0.0
  reach: [0.33, 0.72]
  wall: 0.005
  tolerance: 0.002
  compartments:
  - name: small
    size: [0.052, 0.052, 0.05]
    at: [0.535, 0.13599999999999998, 0.0]
    opening: top
  - name: square
    size: [0.075, 0.075, 0.05]
    at: [0.535, 0.062499999999999986, 0.0]
    opening: top
  - name: long
    size: [0.07, 0.14, 0.05]
    at: [0.41750000000000004, 0.06, 1.5707963267948966]
    opening: top
  - name: wide
    size: [0.1, 0.1, 0.05]
    at: [0.41750000000000004, 0.205, 0.0]
    opening: top
  - name: narrow
    size: [0.04, 0.12, 0.05]
    at: [0.41750000000000004, 0.125, 1.5707963267948966]
    opening: top
  - name: tiny
    size: [0.04, 0.04, 0.05]
    at: [0.535, 0.19199999999999998, 0.0]
    opening: top
  camera_position: [0.5, 0.0, 1.2]
  camera_orientation: [0.7071067811865476, 0.7071067811865476, 0.0, 0.0]
  labels: []
