"""Faults of the arm's controller, with the loop and an FR3 in lockstep on a simulated clock.

test_faults.py causes those that need a running graph, and with --slow these as well.
"""

import numpy as np
import pytest
from faulty_drivers import FaultyDrivers

from rtp_ros.bench.classical import Classical
from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Knowledge, Task
from rtp_ros.robot.executor import Executor
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.fault_injection import FaultInjection
from rtp_ros.sim.truth import true_scene
from rtp_ros.support.errors import ErrorCode

PROMISED_S = 10


class RecordingLearner:
    def __init__(self):
        self.outcomes = set()

    def begin_episode(self):
        pass

    def adopt(self):
        return Knowledge()

    def learn(self, experiences):
        self.outcomes |= {experience.verdict.outcome for experience in experiences}


class Cell:
    """The loop on faulty drivers. A solver stands in for the models, which play no part here."""

    def __init__(self, simulated, config):
        self._simulation, self._planning = simulated.simulation, config.planning
        self.drivers, self.learner = FaultyDrivers(self._simulation), RecordingLearner()
        measured = self._simulation.world.measured(config)
        executor = Executor(measured, self.drivers, self.drivers, simulated)
        self._agent = Agent(executor, None, Classical(), PlainMonitor(), learner=self.learner)
        self._action, self.cancel = "", Cancel()

    def set(self, **faults):
        self.drivers.faults = FaultInjection(**faults)

    def place(self):
        return true_scene(self._simulation).find("red box").place

    def speed(self):
        return np.abs(self.drivers.state().velocities).max()

    def run(self):
        def on_feedback(feedback):
            self._action = str(feedback.step.action)

        self.cancel = Cancel()
        episode = Episode(self._agent, self._planning, self.cancel, on_feedback)
        return episode.run(Task(conditions=("red box in wide",)))

    def run_and_upset(self, upset):
        """Calls `upset` once the arm is on its way with the box, and returns the goal's result."""
        upset_s = []

        def on_tick():
            if not upset_s and self._action.startswith("place") and self.speed() > 0.2:
                upset_s.append(self.drivers.now())
                upset()

        self.drivers.on_tick = on_tick
        result = self.run()
        assert upset_s, result
        assert self.drivers.now() - upset_s[0] < PROMISED_S
        return result

    def check_recovery(self):
        """After every fault the next goal must work, and nothing may have been learned from it."""
        self.set()
        self.drivers.sleep(0.7)
        result = self.run()
        assert (result.success, self.place()) == (True, "wide"), result
        assert self.learner.outcomes == {Outcome.SUCCEEDED}


@pytest.fixture
def cell(write, world):
    config = load_config(write("format: 1\narm: {profile: fr3}", "arm.yaml"))
    with SimulatedCell(world(), config) as simulated:
        yield Cell(simulated, config)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"controller": "reflex"}, "aborted the trajectory"),
        ({"controller": "silent"}, "does not answer"),
        ({"speed_slider": 0.0}, "has stood for"),
    ],
    ids=str,
)
def test_a_driver_fails_in_mid_motion(cell, fault, words):
    result = cell.run_and_upset(lambda: cell.set(**fault))
    assert (result.error_code, words in result.error_msg) == (ErrorCode.HARDWARE_FAULT, True)
    cell.drivers.sleep(0.7)
    assert (cell.speed() < 0.02, cell.place()) == (True, "hand")
    cell.check_recovery()


@pytest.mark.parametrize("fault", [{"controller": "early_success"}, {"speed_slider": 0.5}], ids=str)
def test_a_slow_or_hasty_controller_is_ridden_out(cell, fault):
    cell.set(**fault)
    result = cell.run()
    assert (result.success, cell.place()) == (True, "wide"), result
    assert cell.learner.outcomes == {Outcome.SUCCEEDED}


def test_a_cancel_stops_the_arm_short_although_its_goal_has_claimed_success(cell):
    cell.set(controller="early_success", speed_slider=0.5)
    assert cell.run_and_upset(lambda: cell.cancel.request()).error_code == ErrorCode.CANCELLED
    cell.drivers.sleep(0.7)
    assert (cell.speed() < 0.02, cell.place()) == (True, "hand")
    cell.check_recovery()
