"""A simulation's drivers in lockstep, with the faults of real controllers."""

from types import SimpleNamespace

from rtp_ros.robot.drivers import Status
from rtp_ros.sim.fault_injection import FaultInjection
from rtp_ros.sim.simulation import TICK_S

HALTED = ("inactive", "reflex")


class Goal:
    """A goal on a controller that may stop answering."""

    def __init__(self, drivers, motion):
        self._drivers, self._motion, self.cancel = drivers, motion, motion.cancel

    @property
    def status(self):
        return (
            Status.RUNNING if self._drivers.faults.controller == "silent" else self._motion.status
        )


def ended_goal(status):
    return SimpleNamespace(status=status, cancel=lambda: None)


class FaultyDrivers:
    """The executor's drivers and clock. They take on `faults` as the bridge does."""

    def __init__(self, simulation):
        self._simulation, self.faults, self.on_tick = simulation, FaultInjection(), lambda: None
        self.now, self.state = simulation.now, simulation.state
        self.has_other_client = simulation.has_other_client

    def sleep(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            self._simulation.speed_slider = self.faults.speed_slider
            if self.faults.controller in HALTED:
                self._simulation.halt()
            self._simulation.sleep(TICK_S)
            self.on_tick()

    def follow(self, trajectory):
        if self.faults.controller in HALTED:
            return ended_goal(Status.REJECTED)
        motion = self._simulation.follow(trajectory)
        if self.faults.controller == "early_success":
            return ended_goal(Status.SUCCEEDED)
        return Goal(self, motion)

    def grip(self, opening_m, force_n):
        return Goal(self, self._simulation.grip(opening_m, force_n))
