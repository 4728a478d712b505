"""Small arms made of boxes, as URDF text and as configs."""

from rtp_ros.config.schema import load_config

SIX = (("z", 0.1), ("y", 0.1), ("y", 0.35), ("z", 0.3), ("y", 0.05), ("z", 0.06))
FIVE = (("z", 0.05), ("y", 0.07), ("y", 0.2), ("y", 0.2), ("z", 0.06))
LOOK = [-1.57, 0.1, 1.3, 0.0, 1.7416, 0.0]
AXES = {"z": "0 0 1", "y": "0 1 0"}
INERTIA = '<inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/>'


def solid(geometry, at="0 0 0", tag="collision"):
    return f'<{tag}><origin xyz="{at}"/><geometry>{geometry}</geometry></{tag}>'


def box(size, at):
    return solid(f'<box size="{size}"/>', at)


def link(name, solids=""):
    return f'<link name="{name}"><inertial><mass value="0.2"/>{INERTIA}</inertial>{solids}</link>'


def joint(name, kind, parent, child, at="0 0 0", axis="0 0 1", span=(-3, 3), more=""):
    limit = f'<limit lower="{span[0]}" upper="{span[1]}" velocity="2" effort="50"/>'
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    place = f'<origin xyz="{at}"/><axis xyz="{axis}"/>'
    return f'<joint name="{name}" type="{kind}">{limit}{ends}{place}{more}</joint>'


def sliding_fingers(palm="hand", mimic='<mimic joint="finger"/>'):
    """They open to 80 mm, and their tips are 100 mm from the palm's origin."""
    return (
        link("left", box(".02 .01 .06", "0 .005 .03"))
        + link("right", box(".02 .01 .06", "0 -.005 .03"))
        + joint("finger", "prismatic", palm, "left", "0 0 .04", "0 1 0", (0, 0.04))
        + joint("other", "prismatic", palm, "right", "0 0 .04", "0 -1 0", (0, 0.04), mimic)
    )


def hinged_jaw():
    """It swings about a point 20 mm to one side, and 80 mm behind the tips."""
    return (
        link("left", box(".02 .01 .06", "0 -.015 .05"))
        + link("right", box(".02 .01 .06", "0 -.005 .03"))
        + joint("finger", "revolute", "hand", "left", "0 .02 .02", "-1 0 0", (0, 1.7))
        + joint("other", "fixed", "hand", "right", "0 0 .04")
    )


def urdf(layout=SIX, fingers=None, more="", spans=None):
    """An arm that points straight up when its joints are at 0."""
    parts, names = [link("base", box(".1 .1 .04", "0 0 .02"))], ["base"]
    for number, (axis, z) in enumerate(layout, 1):
        length = layout[number][1] if number < len(layout) else 0
        rod = box(f".04 .04 {length - 0.1:.2f}", f"0 0 {length / 2}") if length > 0.15 else ""
        names.append(f"link{number}" if length else "hand")
        parts.append(link(names[-1], rod if length else box(".04 .08 .04", "0 0 .02")))
        span = (spans or {}).get(number, (-3, 3))
        parts.append(joint(f"j{number}", "revolute", *names[-2:], f"0 0 {z}", AXES[axis], span))
    fingers = sliding_fingers() if fingers is None else fingers
    return f'<robot name="toy">{"".join(parts)}{fingers}{more}</robot>'


def config_for(folder, text=None, name="arm.urdf", **changes):
    """A config for the arm of six joints. Without `text`, the file must be there."""
    if text:
        (folder / name).write_text(text)
    (folder / "cell.yaml").write_text(f"""\
format: 1
arm:
  profile: none
  urdf: {name}
  base_frame: base
  tool_frame: hand
  tool_offset: [0, 0, 0.091]
  joints: [j1, j2, j3, j4, j5, j6]
  max_acceleration: [4, 4, 4, 4, 4, 4]
  look_pose: {LOOK}
  trajectory_action: arm/follow_joint_trajectory
  joint_states: joint_states
  gripper: {{action: grip, joint: finger, open: 0.04, closed: 0, fingers: [left, right]}}
""")
    return load_config(folder / "cell.yaml").changed(arm=changes)
