"""A thousand goals under random faults, with the models and the learner that ship."""

import contextlib
import random
from dataclasses import replace

import pytest
from fault_run import Ledger, PhysicsCell, SymbolicCell, Unreliable

from rtp_ros.domains.tabletop.assembly import Assembly
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.domains.tabletop.state.scene import CUPBOARD, TABLE
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Phase, Task
from rtp_ros.sim.cell import SimulatedCell

GOALS_A_WORLD = 10
NEVER = ("unchecked motions", "false successes", "faults learned")


@pytest.fixture
def parts(config, pretrained):
    """A short memory keeps each update quick. The store is examined after every goal."""
    config = config.changed(learning={"replay": 20, "meaning": False})
    with contextlib.closing(Assembly(config, pretrained=pretrained)) as parts:
        yield parts


def pursue(parts, cell, ledger, most_objects):
    """Runs one goal, from wherever the last one has left things, and enters it in the ledger."""
    rng, scene, cancel = ledger.rng, cell.truth(), Cancel()
    items = rng.sample(scene.objects, rng.randint(1, most_objects))
    goal = [Condition(item.name, TABLE if item.stowed else CUPBOARD) for item in items]
    agent, is_symbolic, ledger.step = parts.agent(cell.robot), cell.robot is cell, None
    if is_symbolic:
        roles = ("policy", "reflector", "monitor")
        agent = replace(agent, **{role: Unreliable(getattr(agent, role), ledger) for role in roles})

    def on_feedback(feedback):
        if feedback.phase == Phase.EXECUTING:
            ledger.step = feedback.episode_id, feedback.step.index
            cell.handles(feedback.step.action)
        ledger.counts["steps"] += feedback.phase == Phase.STEP_DONE
        if is_symbolic and ledger.strikes("cancel", 0.006):
            cancel.request()

    cell.begin_goal(cancel)
    episode = Episode(agent, parts.config.planning, cancel, on_feedback)
    result = episode.run(Task(conditions=tuple(map(str, goal)), max_steps=10))
    is_met = not unmet(goal, cell.truth())
    ledger.counts.update({"goals": 1, "successes": result.success})
    ledger.counts["false successes"] += result.success and not is_met
    for step in (one for one in parts.learner.store.experiences() if one.episode_id == episode.id):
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


@pytest.mark.parametrize(
    "goals", [pytest.param(30, marks=pytest.mark.long), pytest.param(970, marks=pytest.mark.slow)]
)
def test_in_the_symbolic_simulator(parts, world, goals, capsys):
    ledger = Ledger(random.Random(goals))
    for _ in range(goals // GOALS_A_WORLD):
        cell = SymbolicCell(world(red="hidden: {slippery: true}"), ledger)
        for _ in range(GOALS_A_WORLD):
            pursue(parts, cell, ledger, most_objects=2)
    check(ledger, capsys)
    assert ledger.counts["failures stored"]


@pytest.mark.slow
def test_in_physics(parts, world, capsys):
    ledger = Ledger(random.Random(0))
    for _ in range(3):
        with SimulatedCell(world(), parts.config) as simulated:
            cell = PhysicsCell(simulated, parts.config, ledger)
            for _ in range(GOALS_A_WORLD):
                pursue(parts, cell, ledger, most_objects=1)
    check(ledger, capsys)
