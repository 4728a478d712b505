"""Lays object models on the simulator's table, renders them, and gives their true boxes."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rtp_ros.bench.meshes import Model
from rtp_ros.domains.tabletop.state.scene import Pose, Size, footprint_gap
from rtp_ros.perception.frame import Frame
from rtp_ros.sim.camera import Camera
from rtp_ros.sim.model import empty_room
from rtp_ros.sim.pieces import Array
from rtp_ros.sim.resting import resting_direction, upright_box
from rtp_ros.sim.world import World, build_world
from rtp_ros.sim.world_file import WorldFile

CAMERAS = {
    "overhead": {"at": (0.74, 0.44, 0), "compartments": [{"name": "tray", "size": (0.05,) * 3}]},
    "slanted": {"opening": "front", "compartments": [{"name": "shelf", "size": (0.4, 0.3, 0.2)}]},
}
"""The simulator has a camera for each kind of cupboard."""
_X_M, _Y_M, _GAP_M = (0.32, 0.52), (-0.38, 0.38), 0.03
_UPRIGHT = math.cos(math.radians(10))


class Placed(NamedTuple):
    """A model as it lies on the table: its rotation and offset, and its true box."""

    model: Model
    turn: Rotation
    offset: Array
    is_upright: bool
    pose: Pose
    size: Size
    """The upright box of least footprint around it. An upright vessel's handle is left out."""


def bare_world(camera: str, seed: int) -> World:
    """Returns a world for its furniture and camera. Its one object is never drawn."""
    objects = [{"colour": "red", "shape": "box", "size": (0.03,) * 3}]
    file = {"format": 1, "cupboard": CAMERAS[camera], "objects": objects}
    return build_world(WorldFile.model_validate(file), seed)


def lay_out(models: Sequence[Model], rng: random.Random) -> list[Placed]:
    """Places the models apart on the table, each in a stable pose at a random yaw."""
    placed: list[Placed] = []
    for model in models:
        side = rng.choice([(0, 0, -1), (0, 0, -1), (1, 0, 0), (0, 1, 0)])
        down = resting_direction(model.points, np.array(side, float), rng)
        rests = Rotation.align_vectors([(0, 0, -1)], [down])[0]
        is_upright = bool(-down[2] > _UPRIGHT)
        while True:
            turn = Rotation.from_euler("z", rng.uniform(0, math.tau)) * rests
            points = turn.apply(model.points)
            centre = upright_box(points)[0]
            offset = np.array([rng.uniform(*_X_M), rng.uniform(*_Y_M), 0]) - centre[:3]
            whole = upright_box(points + offset)
            if all(footprint_gap(*whole, *_whole_box(other)) > _GAP_M for other in placed):
                break
        body = points[~(model.is_handle & is_upright)] + offset
        placed.append(Placed(model, turn, offset, is_upright, *upright_box(body)))
    return placed


def render(world: World, placed: Sequence[Placed]) -> Frame:
    """Returns the frame that the world's camera takes of the placed models."""
    room = empty_room(world)
    for number, own in enumerate(placed):
        quaternion = own.turn.as_quat(scalar_first=True)
        frame = room.worldbody.add_frame(pos=own.offset, quat=quaternion)
        frame.attach_body(own.model.spec.copy().worldbody.first_body(), f"{number}/", "")
    model = room.compile()
    data, camera = mujoco.MjData(model), Camera(model, world)
    mujoco.mj_forward(model, data)
    try:
        camera.expose(data)
        return camera.develop()
    finally:
        camera.close()


def _whole_box(own: Placed) -> tuple[Pose, Size]:
    return upright_box(own.turn.apply(own.model.points) + own.offset)
