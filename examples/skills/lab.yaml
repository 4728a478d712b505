# The skills of examples/skills/lab_node.py. docs/skills.md shows how to run the two.
format: 1
domain: skills
deployment: lab
observe: {service: /lab/look}
goal_check: {service: /lab/is_done}
safety: {confirm: false}   # nothing real moves here
learning: {wait: true}     # so that each update is shown with its step

skills:
  - say: go to the {place}
    action: /lab/navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    with: {place: {fridge: {x: 2.0, y: 1.0}, bench: {x: 0.0, y: 0.0}}}
    request: {pose: {header: {frame_id: map}, pose: {position: "{place}"}}}
    detail: error_msg

  - say: unlock the fridge
    service: /lab/set_lock
    type: std_srvs/srv/SetBool
    request: {data: false}
    ok: success
    detail: message

  - say: open the fridge {manner}
    action: /lab/pull_door
    type: control_msgs/action/GripperCommand
    with: {manner: {gently: 5, firmly: 40}}
    request: {command: {max_effort: "{manner}"}}
    ok: reached_goal
    timeout_s: 10
