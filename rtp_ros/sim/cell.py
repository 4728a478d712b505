"""The executor and perception on a simulation in this process, with physics in lockstep."""

from __future__ import annotations

from typing import Self

from rtp_ros.config import Arm
from rtp_ros.core.actions import Action
from rtp_ros.core.protocols import Cancel
from rtp_ros.core.records import Report
from rtp_ros.core.scene import Scene
from rtp_ros.perception.tracker import Tracker
from rtp_ros.robot.executor import Executor
from rtp_ros.sim.camera import Camera
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.world import World


class SimulatedCell:
    """A `Robot`. As over ROS, its parts get images, joint states and the workcell, and no more."""

    def __init__(self, world: World, arm: Arm) -> None:
        self.simulation = Simulation(world, arm)
        self._camera = Camera(self.simulation.model, world.seed)
        self._executor = Executor(arm, world.workcell, self.simulation, self.simulation)
        self._tracker = Tracker(world.workcell)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._camera.close()

    def observe(self, cancel: Cancel) -> Scene:
        self._executor.clear_view(cancel)
        self._camera.expose(self.simulation.data)
        return self._tracker.perceive(self._camera.develop(), self._executor.held())

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        return self._executor.execute(action, scene, cancel)
