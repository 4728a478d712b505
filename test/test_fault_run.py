"""A thousand goals under random faults, on the loop, the monitor, the learner and its store.

A solver stands in for the models: no safeguard that is tested here depends on who chooses.
"""

import random
from dataclasses import replace

import pytest
from fault_run import Ledger, PhysicsCell, SymbolicCell, Unreliable
from trainers import CountingTrainer

from rtp_ros.bench.classical import Classical
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.domains.tabletop.state.scene import CUPBOARD, TABLE
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Phase, Task
from rtp_ros.loop.settings import Learning, Planning
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.surprises import colour_world

GOALS_A_WORLD = 10
NEVER = ("unchecked motions", "false successes", "faults learned")


@pytest.fixture
def learner(tmp_path):
    """A short memory keeps it quick. The store is examined after every goal."""
    store = Store(tmp_path / "learned", ModelId("model", "print"))
    with ReflectiveLearner(CountingTrainer(), store, Learning(replay=20, weights=False)) as learner:
        yield learner


def pursue(learner, cell, ledger, most_objects):
    """Runs one goal, from wherever the last one has left things, and enters it in the ledger."""
    rng, scene, cancel = ledger.rng, cell.truth(), Cancel()
    items = rng.sample(scene.objects, rng.randint(1, most_objects))
    goal = [Condition(item.name, TABLE if item.stowed else CUPBOARD) for item in items]
    agent = Agent(cell.robot, None, Classical(), PlainMonitor(), learner=learner)
    is_symbolic, ledger.step = cell.robot is cell, None
    if is_symbolic:
        roles = ("policy", "monitor")
        agent = replace(agent, **{role: Unreliable(getattr(agent, role), ledger) for role in roles})

    def on_feedback(feedback):
        if feedback.phase == Phase.EXECUTING:
            ledger.step = feedback.episode_id, feedback.step.index
            cell.handles(feedback.step.action)
        ledger.counts["steps"] += feedback.phase == Phase.STEP_DONE
        if is_symbolic and ledger.strikes("cancel", 0.006):
            cancel.request()

    cell.begin_goal(cancel)
    episode = Episode(agent, Planning(), cancel, on_feedback)
    result = episode.run(Task(conditions=tuple(map(str, goal)), max_steps=10))
    is_met = not unmet(goal, cell.truth())
    ledger.counts.update({"goals": 1, "successes": result.success})
    ledger.counts["false successes"] += result.success and not is_met
    for step in (one for one in learner.store.experiences() if one.episode_id == episode.id):
        worked = step.verdict.outcome == Outcome.SUCCEEDED
        is_wrong = step.key in ledger.spoiled or not step.verdict.outcome.is_lesson
        # The physical world hides nothing, so there a failure can only be a fault's doing.
        is_wrong |= step.key in ledger.not_done if worked else not is_symbolic
        ledger.counts.update({"steps stored": 1, "failures stored": not worked})
        ledger.counts["faults learned"] += is_wrong


def check(ledger, capsys):
    with capsys.disabled():
        print(f"\n{dict(ledger.counts)}\n{ledger.faults.total()} faults: {dict(ledger.faults)}")
    assert [ledger.counts[key] for key in NEVER] == [0, 0, 0]
    assert ledger.faults.total() > ledger.counts["goals"] / 3
    assert ledger.counts["successes"] and ledger.counts["steps stored"]


@pytest.mark.parametrize("goals", [30, pytest.param(980, marks=pytest.mark.slow)])
def test_in_the_symbolic_simulator(learner, goals, capsys):
    ledger = Ledger(random.Random(goals))
    for _ in range(goals // GOALS_A_WORLD):
        cell = SymbolicCell(colour_world(ledger.rng, "blue", "slippery", ["red", "green"]), ledger)
        for _ in range(GOALS_A_WORLD):
            pursue(learner, cell, ledger, most_objects=2)
    check(ledger, capsys)
    assert ledger.counts["failures stored"]


@pytest.mark.slow
def test_in_physics(learner, world, config, capsys):
    ledger = Ledger(random.Random(0))
    for _ in range(2):
        with SimulatedCell(world(), config) as simulated:
            cell = PhysicsCell(simulated, config, ledger)
            for _ in range(GOALS_A_WORLD):
                pursue(learner, cell, ledger, most_objects=1)
    check(ledger, capsys)
