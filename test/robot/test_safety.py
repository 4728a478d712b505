"""The executor's checks, on contact physics in lockstep."""

import math
from dataclasses import replace

import numpy as np
import pytest
from builders import small_world
from commands import no_room_beyond

from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.robot.description import velocity_limits
from rtp_ros.robot.dry_run import DryRun
from rtp_ros.robot.executor import Executor, Oversight
from rtp_ros.robot.latch import StopLatch
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.truth import true_scene
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import ErrorCode, TaskError

RED = "at: [0.45, -0.25, 0]"
PICK, PLACE = "pick red box normally", "place red box in wide compartment"
SLAT = "  - {name: slat, colour: grey, shape: box, size: [0.03, 0.4, 0.2], at: [0.7, -0.28, 0]}"


def do(cell, words):
    return cell.execute(parse_action(words), cell.observe(Cancel()), Cancel())


def place_of(cell, name="red box"):
    return true_scene(cell.simulation).find(name).place


def test_a_robots_defaults_are_the_careful_ones():
    robot, simulated = load_config(simulated=False), load_config()
    assert (robot.arm.speed, robot.safety.confirm, robot.learning.wait) == (0.25, True, False)
    assert robot.deployment != simulated.deployment


def test_no_joint_outruns_the_speed_setting(config, world):
    with SimulatedCell(world(), config.changed(arm={"speed": 0.25})) as cell:
        sleep, fastest = cell.simulation.sleep, []

        def watched(seconds):
            sleep(seconds)
            fastest.append(np.abs(cell.simulation.state().velocities))

        cell.simulation.sleep = watched
        assert do(cell, PICK).outcome == Outcome.SUCCEEDED
    assert 0.2 < (np.max(fastest, axis=0) / velocity_limits(config.arm)).max() < 0.265


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {
                "safety": {
                    "keep_out": [
                        {"name": "tea", "x": [0.4, 0.5], "y": [-0.3, -0.2], "z": [0.2, 0.3]}
                    ]
                }
            },
            "keep-out box 'tea'",
        ),
        ({"safety": {"workspace": {"y": [-0.2, 1]}}}, "workspace's limit"),
        (
            {"arm": {"joint_limits": {"panda_joint1": [-0.1, 0.1], "panda_joint3": [-0.1, 0.1]}}},
            "out of reach",
        ),
    ],
)
def test_a_limit_refuses_the_move_and_names_the_object(config, world, changes, words):
    with SimulatedCell(world(red=RED), config.changed(**changes)) as cell:
        report = do(cell, PICK)
        assert (report.outcome, report.cause) == (Outcome.REFUSED, Cause.OBSTRUCTED)
        assert words in report.detail
        assert "red box" in cell.limits().out_of_reach
        assert cell.simulation.state().positions == pytest.approx(config.arm.look_pose, abs=1e-3)


def test_the_held_object_keeps_out_too(config, world):
    x, y = (built := world()).scene.compartment("wide").pose[:2]
    low = {"name": "low", "x": [x - 0.01, x + 0.01], "y": [y - 0.01, y + 0.01], "z": [0, 0.03]}
    with SimulatedCell(built, config.changed(safety={"keep_out": [low]})) as cell:
        do(cell, PICK)
        assert do(cell, PLACE).detail == "the red box would hit the keep-out box 'low'"


def test_something_unrecognised_is_an_obstacle(config, write):
    """The slat is too long to count as an object."""
    beside = small_world(red="at: [0.655, -0.25, 0]", more=SLAT).replace("0.04, 0.04", "0.04, 0.09")
    with SimulatedCell(load_world(write(beside)), config) as cell:
        assert cell.observe(Cancel()).find("slat") is None
        assert "would hit something unrecognised" in do(cell, PICK).detail


@pytest.mark.parametrize(
    ("name", "to", "words"),
    [("red box", (0.47, -0.25), "the red box has moved"), ("slat", (0.6, -0.28), "unrecognised")],
)
def test_a_change_since_the_decision_stops_the_move_before_it_starts(
    config, write, name, to, words
):
    built = load_world(write(small_world(red=RED, more=SLAT)))
    with SimulatedCell(built, config) as cell:
        scene = cell.observe(Cancel())
        cell.simulation.stand(built.scene.find(name), *to)
        before, report = cell.simulation.now(), cell.execute(parse_action(PICK), scene, Cancel())
        assert (report.cause, cell.simulation.now()) == (Cause.SCENE_CHANGED, before)
        assert words in report.detail and not report.outcome.is_lesson
        assert do(cell, PICK).outcome == Outcome.SUCCEEDED


def test_an_arm_that_was_moved_while_the_operator_thought_is_left_alone(config, world):
    def jog(name, path, look, cancel):
        cell.simulation.data.qpos[0] += 0.1
        return ""

    with SimulatedCell(world(), config, Oversight(confirm_motion=jog)) as cell:
        cell.executor.hand.open = lambda opening_m: None
        with pytest.raises(TaskError) as raised:
            do(cell, PICK)
    assert raised.value.code == ErrorCode.YIELDED


def test_with_no_safe_way_to_the_look_pose_the_arm_stays(config, world):
    across = {"name": "door", "x": [0.2, 0.35], "y": [-0.1, 0.1], "z": [0.3, 0.5]}
    with SimulatedCell(world(), config) as cell:
        aside = config.changed(arm={"look_pose": [1.2, *config.arm.look_pose[1:]]})
        closed = aside.changed(safety={"keep_out": [{**across, "x": [0, 0.2], "y": [0.2, 0.35]}]})
        executor = Executor(cell.simulation.world.measured(closed), *[cell.simulation] * 2, cell)
        with pytest.raises(TaskError, match="keep-out box 'door'") as raised:
            executor.observe(Cancel())
    assert raised.value.code == ErrorCode.BLOCKED


@pytest.mark.parametrize("profile", ["panda", "ur5e"])
def test_an_object_of_which_no_record_is_left_is_not_let_go(write, world, profile):
    config = load_config(write(f"format: 1\narm: {{profile: {profile}}}", "arm.yaml"))
    with SimulatedCell(built := world(), config) as cell:
        do(cell, PICK)
        cell.executor = Executor(built.measured(config), *[cell.simulation] * 2, cell)
        with pytest.raises(TaskError, match="may hold something unknown"):
            do(cell, "pick blue cylinder normally")
        assert place_of(cell) == "hand"


def test_a_full_disk_stops_neither_a_pick_nor_the_stop_latch(config, world, tmp_path):
    with SimulatedCell(built := world(), config) as cell, no_room_beyond(0):
        parts = cell.simulation, cell.simulation, cell
        cell.executor = Executor(built.measured(config), *parts, hand_file=tmp_path / "hand.json")
        outcome = do(cell, PICK).outcome
        StopLatch(tmp_path).set()
    assert (outcome, StopLatch(tmp_path).is_set) == (Outcome.SUCCEEDED, True)


def test_a_franka_hand_lets_go_of_a_width_that_it_was_not_told(config, world):
    """That the executor copes with this is shown by the shelf's bottles."""
    with SimulatedCell(world(), config) as cell:
        do(cell, PICK)
        motion = cell.simulation.grip(0.0, 20)
        cell.simulation.sleep(1.5)
        assert (motion.status.name, place_of(cell) == "hand") == ("ABORTED", False)


def test_a_dry_run_plans_on_from_what_it_imagines_and_never_moves(config, world):
    with SimulatedCell(world(), config) as cell:
        shown, before = [], cell.simulation.now()
        dry_run = DryRun(cell.executor, lambda name, path: shown.append(name), Cancel())
        steps = PICK, PLACE, "pick blue cylinder gently", "place blue cylinder in wide compartment"
        outcomes = [do(dry_run, words).outcome for words in steps]
        assert (outcomes, shown) == ([*[Outcome.UNKNOWN] * 3, Outcome.REFUSED], list(steps[:3]))
        assert (cell.simulation.now(), place_of(cell)) == (before, "table")


def test_any_arm_needs_only_a_urdf_and_a_profile(write, world):
    """Other names, a base that stands askew in its world, and a table below that base."""
    from rtp_ros.support.paths import SHARE

    def renamed(file):
        text = (SHARE / file).read_text().replace("robotiq_85", "claw").replace("_joint", "_axis")
        return text.replace("_axis_limits", "_joint_limits").replace("base_link_inertia", "foot")

    stand = """<link name="world"/><joint name="stand" type="fixed"><parent link="world"/>
        <child link="base_link"/><origin xyz="1 2 0.7" rpy="0 0 1"/></joint></robot>"""
    write(renamed("assets/ur5e/ur5e.urdf").replace("</robot>", stand), "mine.urdf")
    profile = renamed("config/arms/ur5e.yaml").replace("package://rtp_ros/assets/ur5e/ur5e", "mine")
    write(profile.replace("ParallelGripperCommand", "GripperCommand"), "mine.yaml")
    config, built = load_config(write("format: 1\narm: {profile: mine.yaml}", "cell.yaml")), world()
    cell = built.workcell.model_copy(update={"table_z": -0.04})
    objects = tuple(replace(o, pose=o.pose._replace(z=-0.04)) for o in built.scene.objects)
    scene = replace(built.scene, objects=objects, compartments=cell.spaces())
    with SimulatedCell(replace(built, workcell=cell, scene=scene), config) as cell:
        seen = cell.observe(Cancel()).find("red box")
        assert math.dist(seen.pose[:3], scene.find("red box").pose[:3]) < 0.003
        assert [do(cell, words).outcome for words in (PICK, PLACE)] == [Outcome.SUCCEEDED] * 2
        assert place_of(cell) == "wide"
