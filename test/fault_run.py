"""Robots that meet faults at random, and watch independently what the loop does about them."""

from collections import Counter
from dataclasses import replace

from faulty_drivers import FaultyDrivers

from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place, subject_of
from rtp_ros.domains.tabletop.state.scene import HAND, TABLE, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report
from rtp_ros.robot.collision import CollisionChecker
from rtp_ros.robot.executor import Executor
from rtp_ros.robot.supervisor import fault
from rtp_ros.sim.fault_injection import FaultInjection
from rtp_ros.sim.symbolic import SymbolicSimulator
from rtp_ros.sim.truth import SETTLING_S, true_scene
from rtp_ros.support.errors import ErrorCode, TaskError

CHANCE = 0.03
"""Of each fault, wherever it can happen, in the symbolic simulator."""
IN_PHYSICS = {
    "reflex": {"controller": "reflex"},
    "inactive controller": {"controller": "inactive"},
    "silent controller": {"controller": "silent"},
    "early success": {"controller": "early_success"},
    "slider at zero": {"speed_slider": 0.0},
    "slider at half": {"speed_slider": 0.5},
    "stale joints": {"joint_state_repeats": 0},
    "dead camera": {"camera": "silent"},
    "cancel": {},
}


class Ledger:
    """What a run has met, and what it has done wrong."""

    def __init__(self, rng):
        self.rng, self.faults, self.counts = rng, Counter(), Counter()
        self.step = None
        """The key of the step whose action has begun."""
        self.spoiled, self.not_done = set(), set()
        """Steps that must not be stored at all, and those that must not be stored as a success."""

    def strikes(self, name, chance=CHANCE):
        is_struck = self.rng.random() < chance
        self.faults[name] += is_struck
        return is_struck

    def note_motion(self, is_checked):
        self.counts.update({"motions": 1, "unchecked motions": not is_checked})


class Unreliable:
    """A policy or a monitor whose node dies now and then."""

    def __init__(self, part, ledger):
        self._part, self._ledger = part, ledger

    def __getattr__(self, name):
        if self._ledger.strikes("dead node", CHANCE / 2):
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, "injected")
        return getattr(self._part, name)


class SymbolicCell:
    """A motion is checked if it follows a good look, with no motion or fault in between."""

    def __init__(self, world, ledger):
        self._simulator, self._ledger, self._seen = SymbolicSimulator(world), ledger, None
        self._subject, self._has_failed, self.robot = "", False, self

    def begin_goal(self, cancel):
        self._seen, self._subject = None, ""

    def truth(self):
        return self._simulator.truth

    def handles(self, action):
        self._subject = subject_of(action)

    def observe(self, cancel):
        ledger, scene, self._seen = self._ledger, self._simulator.observe(cancel), None
        if ledger.strikes("dead camera"):
            ledger.spoiled.add(ledger.step)
            raise TaskError(ErrorCode.PERCEPTION_FAULT, "injected")
        item = scene.find(self._subject)
        if item and item.place != HAND and ledger.strikes("object not seen"):
            (ledger.not_done if self._has_failed else ledger.spoiled).add(ledger.step)
            scene = replace(scene, objects=tuple(o for o in scene.objects if o != item))
        self._seen = scene.objects
        return scene

    def execute(self, action, scene, cancel):
        cancel.check()
        ledger = self._ledger
        ledger.note_motion(self._seen == scene.objects)
        self._seen, self._has_failed = None, False
        if ledger.strikes("passer-by"):
            ledger.spoiled.add(ledger.step)
            self._disturb()
            return Report(Outcome.UNKNOWN, Cause.SCENE_CHANGED, "injected")
        if ledger.strikes("false report of success"):
            ledger.not_done.add(ledger.step)
            return Report(Outcome.SUCCEEDED)
        is_early = ledger.strikes("fault before the move")
        report = None if is_early else self._simulator.execute(action, scene, cancel)
        if is_early or ledger.strikes("fault after the move"):
            ledger.spoiled.add(ledger.step)
            raise fault("injected")
        self._has_failed = report.outcome != Outcome.SUCCEEDED
        return report

    def _disturb(self):
        """Takes something out of the cupboard, which may undo a part of the goal."""
        scene = self.truth()
        if (stowed := [item.name for item in scene.objects if item.stowed]) and not scene.held:
            name = self._ledger.rng.choice(stowed)
            for action in (Pick(name, Grip.FIRM), Place(name, TABLE)):
                self._simulator.execute(action, scene, Cancel())


class PhysicsCell(FaultyDrivers):
    """The real executor and perception, with the next fault at a random moment of each goal.

    A trajectory is checked if a good look has come before it in this goal, no cancel has, and
    the arm would not cut into the true furniture or any true object but the one that it handles.
    """

    def __init__(self, simulated, config, ledger):
        super().__init__(simulated.simulation)
        self._simulated, self._ledger, self._subject = simulated, ledger, ""
        config = simulated.simulation.world.measured(config)
        self.robot = Executor(config, self, self, self)
        self._checker = CollisionChecker(config, self.robot.planner.fingers)
        self.state = self._state

    def begin_goal(self, cancel):
        self._has_looked = self._is_cancelled = False
        name = list(IN_PHYSICS)[self._ledger.counts["goals"] % len(IN_PHYSICS)]
        due_s = self.now() + self._ledger.rng.uniform(0, 6)

        def on_tick():
            if self.now() >= due_s:
                self._ledger.faults[name] += 1
                self.faults, self.on_tick = FaultInjection(**IN_PHYSICS[name]), lambda: None
                if name == "cancel":
                    self._is_cancelled = True
                    cancel.request()

        self.on_tick = on_tick

    def truth(self):
        self.faults, self.on_tick = FaultInjection(), lambda: None
        self.sleep(SETTLING_S)
        return true_scene(self._simulation)

    def handles(self, action):
        self._subject = subject_of(action)

    def look(self, expectation, cancel):
        if self.faults.camera == "silent":
            raise TaskError(ErrorCode.PERCEPTION_FAULT, "injected")
        self._has_looked = True
        return self._simulated.look(expectation, cancel)

    def follow(self, trajectory):
        scene, opening_m = true_scene(self._simulation), self._simulation.state().opening_m
        others = tuple(item for item in scene.objects if item.name != self._subject)
        self._checker.set_scene(View(replace(scene, objects=others)), None)
        hits = (
            hit for at in trajectory.positions for hit in self._checker.collisions(at, opening_m)
        )
        is_clear, is_a_halt = (
            all(hit.distance_m > -0.002 for hit in hits),
            len(trajectory.times) == 1,
        )
        self._ledger.note_motion(
            is_clear and self._has_looked and (is_a_halt or not self._is_cancelled)
        )
        return super().follow(trajectory)

    def _state(self):
        if not self.faults.joint_state_repeats:
            raise fault("injected")
        return self._simulation.state()
