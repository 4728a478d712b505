"""Worlds and configs, through `rtp check`."""

import itertools
import sys
import unicodedata

import pytest
from builders import SMALL_WORLD, small_world
from commands import run

from rtp_ros.cli.__main__ import main
from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.state.scene import FEASIBLE_CLEARANCE_M, footprint_gap
from rtp_ros.ros.prepare import prepare
from rtp_ros.sim import generator
from rtp_ros.sim.handover import driver_names
from rtp_ros.sim.world import load_world
from rtp_ros.support.paths import SHARE

# The other profiles need their makers' files, and are tested with the reading of descriptions.
PROFILES = [SHARE / "config" / "arms" / f"{name}.yaml" for name in ("panda", "fr3", "ur5e")]


@pytest.mark.parametrize(
    "file", [*SHARE.glob("sim_worlds/*"), *SHARE.glob("config/*.yaml"), *PROFILES]
)
def test_shipped_files_are_valid(file):
    assert main(["check", str(file)]) == 0


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "expected keys and values"),
        ("format: [1", "line 1: not valid YAML"),
        (SMALL_WORLD.replace("format: 1", "format: 2"), "format: this release reads format 1"),
        (SMALL_WORLD.replace("format: 1", ""), "format: this is required"),
        (SMALL_WORLD.replace("red", "mauve"), "objects[0].colour: 'mauve' is not one of red"),
        (SMALL_WORLD.replace("0.04, 0.04", "40, 40"), "objects[0].size[0]: 40 looks like milli"),
        (SMALL_WORLD.replace("0.08", ".nan"), "objects[0].size[2]"),
        (SMALL_WORLD.replace("wide", "small"), "compartments[1].name: 'small' is used twice"),
        (SMALL_WORLD.replace("wide", "table"), "compartments[1].name: 'table' would be misread"),
        (small_world(red="hidden: {slipery: true}"), "did you mean 'slippery'?"),
        (small_world(red="hidden: {slippery: true, fragile: true}"), "both slippery and fragile"),
        (small_world(red="at: [3, 0, 0]"), "objects[0].at"),
        (small_world(more="goal: [mug in small]"), "goal: no 'mug'"),
        (small_world(more="format: 1"), "format: the key is given twice"),
        ("format: 1\nplanning: {candidates: 0}", "planning.candidates"),
        ("format: 1\ndeployment: ../elsewhere", "deployment"),
        (
            "format: 1\narm: {profile: kuka}",
            "arm.profile: 'kuka' is not fr3, gen3, iiwa14, panda, piper, so101, tiago, ur10e, ur5e",
        ),
        (
            "format: 1\narm: {joint_limits: {panda_joint2: [0, 1]}}",
            "panda_joint2 at -1.0 is outside",
        ),
        ("format: 1\narm: {tool_yaw: 1.57}", "does not part the fingers along the tool's y"),
        (
            "format: 1\narm: {joint_states: joint states}",
            "arm.joint_states: 'joint states' is no ROS",
        ),
        ("format: 1\narm: {urdf: 'package://absent/a.urdf'}", "needs the package absent"),
        ("format: 1\narm: {gripper: {gentle_n: 99}}", "arm.gripper: the forces must rise"),
        (
            "format: 1\nsafety: {keep_out: [{name: a, x: [1, 0]}]}",
            "keep_out[0].x: expected the lower",
        ),
        ("format: 1\nsafety: {confrim: false}", "did you mean 'confirm'?"),
        ("format: 1\nworkcell: {camera_position: [0, 0, 1]}", "give both camera_position and"),
        ("format: 1\narm: {tool_frame: tip}", "has no link 'tip'"),
    ],
)
def test_a_bad_file_is_named_with_key_and_cause(text, complaint, write, capsys):
    file = write(text)
    assert main(["check", str(file)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert str(file) in line
    assert complaint in line


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("lessons: [blue things slip when picked]", "a file of 1 lessons"),
        ("lessons:", "a file of 0 lessons"),
        ("rules: [red box not in top, mug on table]", "a file of 2 rules"),
        ("rules: [be careful]", "rules[0]: 'be careful' is not a condition"),
        ("cases: [{action: wave}]", "cases[0].action: 'wave' is not an action"),
    ],
)
def test_an_operators_files_are_checked_too(text, verdict, write, capsys):
    main(["check", str(write(f"format: 1\n{text}"))])
    assert verdict in "".join(capsys.readouterr())


def test_files_are_read_as_people_type_them(write):
    text = SMALL_WORLD.replace("colour: red", "color: Gray").replace("0.04,", "4e-2,")
    text = text.replace("format: ", "format:\xa0")
    world = load_world(write("\ufeff" + text.replace("wide", "no").replace("\n", "\r\n")))
    assert world.scene.find("grey box").size == (0.04, 0.04, 0.08)
    assert world.scene.compartment("no").size.x == 0.1
    assert load_config(write("format: 1\nplanning: {temperature: 2}")).planning.temperature == 2.0


@pytest.mark.parametrize("seed", range(1000, 1010))
def test_generated_worlds_are_seeded_solvable_and_free_of_overlaps(seed):
    scene = generator.cupboard_world(seed).scene
    assert scene == generator.cupboard_world(seed).scene != generator.cupboard_world(seed + 1).scene
    assert 6 <= len(scene.compartments) == len({space.size for space in scene.compartments}) <= 8
    by_area = (
        sorted(group, key=lambda t: t.size.area) for group in (scene.objects, scene.compartments)
    )
    for item, space in zip(*by_area, strict=True):
        assert space.clearance(item.size) >= FEASIBLE_CLEARANCE_M
    for one, other in itertools.combinations((*scene.objects, *scene.compartments), 2):
        assert footprint_gap(one.pose, one.size, other.pose, other.size) > 0


def test_nodes_are_handed_no_hidden_property_and_no_real_driver(config, write, tmp_path):
    hidden = small_world(
        red="hidden: {fragile: true}, mass: 0.5",
        small="hidden: {covered: true}",
        more="camera: {hidden: {size_scale: 0.8}}",
    )
    real = config.changed(arm={"trajectory_action": "/fr3_arm_controller/follow_joint_trajectory"})
    for name, text in (("plain", SMALL_WORLD), ("hidden", hidden)):
        prepare(real, write(text), tmp_path / name)
    assert (tmp_path / "plain").read_text() == (tmp_path / "hidden").read_text()
    assert all(name.startswith("sim/") for name in driver_names(load_config(tmp_path / "plain")))


def test_the_generated_page_is_up_to_date():
    done = run([sys.executable, SHARE / "scripts" / "interfaces_page.py"])
    assert done.stdout == (SHARE / "docs" / "interfaces.md").read_text(), done.stderr


def test_an_accent_is_the_same_however_it_is_encoded(write):
    text = SMALL_WORLD.replace("everything", "the caf\u00e9 box").replace("wide", "caf\u00e9")
    composed = load_world(write(text)).file
    assert load_world(write(unicodedata.normalize("NFD", text))).file == composed


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a: &a [x, x]\n? [*a, *a]\n: x", "line 3: a key must be a word"),
        (f"a: &a {'x' * 20_000}\nb: [{'*a, ' * 600}]", "too much text"),
        (f"? {'x' * 20_000}\n: [{'x, ' * 600}]", "too much text"),
    ],
    ids=["aliases in a key", "a long text repeated", "a long key"],
)
def test_a_small_file_cannot_fill_the_memory(text, complaint, write, capsys):
    assert main(["check", str(write(f"format: 1\n{text}"))]) == 2
    assert complaint in capsys.readouterr().err


TRAY = "{name: %s, size: [0.12, 0.16, 0.05], at: %s}"
ROOM = "home: {mount: %s, rooms: [{name: hall, x: [0, 4], y: [0, 4], dock: %s, compartments: %s}]}"
SAME_SPOT = f"[{TRAY % ('a', [0.45, 0.3, 0])}, {TRAY % ('b', [0.5, 0.3, 0])}]"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (f"workcell: {{compartments: [{TRAY % ('a', [45, 32, 0])}]}}", "at[0]: 45 looks like mil"),
        (f"workcell: {{compartments: [{TRAY % ('a', [0.4, 0, 90])}]}}", "in radians, as 1.571"),
        (f"workcell: {{compartments: {SAME_SPOT}}}", "'a' and 'b' overlap by 70 mm"),
        ("workcell: {camera_position: [500, 0, 1200]}", "camera_position[0]: 500 looks like"),
        ("arm: {gripper: {open: 40}}", "40 is too large"),
        ("arm: {gripper: {open: 4}}", "arm.gripper.open: 4 is outside"),
        ("arm: {tool_offset: [0, 0, 140]}", "tool_offset[2]: 140 looks like"),
        ("arm: {tool_yaw: 180}", "tool_yaw: 180 looks like degrees"),
        ("arm: {max_acceleration: [400]}", "400 looks like degrees"),
        ("safety: {keep_out: [{name: a, x: [10, 15], y: [0, 5], z: [0, 9]}]}", "10 looks like"),
        (ROOM % ([0, 0, 0.7], [1, 1, 90], []), "dock[2]: 90 looks like degrees"),
        (ROOM % ([0, 0, 700], [1, 1, 0], []), "mount[2]: 700 looks like"),
        (ROOM % ([0, 0, 0.7], [1, 1, 0], SAME_SPOT), "'a' and 'b' overlap"),
        (ROOM % ([0, 0, 0.7], [1, 1, 0], []) + "\nperception: {guess: true}", "in another room"),
        ("lessons: [red boxs slip when picked]", "did you mean 'boxes'?"),
        ("lessons: [things over 80 mm tall and under 40 mm tall fall when picked]", "is both"),
        ("lessons: [things fall when placed in the cupboard]", "name one compartment"),
        ("lessons: [things over 60 mm wide and under 50 mm long fall when picked]", "is both"),
        ("lessons: [things under 0 mm tall fall when picked]", "nothing is under 0 mm tall"),
        ("lessons: [things fall when placed with under 0 mm to spare]", "write 1 mm or more"),
    ],
)
def test_what_is_well_formed_but_cannot_be_meant_is_refused(text, complaint, write, capsys):
    assert main(["check", str(write(f"format: 1\n{text}"))]) == 2
    assert complaint in capsys.readouterr().err
