"""`rtp arm` writes a profile, and the arm then works in simulation with nothing else."""

import numpy as np
import pytest
from arms import FIVE, SIX, config_for, hinged_jaw, joint, link, sliding_fingers, urdf

from rtp_ros.bench.motion import with_reach, world_for
from rtp_ros.cli.__main__ import main
from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.robot.planning import MotionPlanner
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.generator import cupboard_world
from rtp_ros.sim.truth import final_places, is_upright, true_scene
from rtp_ros.sim.world import load_world

WORLD = """format: 1
reach: [0.15, 0.45]
cupboard: {at: [%s, 0.12, 0.3], compartments: [{name: tray, size: [0.1, 0.08, 0.02]}]}
objects: [{colour: red, shape: box, size: [0.045, 0.03, 0.06], at: [%s, -0.1, -0.2]}]
"""


@pytest.fixture
def draft(write, tmp_path, monkeypatch):
    def draft(text, *more):
        monkeypatch.chdir(tmp_path)
        assert main(["arm", str(write(text, "arm.urdf")), *more]) == 0
        return load_config(tmp_path / "toy.yaml")

    return draft


def test_a_profile_is_worked_out_from_the_description(draft, write, capsys):
    torso = link("floor") + joint("lift", "prismatic", "floor", "base", span=(0, 0.4))
    text = urdf(fingers=sliding_fingers(mimic=""), more=torso).replace(
        'velocity="2"', 'velocity="0"', 1
    )
    config = draft(text)
    arm, gripper, planner = config.arm, config.arm.gripper, MotionPlanner(config)
    assert (arm.base_frame, arm.joints) == ("base", tuple(f"j{n}" for n in range(1, 7)))
    assert (arm.tool_frame, arm.tool_offset, arm.max_tilt) == ("hand", (0, 0, 0.091), 0)
    assert (gripper.joint, gripper.open, gripper.closed) == ("finger", 0.04, 0)
    assert (gripper.fingers, gripper.grasp_window_m) == (("left", "right"), 0)
    look = np.array(arm.look_pose)
    assert planner.kinematics.pointing(look) == pytest.approx([0, 0, -1], abs=0.01)
    assert not planner.checker.collisions(look, 0.08)
    said = " ".join(capsys.readouterr().out.split())
    for doubt in ("opens to 80 mm", "lift will not be", "none for j1", "no <mimic> ties other"):
        assert doubt in said
    as_a_profile = load_config(write("format: 1\narm: {profile: toy.yaml}", "cell.yaml"))
    assert as_a_profile.arm.look_pose == arm.look_pose
    assert main(["arm", "arm.urdf"]) == 2
    assert "toy.yaml is there already" in capsys.readouterr().err


def test_a_gripper_of_its_own_is_put_on_the_flange_whichever_way_that_points(draft, write):
    flange = link("flange") + joint("flange", "fixed", "hand", "flange")
    flange = flange.replace('xyz="0 0 0"', 'xyz="0 0 .01" rpy="0 -1.5707963 0"')
    turn = joint("turn", "fixed", "plate", "palm").replace('xyz="0 0 0"', 'rpy="0 1.5707963 0"')
    hand = write(
        f"<robot>{link('plate')}{link('palm')}{turn}{sliding_fingers('palm')}</robot>", "a.urdf"
    )
    arm = draft(urdf(fingers="", more=flange), "--gripper", str(hand)).arm
    assert (arm.gripper.mount, arm.tool_frame, arm.tool_offset) == ("flange", "palm", (0, 0, 0.091))


def test_the_tool_may_lie_along_any_axis_of_its_link(tmp_path):
    turned = link("flange") + joint("flange", "fixed", "hand", "flange")
    text = urdf(more=turned.replace('xyz="0 0 0"', 'rpy="0 -1.5707963 0"'))
    config = config_for(
        tmp_path, text, tool_frame="flange", tool_axis="x", tool_offset=[0.091, 0, 0]
    )
    ours, usual = (MotionPlanner(own) for own in (config, config_for(tmp_path, text)))
    look = np.array(config.arm.look_pose)
    assert ours.kinematics.tool_pose(look) == pytest.approx(
        usual.kinematics.tool_pose(look), abs=1e-6
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (urdf(fingers=""), "no gripper is found among the joints (j1, j2"),
        (urdf(FIVE[:3] + FIVE[4:]), "the arm has 4 joints (j1, j2, j3, j4), and needs 5"),
        (urdf((*SIX[:5], ("y", 0.06))), "j6, must turn the hand about its length"),
        (urdf().replace('<box size=".04 .08 .04"/>', '<mesh filename="a.stl"/>'), "No such file"),
    ],
    ids=range(4),
)
def test_an_arm_that_cannot_work_is_refused_with_the_cause(text, cause, write, capsys):
    assert main(["arm", str(write(text, "arm.urdf"))]) == 2
    assert cause in capsys.readouterr().err


def test_the_motion_benchmark_is_scaled_only_for_an_arm_that_needs_it(config):
    assert world_for(with_reach(config), 1000) == cupboard_world(1000)
    world = world_for(config.changed(workcell={"reach": (0.15, 0.3)}), 1000)
    assert all(0.15 <= np.hypot(*item.pose[:2]) <= 0.3 for item in world.scene.objects)
    assert max(item.size.z for item in world.scene.objects) < 0.055


GAZEBO = 'effort="0"/><dynamics damping="15" friction="3"/>'
STIFF_WRIST = (("z", 0.05), ("y", 0.07), ("y", 0.28), ("z", 0.2), ("y", 0.05), ("z", 0.1))


@pytest.mark.long
@pytest.mark.parametrize(
    ("text", "distance_m", "leans"),
    [
        (urdf(FIVE, hinged_jaw()).replace('effort="50"/>', GAZEBO, 5), 0.25, False),
        (urdf(STIFF_WRIST, spans={5: (-1.1, 1.1)}), 0.42, True),
    ],
    ids=["five joints, a hinged jaw, friction and no efforts", "a wrist that cannot point down"],
)
def test_an_unusual_arm_picks_and_places(draft, write, text, distance_m, leans):
    config, cancel = draft(text), Cancel()
    with SimulatedCell(load_world(write(WORLD % (distance_m, distance_m))), config) as cell:
        for action in (Pick("red box", Grip.NORMAL), Place("red box", "tray")):
            scene = cell.observe(cancel)
            assert not cell.limits().out_of_reach
            assert not (grasp := cell.executor.hand.grasp()) or (grasp.tilt > 0) == leans
            report = cell.execute(action, scene, cancel)
            assert report.outcome == Outcome.SUCCEEDED, report
        truth = true_scene(cell.simulation)
        assert final_places(truth) == {"red box": "tray"}
        assert is_upright(cell.simulation, truth.objects[0])
