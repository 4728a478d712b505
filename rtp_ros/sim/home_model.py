"""The parts of a MuJoCo model that only a home has: the base, the walls, tables and chairs."""

from __future__ import annotations

import contextlib
import itertools
import warnings
from collections.abc import Iterator
from typing import Any

import mujoco

from rtp_ros.config.home import Home
from rtp_ros.domains.tabletop.state.scene import COUNTER, CYLINDER, Pose, Size
from rtp_ros.robot.description import add_solid, yaw_quaternion
from rtp_ros.sim import floor
from rtp_ros.sim.controllers import SERVO_LAG_S
from rtp_ros.sim.world_file import HomeEntry

BASE_JOINTS = ("base/x", "base/y", "base/yaw")
_BASE_KG, _PULL_N, _STIFFNESS = 70.0, 600.0, 3e5
WALL, _CHAIR = "wall/", "chair/"
_DARK, _WOOD = (0.2, 0.21, 0.24, 1), (0.5, 0.33, 0.18, 1)


def mounted(arm: mujoco.MjSpec) -> tuple[mujoco.MjSpec, mujoco.MjsBody]:
    """Returns the arm on a holonomic base, and the body in whose frame the arm stands.

    Three servos of limited force take the place of the wheels.
    """
    spec = mujoco.MjSpec()
    base = spec.worldbody.add_body(name="base/chassis")
    for name, axis in zip(BASE_JOINTS, ((1, 0, 0), (0, 1, 0), (0, 0, 1)), strict=True):
        kind = mujoco.mjtJoint.mjJNT_HINGE if axis[2] else mujoco.mjtJoint.mjJNT_SLIDE
        base.add_joint(name=name, type=kind, axis=axis)
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=_STIFFNESS, kv=_STIFFNESS * SERVO_LAG_S)
        servo.forcelimited, servo.forcerange = True, (-_PULL_N, _PULL_N)
    across, height = 2 * floor.BASE_RADIUS_M, floor.MOUNT[2]
    add_solid(base, Pose(z=0.03), Size(across, across, 0.3), CYLINDER, mass=_BASE_KG, rgba=_DARK)
    drawn: dict[str, Any] = {"mass": 0, "contype": 0, "conaffinity": 0, "rgba": _DARK}
    add_solid(base, Pose(0.08, 0, 0.33), Size(0.3, 0.26, height - 0.33), **drawn)
    plate = base.add_body(name="base/plate", pos=floor.MOUNT)
    assert floor.ON_A_BOOM.camera_position
    reach, _, above = floor.ON_A_BOOM.camera_position
    add_solid(plate, Pose(-0.39, 0, -0.45), Size(0.03, 0.03, above + 0.5), **drawn)
    add_solid(
        plate, Pose((reach - 0.39) / 2, 0, above + 0.02), Size(reach + 0.42, 0.03, 0.03), **drawn
    )
    handler = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda _: None)  # it would print what `unprefixed` silences
    try:
        with unprefixed():
            spec.attach(arm, prefix="", frame=plate.add_frame())
    finally:
        mujoco.set_mju_user_warning(handler)
    return spec, plate


@contextlib.contextmanager
def unprefixed() -> Iterator[None]:
    """Silences MuJoCo's warning about attaching the arm without a prefix to its names.

    The warning is about saving such a model, which nothing does.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Attaching a spec with an empty prefix")
        yield


def add_rooms(spec: mujoco.MjSpec, home: Home, entry: HomeEntry) -> None:
    """Adds a home's floor, walls and tables, and a movable chair for each door."""
    world = spec.worldbody
    world.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(25, 25, 1), rgba=(0.7, 0.66, 0.6, 1))
    for at, wall in enumerate(floor.walls(home)):
        add_solid(world, wall.pose, wall.size, name=f"{WALL}{at}", rgba=(0.88, 0.87, 0.83, 1))
    for room in home.rooms:
        top, grey = floor.table(home, room), (0.62, 0.66, 0.7, 1)
        if room.surface == COUNTER:
            add_solid(world, top.pose, top.size, rgba=grey)
        else:
            _add_legged(world, top.pose, top.size, grey)
    for at, (door, given) in enumerate(zip(home.doors, entry.doors, strict=True)):
        # Every door has a chair that can be moved into it. Until then it is out of the home.
        where = (*door.at, 0.0) if given.hidden.blocked else (30.0 + at, 30.0, 0.0)
        chair = world.add_body(
            name=f"{_CHAIR}{at}", mocap=True, pos=where, quat=yaw_quaternion(0.3)
        )
        seat = floor.CHAIR._replace(z=floor.CHAIR.z / 2)
        _add_legged(chair, Pose(), seat, _WOOD)
        add_solid(chair, Pose(seat.x / 2 - 0.02, 0, seat.z), seat._replace(x=0.04), rgba=_WOOD)


def chairs(model: mujoco.MjModel) -> list[int]:
    """Returns the chairs' rows in `mocap_pos`, in the order of the doors."""
    bodies = map(model.body, range(model.nbody))
    return [int(body.mocapid[0]) for body in bodies if body.name.startswith(_CHAIR)]


def _add_legged(body: mujoco.MjsBody, pose: Pose, size: Size, rgba: tuple[float, ...]) -> None:
    board = 0.04
    add_solid(body, pose._replace(z=size.z - board), size._replace(z=board), rgba=rgba)
    for a, b in itertools.product((-1, 1), repeat=2):
        foot = pose.carrying(Pose(a * (size.x / 2 - board), b * (size.y / 2 - board)))
        add_solid(body, foot, Size(board, board, size.z - board), rgba=rgba)
