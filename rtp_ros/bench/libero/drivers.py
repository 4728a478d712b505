"""LIBERO's Panda as an arm's drivers, and the profile that describes it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np

from rtp_ros.bench.libero.client import Libero
from rtp_ros.config.arm import Arm
from rtp_ros.robot.description import load_spec, portable_urdf
from rtp_ros.robot.drivers import ArmState, Array, Status, Trajectory
from rtp_ros.sim.controllers import TIMESTEP_S, FingerMove, TrajectoryFollower
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import cache_folder

_STEPS_A_TICK = 5
_TICK_S = _STEPS_A_TICK * TIMESTEP_S
_SHORTER_M = 0.0065
"""How much nearer to the wrist robosuite mounts the fingers than Franka does."""
_GRIP_N = 20.0
"""The limit of its fingers' servos. LIBERO's actions cannot choose a force."""
_FASTEST_RAD_S = (0.75, 1.5, 0.75, 1.5, 0.9, 0.9, 0.7)
"""robosuite gives the fingers the inertia of metre-sized boxes, and MuJoCo their air drag. The
wrist's motors cannot turn the hand faster than about 1.3 rad/s against it."""
_OPEN_M = 0.08
_STICKING_M = 0.0015
"""Friction stops its fingers up to 2 mm short of their goal."""
_DROP_M = 0.12
"""Nothing in LIBERO breaks, and its basket is deeper than the fingers are long."""


def libero_panda(panda: Arm) -> dict[str, Any]:
    """Returns the changes that make the profile of Franka's Panda fit LIBERO's."""
    robot = ElementTree.fromstring(portable_urdf(panda))
    for link in (*panda.gripper.fingers, panda.tool_frame):
        for origin in robot.findall(f"joint/child[@link='{link}']/../origin"):
            x, y, z = map(float, origin.attrib["xyz"].split())
            origin.set("xyz", f"{x} {y} {z - _SHORTER_M:.4f}")
    for joint, fastest in zip(panda.joints, _FASTEST_RAD_S, strict=True):
        for limit in robot.findall(f"joint[@name='{joint}']/limit"):
            limit.set("velocity", str(fastest))
    text = ElementTree.tostring(robot)
    urdf = cache_folder() / "descriptions" / f"libero-{hashlib.sha256(text).hexdigest()[:12]}.urdf"
    write_whole(urdf, text)
    forces = dict.fromkeys(("least_n", "gentle_n", "normal_n", "firm_n", "most_n"), _GRIP_N)
    gripper = forces | {"grasp_window_m": 0.0}
    return {"urdf": str(urdf), "wrench": "", "gripper": gripper, "max_drop_m": _DROP_M}


class LiberoDrivers:
    """Implements `Drivers` for LIBERO's Panda, with a clock whose `sleep` runs the physics."""

    def __init__(self, libero: Libero, arm: Arm) -> None:
        self._libero = libero
        self.after_tick: Callable[[], None] = lambda: None
        self._model = load_spec(arm, visuals=False).compile()
        self._data = mujoco.MjData(self._model)
        self._dofs = [self._model.joint(name).dofadr[0] for name in arm.joints]
        self._joints = libero.call("step", np.empty((0, len(arm.joints))), _OPEN_M)
        self._setpoint = self._joints["positions"]
        self._follower: TrajectoryFollower | None = None
        self._finger_move = FingerMove(_OPEN_M, _OPEN_M)

    def now(self) -> float:
        """Returns the simulated time since the episode began."""
        return float(self._joints["time_s"])

    def sleep(self, seconds: float) -> None:
        """Runs the controllers and the physics."""
        for _ in range(round(seconds / _TICK_S)):
            self._finger_move.advance(_TICK_S, self._opening(), self._joints["opening_m_s"])
            targets = np.tile(self._setpoint, (_STEPS_A_TICK, 1))
            if self._follower and self._follower.status == Status.RUNNING:
                targets = self._follower.controls(_STEPS_A_TICK, 1.0)
                self._setpoint = self._follower.setpoint
            self._joints = self._libero.call("step", targets, self._finger_move.setpoint_m)
            self.after_tick()

    def state(self) -> ArmState:
        """Returns the joint states.

        robosuite's links do not weigh what the URDF's do. So the efforts are those that the URDF's
        arm would need under the same external torques, which a real Panda reports too.
        """
        positions, velocities = self._joints["positions"], self._joints["velocities"]
        efforts = self._gravity(positions) - self._joints["external_torques"]
        return ArmState(positions, velocities, efforts, self._opening(), self.now())

    def has_other_client(self) -> bool:
        """Returns False, since nothing else can move this arm."""
        return False

    def follow(self, trajectory: Trajectory) -> TrajectoryFollower:
        """Starts a trajectory, in place of any other."""
        _preempt(self._follower)
        self._follower = TrajectoryFollower(trajectory, self._setpoint, 1.0)
        return self._follower

    def grip(self, opening_m: float, force_n: float) -> FingerMove:
        """Starts to move the fingers. They have only one force."""
        _preempt(self._finger_move)
        widens = opening_m > self._opening()
        self._finger_move = FingerMove(self._opening(), opening_m + widens * _STICKING_M)
        return self._finger_move

    def _opening(self) -> float:
        return float(self._joints["opening_m"])

    def _gravity(self, positions: Array) -> Array:
        self._data.qpos[self._dofs] = positions
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
            stage(self._model, self._data)
        torques = np.zeros(self._model.nv)
        mujoco.mj_rne(self._model, self._data, 0, torques)
        return torques[self._dofs]


def _preempt(motion: TrajectoryFollower | FingerMove | None) -> None:
    if motion and motion.status == Status.RUNNING:
        motion.status = Status.ABORTED
