"""Stacking, putting beside and pushing, as the shipped models order them."""

import contextlib
import itertools
from dataclasses import replace

import pytest
from builders import DONE, goal_of
from stacks import BOWL, PLATE, block, scene_of

from rtp_ros.domains.tabletop.assembly import Assembly
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Phase, Task
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.symbolic import SymbolicSimulator
from rtp_ros.sim.truth import true_scene
from rtp_ros.sim.world import load_world

WORLD = """
format: 1
instruction: Put the red box in the tray.
goal: [red box in tray]
cupboard:
  compartments:
    - {name: tray, size: [0.09, 0.09, 0.05]}
    - {name: spare, size: [0.09, 0.09, 0.05]}
objects:
  - {colour: red, shape: box, size: [0.04, 0.04, 0.04], at: [0.4, -0.3, 0]}
  - {colour: blue, shape: box, size: [0.04, 0.04, 0.04], at: [0.5, -0.15, 0]}
  - {colour: green, shape: box, size: [0.04, 0.04, 0.04], at: [0.35, -0.1, 0]}
  - {name: crate, colour: brown, shape: box, size: [0.1, 0.1, 0.04], at: [0.55, -0.35, 0]}
  - {name: bowl, colour: white, shape: bowl, size: [0.16, 0.16, 0.06], at: [0.65, -0.02, 0]}
  - {name: plate, colour: grey, shape: plate, size: [0.17, 0.17, 0.02], at: [0.3, 0.4, 0]}
  - {colour: yellow, shape: cylinder, size: [0.04, 0.04, 0.06], inside: spare}
"""


class Table:
    """The simulator, with the steps of its last goal."""

    def __init__(self, parts, world):
        self.parts, self.robot, self.steps = parts, SymbolicSimulator(world), []

    def stack(self, *names):
        for base, name in itertools.pairwise(names):
            for words in (f"pick {name} normally", f"put {name} on {base}"):
                assert self.robot.execute(parse_action(words), self.robot.truth, Cancel()) == DONE

    def run(self, *conditions, meanwhile=lambda: None):
        def follow(feedback):
            if feedback.phase == Phase.EXECUTING and not self.steps:
                meanwhile()
            if feedback.phase == Phase.STEP_DONE:
                self.steps.append(feedback.step)

        self.steps, agent = [], self.parts.agent(self.robot)
        episode = Episode(agent, self.parts.config.planning, on_feedback=follow)
        return episode.run(Task(conditions=conditions))

    def achieve(self, *conditions):
        """Returns the steps that are not picks. None may fail or be blamed in hindsight."""
        result = self.run(*conditions)
        assert result.success, (result.error_msg, [str(step.action) for step in self.steps])
        verdicts = [v for step in self.steps for v in (step.verdict, *step.hindsight)]
        assert [v.critique for v in verdicts if v.cause or v.safety == 0] == []
        return [str(step.action) for step in self.steps if step.action.verb != "pick"]


@pytest.fixture
def table(config, pretrained, write):
    config = config.changed(learning={"meaning": False, "wait": True})
    with contextlib.closing(Assembly(config, pretrained=pretrained)) as parts:
        yield Table(parts, load_world(write(WORLD)))


def test_a_tower_is_built_from_the_bottom_after_its_base_has_moved(table):
    goal = "red box on blue box", "blue box on green box", "green box in tray"
    assert table.achieve(*goal) == [
        "place green box in tray compartment",
        "put blue box on green box",
        "put red box on blue box",
    ]


@pytest.mark.long
def test_a_tower_is_taken_down_only_as_far_as_is_needed(table):
    table.stack("red box", "blue box", "green box")
    assert table.achieve("blue box in tray") == [
        "place green box on table",
        "place blue box in tray compartment",
    ]


def test_a_tower_is_turned_over(table):
    table.stack("red box", "blue box", "green box")
    assert table.achieve("red box on blue box", "blue box on green box") == [
        "place green box on table",
        "put blue box on green box",
        "put red box on blue box",
    ]


@pytest.mark.long
def test_a_top_is_cleared_only_if_it_has_no_room(table):
    table.stack("blue box", "green box")
    assert table.achieve("red box on blue box") == [
        "place green box on table",
        "put red box on blue box",
    ]
    assert table.achieve("red box not on blue box") == ["place red box on table"]


def test_a_reference_is_placed_before_what_goes_beside_it(table):
    assert table.achieve("red box left of blue box", "blue box behind plate") == [
        "put blue box behind plate",
        "put red box left of blue box",
    ]


def test_what_is_too_wide_to_lift_or_is_asked_to_be_is_pushed(table):
    assert set(table.achieve("crate next to blue box")) == {"push crate next to blue box"}
    before = table.robot.truth.find("red box").pose
    assert len(table.achieve("red box left of where it was by pushing")) == len(table.steps)
    assert table.robot.truth.find("red box").pose.y > before.y + 0.05


def test_a_bowl_takes_several_things_and_carries_them(table):
    table.achieve("red box in bowl", "blue box in bowl")
    assert table.achieve("bowl on plate", "red box in bowl") == ["put bowl on plate"]
    truth = table.robot.truth
    assert not unmet(goal_of("bowl in plate", "blue box in bowl"), truth)
    assert truth.compartment("plate").contains(*truth.find("blue box").pose[:2])


@pytest.mark.parametrize(
    ("goal", "lost", "why"),
    [
        ("red box in tray", None, "the red box is gone"),
        ("red box in tray", {"broken": True}, "the red box is broken"),
        ("blue box on red box", None, "the red box is gone"),
    ],
)
def test_a_lost_thing_ends_the_goal_and_nothing_else_is_moved(table, goal, lost, why):
    def lose():
        scene = table.robot._scene
        others = tuple(item for item in scene.objects if item.name != "red box")
        left = (replace(scene.find("red box"), **lost),) if lost else ()
        table.robot._scene = replace(scene, objects=(*others, *left))

    result = table.run(goal, meanwhile=lose)
    assert result.error_msg.startswith(why) and not table.robot.truth.held
    assert {step.action.subject for step in table.steps} == {goal.split(" box")[0] + " box"}


def test_what_slides_off_becomes_a_lesson_that_is_reloaded(config, pretrained, write, tmp_path):
    config = config.changed(learning={"meaning": False, "wait": True})
    ball = "  - {name: ball, colour: pink, shape: sphere, size: [0.06, 0.06, 0.06]}\n"
    world = load_world(write(WORLD + ball))
    with contextlib.closing(Assembly(config, tmp_path / "kept", pretrained=pretrained)) as parts:
        table = Table(parts, world)
        result = table.run("red box on ball")
    assert [step.verdict.cause for step in table.steps] == [Cause.NONE, Cause.MISPLACED]
    assert "'put red box on ball' failed: The red box ended up on the table" in result.error_msg
    with contextlib.closing(Assembly(config, tmp_path / "kept", pretrained=pretrained)) as parts:
        known = parts.learner.adopt()
        assert [str(lesson.claim) for lesson in known.lessons] == ["things slide off the ball"]
        assert known.adapter_version > 0
        table = Table(parts, world)
        table.run("blue box on ball", "green box on red box")
    assert str(table.steps[1].action) == "put green box on red box"


@pytest.mark.long
def test_the_arm_puts_beside_and_pushes_with_physics(config, pretrained, write):
    world = "".join(
        line for line in WORLD.splitlines(True) if "bowl" not in line and "plate" not in line
    )
    goal = "red box left of green box", "crate next to blue box"
    with (
        contextlib.closing(Assembly(config, pretrained=pretrained)) as parts,
        SimulatedCell(load_world(write(world)), config) as cell,
    ):
        result = Episode(parts.agent(cell), config.planning).run(Task(conditions=goal, max_steps=6))
        assert result.success and not unmet(goal_of(*goal), true_scene(cell.simulation))


def test_the_new_verbs_add_actions_only_for_the_relations_of_the_goal():
    many = (replace(block("red box", n / 10, 1.0), name=f"box {n}") for n in range(60))
    scene = scene_of(*many, BOWL, PLATE)
    held, goal = scene.moved("box 0", "hand"), goal_of("box 0 on box 1", "box 2 left of bowl")
    assert well_formed_actions(held, goal_of("box 0 in bowl")) == well_formed_actions(held)
    for now, added in (
        (held, ["put box 0 on box 1", "put box 0 left of bowl"]),
        (scene, ["push box 2 left of bowl"]),
    ):
        usual = set(well_formed_actions(now))
        new = [action for action in well_formed_actions(now, goal) if action not in usual]
        assert list(map(str, new)) == added and list(map(parse_action, added)) == new
