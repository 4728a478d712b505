"""What keeps a moving arm safe: the look-out, and a guard that outlives the executor."""

import random
from collections import deque

import numpy as np
import pytest
from builders import small_world

from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.robot.collision import sampled
from rtp_ros.robot.executor import Executor, Oversight
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.simulation import TICK_S
from rtp_ros.sim.truth import true_scene
from rtp_ros.sim.world import load_world

RED = "at: [0.5, -0.25, 0]"
PICK, PLACE = "pick red box normally", "place red box in small compartment"
LID = "hidden: {covered: true}"
POST = "  - {name: post, colour: grey, shape: box, size: [0.04, 0.04, 0.2], at: [0.7, -0.42, 0]}"


def do(cell, words):
    return cell.execute(parse_action(words), cell.observe(Cancel()), Cancel())


def after_each_tick(cell, call):
    sleep = cell.simulation.sleep

    def watched(seconds):
        for _ in range(round(seconds / TICK_S)):
            sleep(TICK_S)
            call()

    cell.simulation.sleep = watched


def tool(cell):
    return cell.executor.planner.kinematics.tool_pose(cell.simulation.state().positions)


def speed(cell):
    return np.abs(cell.simulation.state().velocities).max()


def with_post(cell, when, x, y):
    """Stands the post there once `when` holds. Returns a test of whether it was left alone."""
    stood = []

    def intrude():
        if not stood and when():
            stood.append(cell.simulation.stand(cell.simulation.world.scene.find("post"), x, y))

    after_each_tick(cell, intrude)
    return lambda: (
        true_scene(cell.simulation).find("post").pose[:2] == pytest.approx((x, y), abs=0.001)
    )


@pytest.mark.parametrize(
    ("at", "stops"), [((0.5, -0.19), True), pytest.param((0.7, 0.0), False, marks=pytest.mark.long)]
)
def test_the_arm_stops_for_what_enters_its_way_and_for_nothing_else(config, write, at, stops):
    with SimulatedCell(load_world(write(small_world(red=RED, more=POST))), config) as cell:
        is_untouched = with_post(cell, lambda: speed(cell) > 0.1, *at)
        report = do(cell, PICK)
        assert report.outcome == (Outcome.UNKNOWN if stops else Outcome.SUCCEEDED)
        assert (report.cause == Cause.SCENE_CHANGED) == stops
        cell.observe(Cancel())
        assert is_untouched()
        assert cell.simulation.state().positions == pytest.approx(config.arm.look_pose, abs=0.01)


@pytest.mark.long
def test_the_way_home_is_planned_again_round_what_enters_it(config, write):
    flat = POST.replace("0.04, 0.04, 0.2", "0.06, 0.06, 0.02")  # so that the camera sees all of it
    world = load_world(write(small_world(red="at: [0.5, -0.35, 0]", more=flat)))
    spot = []

    def note_the_way_home(name, path, look, cancel):
        tools = [cell.executor.planner.kinematics.tool_pose(p) for p in sampled(path)]
        spot.append(next(pose[:3] for pose in reversed(tools) if pose.y < -0.07))
        return look()

    with SimulatedCell(world, config, Oversight(confirm_motion=note_the_way_home)) as cell:
        simulation, post, touched = cell.simulation, world.scene.find("post"), []
        body = simulation.model.body(simulation.body_of(post)).id

        def hold_out():
            """In mid-air, from when the box is lifted."""
            if cell.executor.hand.grasp() and (touched or speed(cell) > 0.1):
                joint = simulation.data.joint(simulation.body_of(post))
                joint.qpos, joint.qvel = (*spot[0], 1, 0, 0, 0), 0
                pairs = simulation.model.geom_bodyid[simulation.data.contact.geom]
                touched.append(body in pairs)

        after_each_tick(cell, hold_out)
        glimpses, look = [], cell.look
        cell.look = lambda known, cancel: glimpses.append(known.glimpse) or look(known, cancel)
        assert do(cell, PICK).outcome == Outcome.SUCCEEDED
        assert any(glimpses) and not any(touched[1:])
        assert simulation.state().positions == pytest.approx(config.arm.look_pose, abs=0.01)


def test_old_and_noisy_images_stop_nothing(config, world):
    """Each image is 0.25 s older than its stamp says."""
    with SimulatedCell(
        built := world(more="camera: {hidden: {depth_noise: 0.003}}"), config
    ) as cell:
        before, given = deque(maxlen=2), []

        def late():
            if glance := cell.glance():
                before.append(glance)
                if glance.time_s - before[0].time_s < 0.3:
                    given.append(glance._replace(points=before[0].points))
                    return given[-1]
            return None

        parts = cell.simulation, cell.simulation, cell
        cell.executor = Executor(built.measured(config), *parts, glance=late)
        cell.executor._recover = lambda cancel: pytest.fail("the way home was interrupted")
        assert [do(cell, words).outcome for words in (PICK, PLACE)] == [Outcome.SUCCEEDED] * 2
        assert len(given) > 20


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    ("piece_s", "presses"), [(0.2, False), pytest.param(0, True, marks=pytest.mark.long)]
)
def test_the_arm_does_not_press_on_when_the_executor_dies(config, world, piece_s, presses):
    with SimulatedCell(world(small=LID), config.changed(arm={"guarded_piece_s": piece_s})) as cell:
        do(cell, PICK)
        simulation, (x, y, *_) = (
            cell.simulation,
            cell.simulation.world.scene.compartment("small").pose,
        )
        sleep, kinematics = simulation.sleep, cell.executor.planner.kinematics

        def die():
            box = true_scene(simulation).find("red box").pose
            if np.hypot(box.x - x, box.y - y) < 0.005 and box.z < 0.105:
                cell.executor._motion._halt = lambda: None  # a dead process cancels nothing
                raise Killed

        after_each_tick(cell, die)
        with pytest.raises(Killed):
            do(cell, PLACE)
        assert speed(cell) > 0.1
        height = tool(cell).z
        sleep(1.5)
        pressing_n = abs(kinematics.force(simulation.state())[2])
        assert speed(cell) < 0.02
        assert (pressing_n > 15, height - tool(cell).z > 0.04) == (presses, presses)


class Laggard:
    """Drivers on a busy machine: goals arrive late, and the executor oversleeps."""

    def __init__(self, simulation):
        self._simulation, self._random = simulation, random.Random(0)
        self.now, self.state, self.grip = simulation.now, simulation.state, simulation.grip
        self.has_other_client = simulation.has_other_client

    def sleep(self, seconds):
        self._simulation.sleep(seconds + self._random.choices([0, 0.04, 0.3], [90, 9, 1])[0])

    def follow(self, trajectory):
        self._simulation.sleep(self._random.choice([0.01, 0.02, 0.03, 0.1]))
        return self._simulation.follow(trajectory)


@pytest.mark.long
def test_pieces_that_come_late_neither_feign_contact_nor_hide_it(config, world):
    with SimulatedCell(built := world(small=LID), config) as cell:
        drivers = Laggard(cell.simulation)
        cell.executor = Executor(built.measured(config), drivers, drivers, cell)
        steps = PICK, PLACE, "place red box in wide compartment", PICK, "place red box on table"
        causes = [do(cell, words).cause for words in steps]
        assert causes == [Cause.NONE, Cause.CONTACT, *[Cause.NONE] * 3]
