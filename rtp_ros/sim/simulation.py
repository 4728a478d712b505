"""The physics of one world. It is an arm's drivers, and a clock that runs when it is slept on."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable

import mujoco
import numpy as np

from rtp_ros.config.arm import Arm
from rtp_ros.domains.tabletop.state.scene import CYLINDER, Compartment, SceneObject
from rtp_ros.robot.description import yaw_quaternion
from rtp_ros.robot.drivers import ArmState, Status, Trajectory
from rtp_ros.robot.fingers import Fingers
from rtp_ros.sim.base import SimulatedBase
from rtp_ros.sim.controllers import TIMESTEP_S, FingerMove, TrajectoryFollower
from rtp_ros.sim.free_bodies import CRUSHED_SHARE, body_name, heap_name, origin_height
from rtp_ros.sim.model import GRIPPER, WRIST, build_model
from rtp_ros.sim.pieces import Array, geom_points
from rtp_ros.sim.world import World

_STEPS_A_TICK = 5
TICK_S = _STEPS_A_TICK * TIMESTEP_S
_EFFORT_NOISE_NM = 0.05
_FORCE_NOISE_N = 0.5
_CRUSH_N = 13.0
"""A fragile object gives way under this from each finger: between gentle and normal."""
_CRUSH_TICKS = 4


class Simulation:
    """A world in MuJoCo, which implements `Drivers` and `Clock`. It is not thread-safe."""

    def __init__(self, world: World, arm: Arm) -> None:
        self.world = world
        self.fingers = Fingers(arm)
        self.model = build_model(world, arm, self.fingers)
        self.speed_slider = 1.0
        self.after_tick: Callable[[], None] = lambda: None
        self._arm = arm
        self.data = mujoco.MjData(self.model)
        self.broken: set[str] = set()
        self.released: list[str] = []
        """The objects that the fingers have let go of, the latest last."""
        self._joints = np.array([self.model.joint(name).dofadr[0] for name in arm.joints])
        self._linkage = [self.model.joint(name).dofadr[0] for name in self.fingers.joints]
        self._finger_bodies = [self.model.body(name).id for name in arm.gripper.fingers]
        self._arm_servos = [self.model.actuator(name).id for name in arm.joints]
        self._finger_servo = self.model.actuator(GRIPPER).id
        self._rng = np.random.default_rng(world.seed)
        self._squeezed_ticks: Counter[str] = Counter()
        self._standing = [own.item for own in world.bodies.values() if own.entry.hidden.breaks]
        self._heaps: dict[str, str] = {}

        self._setpoint = np.array(arm.look_pose)
        self._follower: TrajectoryFollower | None = None
        self._finger_move = FingerMove(self.fingers.widest_m, self.fingers.widest_m)
        self.data.qpos[self._joints] = self._setpoint
        self.data.qpos[self._linkage] = self.fingers.all_positions(self.fingers.widest_m)
        self.base: SimulatedBase | None = None
        if world.home:
            self.base = SimulatedBase(world.home, self.model, self.data, world.seed)
            self.base.put(world.home.room(world.scene.here).dock_pose)
        self.sleep(0.1)

    def now(self) -> float:
        """Returns the simulated time in seconds."""
        return float(self.data.time)

    def sleep(self, seconds: float) -> None:
        """Runs the controllers and the physics for this long, in whole ticks."""
        for _ in range(round(seconds / TICK_S)):
            self._tick()
            self.after_tick()

    def state(self) -> ArmState:
        """Returns the joint states, with noise on the efforts and on the wrist's force."""
        efforts = (self.data.qfrc_actuator + self.data.qfrc_gravcomp)[self._joints]
        force = self.data.sensor(WRIST).data
        return ArmState(
            self.data.qpos[self._joints],
            self.data.qvel[self._joints],
            efforts + self._rng.normal(0, _EFFORT_NOISE_NM, len(efforts)),
            self._opening(),
            self.now(),
            force + self._rng.normal(0, _FORCE_NOISE_N, 3) if self._arm.wrench else None,
        )

    def has_other_client(self) -> bool:
        """Returns False, since nothing else moves this arm."""
        return False

    def follow(self, trajectory: Trajectory) -> TrajectoryFollower:
        """Starts a trajectory, in place of any other."""
        _preempt(self._follower)
        self._follower = TrajectoryFollower(trajectory, self._setpoint, self.speed_slider)
        return self._follower

    def halt(self) -> None:
        """Brakes the arm and aborts its goal, as a real arm's reflex does."""
        if self._follower:
            self._follower.cancel(Status.ABORTED)

    def grip(self, opening_m: float, force_n: float) -> FingerMove:
        """Starts to move the fingers, with the force held to the gripper's limits."""
        _preempt(self._finger_move)
        gripper = self._arm.gripper
        items = (body.item for body in self.world.bodies.values())
        for item in items if opening_m > self._opening() else ():
            if self.squeeze_n(item):
                self.released = [*(n for n in self.released if n != item.name), item.name]
        force_n = float(np.clip(force_n, gripper.least_n, gripper.most_n))
        self.model.actuator(GRIPPER).forcerange = (-force_n, force_n)
        self._finger_move = FingerMove(self._opening(), opening_m, gripper.grasp_window_m)
        return self._finger_move

    def stand(self, item: SceneObject, x: float, y: float) -> None:
        """Puts an object elsewhere on a table, as a passer-by might."""
        joint, (_, _, table_z) = self.data.joint(self.body_of(item)), self.world.table_at(x, y)
        height = 0.0 if item.name in self._heaps else origin_height(self.world.bodies[item.name])
        joint.qpos, joint.qvel = (x, y, table_z + height, 1, 0, 0, 0), 0
        mujoco.mj_forward(self.model, self.data)

    def body_of(self, item: SceneObject | Compartment) -> str:
        """Returns the name of the body and joint that an object now is: its own, or its heap's."""
        return self._heaps.get(item.name) or body_name(item)

    def points_of(self, item: SceneObject) -> Array:
        """Returns points that have the convex hull of an object, where it now is."""
        own = self.model.geom_bodyid == self.model.body(self.body_of(item)).id
        geoms = np.flatnonzero(own & (self.model.geom_contype > 0))
        return np.concatenate([geom_points(self.model, self.data, int(geom)) for geom in geoms])

    def squeeze_n(self, item: SceneObject) -> float:
        """The normal force of the finger that presses less on an object."""
        body, wrench = self.model.body(self.body_of(item)).id, np.zeros(6)
        forces = dict.fromkeys(self._finger_bodies, 0.0)
        pairs = self.model.geom_bodyid[self.data.contact.geom]
        for contact in np.flatnonzero((pairs == body).any(axis=1)):
            other = pairs[contact].sum() - body
            if other in forces:
                mujoco.mj_contactForce(self.model, self.data, contact, wrench)
                forces[other] += wrench[0]
        return min(forces.values())

    def _opening(self) -> float:
        return self.fingers.opening(self.data.qpos[self._linkage[0]])

    def _tick(self) -> None:
        self._finger_move.advance(TICK_S, self._opening(), self.data.ten_velocity[0])
        setpoints = self.fingers.all_positions(self._finger_move.setpoint_m)
        self.data.ctrl[self._finger_servo] = self.model.wrap_prm @ setpoints
        controls = np.tile(self.data.ctrl, (_STEPS_A_TICK, 1))
        controls[:, self._arm_servos] = self._setpoint
        if self._follower and self._follower.status == Status.RUNNING:
            controls[:, self._arm_servos] = self._follower.controls(
                _STEPS_A_TICK, self.speed_slider
            )
            self._setpoint = self._follower.setpoint
        if self.base:
            controls[:, self.base.servos] = self.base.controls(_STEPS_A_TICK)
        for targets in controls:
            self.data.ctrl[:] = targets
            mujoco.mj_step(self.model, self.data)
        for item in list(self._standing):
            self._strain(item)

    def _strain(self, item: SceneObject) -> None:
        """Breaks an object that has been squeezed too hard for several ticks.

        A brittle one collapses only when the fingers let go of it.
        """
        name, force = item.name, self.squeeze_n(item)
        self._squeezed_ticks[name] = (self._squeezed_ticks[name] + 1) * (force > _CRUSH_N)
        if self._squeezed_ticks[name] >= _CRUSH_TICKS:
            self.broken.add(name)
        if name in self.broken and (force == 0 or self.world.hidden(name).fragile):
            self._collapse(item)

    def _collapse(self, item: SceneObject) -> None:
        """Leaves a low heap where the object stood."""
        self._standing.remove(item)
        if mujoco.mj_name2id(self.model, mujoco.mjtObj.mjOBJ_BODY, heap_name(item)) >= 0:
            self._swap_for_heap(item)
            return
        height = 1 if item.shape == CYLINDER else 2
        solid, drawn = (self.model.geom(body_name(item) + part) for part in ("/0", "/drawn0"))
        self.data.joint(body_name(item)).qpos[2] -= (1 - CRUSHED_SHARE) * solid.size[height]
        solid.size[height] *= CRUSHED_SHARE
        drawn.size[height] *= CRUSHED_SHARE
        drawn.pos[2] *= CRUSHED_SHARE

    def _swap_for_heap(self, item: SceneObject) -> None:
        """Swaps a broken object with its heap. The object then floats out of sight."""
        names, lowest = (body_name(item), heap_name(item)), self.points_of(item)[:, 2].min()
        (whole, heap), turn = map(self.data.joint, names), self.data.body(names[0]).xmat
        there = (*whole.qpos[:2], lowest, *yaw_quaternion(math.atan2(turn[3], turn[0])))
        whole.qpos, heap.qpos = heap.qpos.copy(), there
        whole.qvel = heap.qvel = 0
        self.model.body_gravcomp[[self.model.body(name).id for name in names]] = 1, 0
        self._heaps[item.name] = names[1]
        mujoco.mj_forward(self.model, self.data)


def _preempt(motion: TrajectoryFollower | FingerMove | None) -> None:
    if motion and motion.status == Status.RUNNING:
        motion.status = Status.ABORTED
