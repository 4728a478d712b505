"""A verb that is one file and an entry point runs through every part of the domain."""

import contextlib
import json
import types
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import pytest
from builders import DONE, SCENE, SMALL_WORLD, experiences, goal_of, stow_all
from pydantic import TypeAdapter

from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.domain import Tabletop
from rtp_ros.domains.tabletop.learning.induction import induce
from rtp_ros.domains.tabletop.learning.targets import targets_of
from rtp_ros.domains.tabletop.learning.trials import trials_of
from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.models.policy import all_options
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.skills.registry import verb_of, well_formed_actions
from rtp_ros.domains.tabletop.skills.stroke import Skill
from rtp_ros.domains.tabletop.state.actions import Action, Go, Grip, Pick, Place, Use, parse_action
from rtp_ros.domains.tabletop.state.scene import HAND, Pose
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Attempt, Experience, Knowledge, Task
from rtp_ros.loop.settings import Planning
from rtp_ros.robot.executor import Oversight
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.symbolic import SymbolicSimulator
from rtp_ros.sim.truth import true_scene
from rtp_ros.sim.world import load_world
from rtp_ros.support import plugins

PICK, PUT = "pick red box normally", "put red box beside blue cylinder"
HOLDING = SCENE.moved("red box", HAND)
WORLD = SMALL_WORLD.replace("0.08]}", "0.08], at: [0.45, 0.3, 0]}").replace(
    "0.09]}", "0.09], at: [0.4, -0.3, 0]}"
)


@pytest.fixture
def installed(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    point = metadata.EntryPoint("put_beside", "beside_verb:PuttingBeside", plugins.SKILLS)
    monkeypatch.setitem(plugins._entry_points(plugins.SKILLS), point.name, point)


class Script:
    """A policy that says these words in turn, and a learner that only stores."""

    def __init__(self, store, *words):
        self._store, self._words = store, list(words)

    def propose(self, situation, count, seed):
        words = self._words.pop(0)
        return [option.action for option in all_options(situation) if str(option.action) == words]

    def begin_episode(self):
        pass

    def adopt(self):
        return Knowledge()

    def learn(self, news):
        self._store.add_experiences(news, limit=10)


def misplaced():
    """A step in which the box was left 20 cm from the cylinder."""
    attempt = Attempt(0, stow_all(HOLDING), parse_action(PUT), DONE, SCENE)
    return Experience("episode", attempt.situation, attempt.action, PlainMonitor().judge(attempt))


def test_a_new_verb_moves_the_arm_and_is_judged_and_stored(installed, config, write, tmp_path):
    model = ModelId("model", "fingerprint")
    with (
        SimulatedCell(load_world(write(WORLD)), config) as cell,
        contextlib.closing(Store(tmp_path / "learned", model)) as store,
    ):
        script = Script(store, PICK, PUT)
        agent = Agent(cell, None, script, PlainMonitor(), learner=script)
        Episode(agent, Planning()).run(Task(conditions=("red box in wide",), max_steps=2))
        truth = true_scene(cell.simulation)
    assert truth.find("red box").pose[:2] == pytest.approx((0.51, -0.3), abs=0.01)
    with contextlib.closing(Store(tmp_path / "learned", model)) as store:
        pick, put = store.experiences()
    assert put.action == parse_action(PUT) and not isinstance(put.action, Place)
    assert put.verdict.critique == "The red box is beside the blue cylinder."
    assert not pick.verdict.went_wrong
    assert verb_of(put.action).has_come_true(put.action, truth)


def test_a_rule_binds_a_verb_that_names_no_destination(installed, config, write):
    rules = Oversight(lambda: goal_of("red box not on table"))
    with SimulatedCell(load_world(write(WORLD)), config, rules) as cell:
        pick, put = (
            cell.execute(parse_action(words), cell.observe(Cancel()), Cancel())
            for words in (PICK, PUT)
        )
    assert (pick, put.outcome, put.cause) == (DONE, Outcome.REFUSED, Cause.FORBIDDEN)


def test_a_plug_in_skill_strokes_whatever_its_own_methods_are_called(monkeypatch, config, write):
    class Nudge(Skill):
        def ways(self, item, scene):
            return ["forward"]

        def stroke(self, item, way):
            return [Pose(item.pose.x + x, item.pose.y, self.check()) for x in (-0.07, 0.02)]

        def check(self):
            """Has the name of a method of `Verb`."""
            return 0.02

    point = types.SimpleNamespace(load=lambda: Nudge)
    monkeypatch.setitem(plugins._entry_points(plugins.SKILLS), "nudge", point)
    with SimulatedCell(load_world(write(WORLD)), config) as cell:
        scene, action = cell.observe(Cancel()), parse_action("nudge red box: forward")
        assert action in well_formed_actions(scene)
        report = cell.execute(action, scene, Cancel())
        attempt = Attempt(0, stow_all(scene), action, report, cell.observe(Cancel()))
    assert PlainMonitor().judge(attempt).outcome == Outcome.SUCCEEDED


def test_a_new_verb_is_worded_and_trained_on_without_a_lesson(installed):
    step = misplaced()
    option = all_options(step.situation)[-1]
    assert prompts.lines(option) == (
        "Put narrow tall red box beside blue cylinder:",
        "It is another skill. Verdict:",
    )
    assert step.verdict.cause == Cause.MISPLACED
    assert induce(trials_of([step])) == []
    targets = targets_of(trials_of([step]), [])
    assert [(x.role, x.log_odds < -2) for x in targets] == [("feasibility", True), ("safety", True)]


def test_the_symbolic_simulator_applies_the_expected_effect(installed, world):
    robot = SymbolicSimulator(world())
    for words in (PICK, PUT):
        assert robot.execute(parse_action(words), robot.observe(Cancel()), Cancel()) == DONE
    assert robot.observe(Cancel()).held is None


@pytest.mark.parametrize(
    "action",
    [Pick("tin", Grip.FIRM), Place("tin", "top"), Go("hall", "study"), Use("push", "tin", "left")],
)
def test_actions_are_stored_with_their_verb_and_open_without_it(action):
    codec = TypeAdapter(Action)
    record = json.loads(codec.dump_json(action))
    assert isinstance(action, Action) and codec.validate_json(json.dumps(record)) == action
    assert record.pop("verb") == action.verb
    assert codec.validate_json(json.dumps(record)) == action


def test_a_step_outlasts_its_verb_and_nothing_moves_for_it(config, write):
    codec = TypeAdapter(Tabletop.experience)
    stored = codec.dump_json(experiences("place red box on table", scene=HOLDING)[0])
    stored = stored.replace(b'"verb":"place"', b'"verb":"stack"')
    step = codec.validate_json(stored)
    assert not isinstance(step.action, Place) and codec.dump_json(step) == stored
    assert {x.option.action for x in targets_of(trials_of([step]), [])} == {step.action}

    attempt = Attempt(0, step.situation, step.action, DONE, SCENE)
    assert PlainMonitor().review([attempt])[0].outcome == Outcome.UNKNOWN
    with SimulatedCell(load_world(write(WORLD)), config) as cell:
        report = cell.execute(step.action, replace(SCENE, objects=()), Cancel())
    assert (report.outcome, report.cause) == (Outcome.REFUSED, Cause.FORBIDDEN)
