"""The executor and perception on a simulation in this process, with physics in lockstep."""

from __future__ import annotations

from dataclasses import replace
from typing import Self

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.records import Expectation, Limits
from rtp_ros.domains.tabletop.state.scene import Scene, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.records import Report
from rtp_ros.perception.assembly import tracker_for
from rtp_ros.perception.glance import sparse_points
from rtp_ros.perception.picture import annotated, jpeg
from rtp_ros.perception.wrist import Perceiving, WristPerception
from rtp_ros.robot.executor import Executor, Oversight
from rtp_ros.robot.lookout import Glance
from rtp_ros.robot.rover import Rover
from rtp_ros.sim.camera import Camera
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.world import World

_GLANCE_S, _GLANCE_ROWS = 0.25, 120


class SimulatedCell:
    """A simulated `Robot`. As over ROS, its parts get only images, joints and the workcell."""

    def __init__(self, world: World, config: Config, oversight: Oversight | None = None) -> None:
        config, self._draws = world.measured(config), config.chat.vision
        self.simulation = Simulation(world, config.arm)
        self.camera = Camera(self.simulation.model, world)
        self._world, self._glanced_s = world, 0.0
        size = self.simulation.model.vis.global_
        self._few_pixels = _GLANCE_ROWS * size.offwidth // size.offheight, _GLANCE_ROWS
        self._small_camera: Camera | None = None
        parts = self.simulation, self.simulation, self
        self.executor = Executor(config, *parts, oversight, glance=self.glance)
        self._tracker, base = tracker_for(config), self.simulation.base
        self._perceive: Perceiving = self._tracker.perceive
        if config.workcell.camera_link:
            self._perceive = WristPerception(self._perceive)
        self._rover = Rover(config, self.executor, base, self.simulation) if base else None

    @property
    def _robot(self) -> Executor | Rover:
        return self._rover or self.executor

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.camera.close()
        if self._small_camera:
            self._small_camera.close()

    def glance(self) -> Glance | None:
        """Returns depth as often as the bridge sends it. Only the pixels in use are rendered."""
        if (now_s := self.simulation.now()) < self._glanced_s + _GLANCE_S:
            return None
        if self._small_camera is None:
            self._small_camera = Camera(self.simulation.model, self._world, self._few_pixels)
        self._small_camera.expose(self.simulation.data)
        frame, self._glanced_s = self._small_camera.develop(), now_s
        return Glance(sparse_points(frame.depth_m, frame.intrinsics, frame.mount), now_s)

    def look(self, expectation: Expectation, cancel: Cancel) -> View:
        """Renders a frame, and returns what perception makes of it."""
        self.camera.expose(self.simulation.data)
        frame = self.camera.develop()
        view = self._perceive(frame, expectation)
        return replace(view, picture=jpeg(annotated(frame, view.scene))) if self._draws else view

    def attend(self, instruction: str) -> None:
        """Passes the goal's words on, for perception's next looks."""
        self.executor.attend(instruction)

    def observe(self, cancel: Cancel) -> Scene:
        """Brings the arm to its look pose, and returns the scene from there."""
        return self._robot.observe(cancel)

    def limits(self) -> Limits:
        """Returns what the arm cannot reach or hold, as of the last look."""
        return self._robot.limits()

    def picture(self) -> bytes:
        """Returns the last look's annotated JPEG, which is empty without `chat.vision`."""
        return self.executor.picture()

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        """Carries out an action under physics, and reports how it went."""
        return self._robot.execute(action, scene, cancel)
