# A mobile robot under Nav2, sent to places by name. Put in your own map's poses, then:
#   ./rtp up robot --config config/nav2.yaml
#   ./rtp send "Go to the kitchen, and then to the charger."
format: 1
domain: skills
deployment: nav2
# With no `observe`, the model reads only its own steps and what came of them.
# With no `goal_check`, it says when it is done, and nothing checks that.

skills:
  - say: go to the {place}
    action: /navigate_to_pose
    type: nav2_msgs/action/NavigateToPose
    with:
      place:
        kitchen: {position: {x: 2.0, y: 0.5}, orientation: {w: 1.0}}
        office: {position: {x: -1.5, y: 1.5}, orientation: {z: 0.7071, w: 0.7071}}
        charger: {position: {x: 0.0, y: 0.0}, orientation: {z: 1.0, w: 0.0}}
    request:
      pose: {header: {frame_id: map}, pose: "{place}"}
    detail: error_msg
    timeout_s: 300
