"""Notes how a simulation looks while it runs, which costs little, and renders that afterwards."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator

import mujoco
import numpy as np
from PIL import Image

from rtp_ros.config.arm import Arm
from rtp_ros.report.footage import FRAME_S, SCENE_PIXELS, Footage, footage_of
from rtp_ros.robot.fingers import Fingers
from rtp_ros.sim.camera import Camera
from rtp_ros.sim.free_bodies import body_name
from rtp_ros.sim.home_model import WALL, unprefixed
from rtp_ros.sim.model import build_spec
from rtp_ros.sim.pieces import Array
from rtp_ros.sim.simulation import TICK_S, Simulation
from rtp_ros.sim.world import World

_STILL = 2e-3
"""In metres or radians. A state that differs from the last by less gets no frame."""
_SKY, _GROUND = (0.93, 0.95, 0.98), (0.33, 0.41, 0.55)
_ACROSS_A_TABLE, _INTO_SHELVES, _AT_HOME = (162, -30, 2.05), (52, -24, 2.45), (150, -36, 2.8)
"""The camera's azimuth and elevation in degrees, and its distance in reaches of the arm."""
_WALL_M = 0.6
"""Walls are cut down to this, so that the camera sees over them."""


class Sampler:
    """Hands on a simulation's state once for each frame of a video. Call it after every tick."""

    def __init__(self, simulation: Simulation, on_state: Callable[[Array], None]) -> None:
        self._simulation, self._on_state, self._due_s = simulation, on_state, 0.0
        self._parts = _changing_parts(simulation.world, simulation.model, simulation.data)

    def __call__(self) -> None:
        """Passes on the simulation's state, if a frame is due."""
        if (now_s := self._simulation.now()) > self._due_s:
            self._due_s = now_s + FRAME_S - TICK_S / 2
            self._on_state(np.concatenate([part.ravel() for part in self._parts]))


class Recording:
    """One episode's states, without those in which nothing moved."""

    def __init__(self, world: World, arm: Arm) -> None:
        self.states: list[Array] = []
        self._world, self._arm, self._step_ends = world, arm, list[int]()

    def add(self, state: Array) -> None:
        """Takes a state from a `Sampler`."""
        if not self.states or np.abs(state - self.states[-1]).max() > _STILL:
            self.states.append(state)

    def end_step(self) -> None:
        """Notes that a step of the episode is over."""
        self._step_ends.append(len(self.states))

    def footage(self) -> Footage:
        """Renders and encodes every state."""
        return footage_of(self.frames(), self._step_ends)

    def frames(self) -> Iterator[Image.Image]:
        """Renders each state, on a model of its own, in a view that follows the arm's base."""
        world, model = self._world, _lit_model(self._world, self._arm)
        data, cell = mujoco.MjData(model), world.workcell
        parts, reach_m = _changing_parts(world, model, data), cell.reach[1]
        ends, base = np.cumsum([part.size for part in parts]), data.body(self._arm.base_frame)
        azimuth, elevation, reaches = (
            _AT_HOME if world.home else _INTO_SHELVES if world.file.has_shelves else _ACROSS_A_TABLE
        )
        sun = model.light_dir[0].copy()
        middle = np.array([0.58 * reach_m, 0.0, cell.table_z + 0.27 * reach_m])
        with contextlib.closing(Camera(model, world, SCENE_PIXELS)) as camera:
            view = camera.view
            view.type, view.distance = mujoco.mjtCamera.mjCAMERA_FREE, reaches * reach_m
            for state in self.states:
                for part, values in zip(parts, np.split(state, ends[:-1]), strict=True):
                    part[...] = values.reshape(part.shape)
                mujoco.mj_kinematics(model, data)
                turn = base.xmat.reshape(3, 3)
                view.lookat, view.elevation = base.xpos + turn @ middle, elevation
                view.azimuth = azimuth + math.degrees(math.atan2(turn[1, 0], turn[0, 0]))
                model.light_dir[0] = turn @ sun
                # Shadows are drawn only around the light's axis.
                model.light_pos[0] = view.lookat - 3 * model.light_dir[0]
                mujoco.mj_camlight(model, data)
                camera.expose(data)
                yield Image.fromarray(camera.render()[0])


def _changing_parts(world: World, model: mujoco.MjModel, data: mujoco.MjData) -> list[Array]:
    """Returns views of all that changes what is drawn. A thing that is crushed changes its size."""
    breakable = [body_name(own.item) for own in world.bodies.values() if own.entry.hidden.breaks]
    geoms = np.flatnonzero(np.isin(model.geom_bodyid, [model.body(n).id for n in breakable]))
    shapes = [table[geom] for geom in geoms for table in (model.geom_size, model.geom_pos)]
    return [data.qpos, data.mocap_pos, data.mocap_quat, *shapes]


def _lit_model(world: World, arm: Arm) -> mujoco.MjModel:
    """Returns the world with a sky, shadows and smooth edges, which cost too much for a sensor."""
    spec = build_spec(world, arm, Fingers(arm))
    spec.add_texture(
        name="video/sky",
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_GRADIENT,
        rgb1=_SKY,
        rgb2=_GROUND,
        width=128,
        height=768,
    )
    for wall in (geom for geom in spec.geoms if geom.name.startswith(WALL)):
        wall.size[2] = wall.pos[2] = _WALL_M / 2
    sun, visual = spec.lights[0], spec.visual
    sun.castshadow, sun.diffuse = True, (0.45,) * 3
    visual.headlight.ambient, visual.headlight.diffuse = (0.4,) * 3, (0.34,) * 3
    visual.quality.offsamples, visual.quality.shadowsize = 4, 2048
    visual.map.znear, visual.map.zfar, visual.map.shadowclip = 0.1, 20.0, 1.2
    with unprefixed():
        return spec.compile()
