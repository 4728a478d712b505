"""Seeing and sliding drawers, with rendered depth and contact physics in lockstep."""

import mujoco
import pytest
from scripted import failing, shape, world_of

from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.skills.open_close import CloseDrawer, OpenDrawer
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import Scene, Size
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.codec import Json
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.perception.boxes import BoxAdopter, DetectedBox
from rtp_ros.perception.frame import Mount
from rtp_ros.robot.dry_run import PLANNED, DryRun
from rtp_ros.ros.checkup import check_reach
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.support.errors import TaskError

DRAWER = {"name": "drawer", "kind": "drawer", "size": [0.18, 0.16, 0.08]}
BOX = shape("red box", size=(0.04, 0.04, 0.095))
OPEN, CLOSE = OpenDrawer("drawer"), CloseDrawer("drawer")


def cell_of(folder, config, *objects, drawer=DRAWER, goal=("drawer open",), **more):
    return SimulatedCell(world_of(folder, *objects, goal=goal, furniture=[drawer], **more), config)


def do(cell, action):
    return cell.execute(action, cell.observe(Cancel()), Cancel())


def extension(cell):
    return float(cell.simulation.data.joint("drawer/drawer").qpos[0])


def free_joint(cell):
    simulation = cell.simulation
    return simulation.data.joint(simulation.body_of(simulation.world.bodies["red box"].item))


def pull_by_hand(cell, out_m):
    """Moves the drawer, which opens along y, and the box with it."""
    free_joint(cell).qpos[1] += out_m - extension(cell)
    cell.simulation.data.joint("drawer/drawer").qpos = out_m
    mujoco.mj_forward(cell.simulation.model, cell.simulation.data)


@pytest.mark.parametrize("camera", [{}, {"offset": [0.003, -0.004, 0.002], "depth_noise": 0.002}])
def test_depth_shows_how_far_it_is_out_and_its_contents_are_remembered(config, tmp_path, camera):
    with cell_of(tmp_path, config, BOX | {"in": "drawer"}, camera={"hidden": camera}) as cell:
        known = []
        for out_m, state in ((0, "closed"), (0.18, "open"), (0.05, "ajar"), (0, "closed")):
            pull_by_hand(cell, out_m)
            view, scene = cell.executor.look(Cancel()), cell.observe(Cancel())
            assert scene.states == (f"drawer {state}",) and not (scene.doubts or view.clutter)
            assert scene.drawers[0].slide.out_m == pytest.approx(out_m, abs=0.007)
            assert [(o.name, o.place) for o in scene.objects] == known
            for item in scene.objects:
                assert item.pose[:2] == pytest.approx(free_joint(cell).qpos[:2], abs=0.01)
            known = [("red box", "drawer")]


@pytest.mark.parametrize("arm", ["panda", pytest.param("ur5e", marks=pytest.mark.long)])
def test_a_box_is_shut_in(write, tmp_path, arm):
    config = load_config(write(f"format: 1\narm: {{profile: {arm}}}"))
    with cell_of(tmp_path, config, BOX, goal=["red box in drawer", "drawer closed"]) as cell:
        for action in (OPEN, Pick("red box", Grip.NORMAL), Place("red box", "drawer"), CLOSE):
            assert do(cell, action).outcome == Outcome.SUCCEEDED
        scene = cell.observe(Cancel())
        assert scene.states == ("drawer closed",) and scene.find("red box").place == "drawer"
        assert not failing(cell.simulation)


@pytest.mark.long
def test_a_stuck_drawer_is_let_go_of(config, tmp_path):
    with cell_of(tmp_path, config, drawer=DRAWER | {"hidden": {"stuck": True}}) as cell:
        report = do(cell, OPEN)
        assert report.cause == Cause.CONTACT and "the drawer stuck" in report.detail
        assert cell.observe(Cancel()).states == ("drawer closed",)


@pytest.mark.long
def test_it_is_not_pulled_into_a_thing(config, tmp_path):
    with cell_of(tmp_path, config, BOX) as cell:
        free_joint(cell).qpos[:2] = 0.5, -0.15
        cell.simulation.sleep(0.1)
        report = do(cell, OPEN)
        assert report.outcome == Outcome.REFUSED and "red box" in report.detail


@pytest.mark.long
def test_a_pull_that_is_cancelled_leaves_the_handle_before_the_arm_lifts(config, tmp_path):
    class HalfWay(Cancel):
        def check(self):
            if extension(cell) > 0.06:
                self.request()
            super().check()

    with cell_of(tmp_path, config) as cell:
        with pytest.raises(TaskError):
            cell.execute(OPEN, cell.observe(Cancel()), HalfWay())
        scene = cell.observe(Cancel())
        assert scene.states == ("drawer ajar",) and scene.held is None
        assert do(cell, CLOSE).outcome == Outcome.SUCCEEDED and extension(cell) < 0.003


@pytest.mark.long
def test_a_dry_run_plans_through_it_and_moves_nothing(config, tmp_path):
    with cell_of(tmp_path, config, BOX) as cell:
        dry = DryRun(cell.executor, lambda name, path: None, Cancel())
        for action in (OPEN, Pick("red box", Grip.NORMAL), Place("red box", "drawer"), CLOSE):
            assert do(dry, action) == PLANNED
        scene = dry.observe(Cancel())
        assert scene.states == ("drawer closed",) and extension(cell) < 0.001
        assert scene.drawers[0].encloses(scene.find("red box").pose)
        assert Json(Scene).load(Json(Scene).dump(scene)) == scene


def test_the_doctor_says_whether_the_handle_can_be_taken(config, tmp_path):
    config = world_of(tmp_path, goal=["drawer open"], furniture=[DRAWER]).measured(config)
    assert [finding.remedy for finding in check_reach(config)] == [""]
    (drawer,) = config.workcell.model_dump()["drawers"]
    drawer["handle"] |= {"height": 0.04, "standoff": 0.02}
    (finding,) = check_reach(config.changed(workcell={"drawers": [drawer]}))
    assert "the hand would hit" in finding.text and finding.remedy


def test_an_owners_detector_finds_things_in_it(config, tmp_path):
    with cell_of(tmp_path, config, BOX | {"in": "drawer"}) as cell:
        adopter, known = BoxAdopter(config.perception), Expectation()
        for out_m, state in ((0.18, "open"), (0.0, "closed")):
            pull_by_hand(cell, out_m)
            cell.camera.expose(cell.simulation.data)
            centre = Mount((*free_joint(cell).qpos[:2], 0.058), (0, 0, 0, 1))
            boxes = [
                DetectedBox(
                    label="soap", score=1.0, track="", centre=centre, size=Size(*BOX["size"])
                )
            ]
            frame, workcell = cell.camera.develop(), cell.executor.workcell
            scene = adopter.perceive(boxes if out_m else [], frame, known, workcell).scene
            assert scene.states == (f"drawer {state}",) and scene.find("soap").place == "drawer"
            known = Expectation(scene.objects, drawers=tuple(scene.drawers))
