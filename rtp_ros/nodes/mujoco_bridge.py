"""Stands in for a robot's drivers, under `sim/`: its controllers, joint states and camera."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory, GripperCommand
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.action import CancelResponse, GoalResponse
from rclpy.duration import Duration
from rclpy.task import Future
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from rtp_ros.core.conditions import unmet
from rtp_ros.core.errors import UsageError
from rtp_ros.nodes.base import StackNode, latched
from rtp_ros.nodes.images import messages_from
from rtp_ros.perception.frame import Frame
from rtp_ros.robot.drivers import ArmState, Motion, Status, Trajectory
from rtp_ros.sim.handover import PREFIX, driver_names
from rtp_ros.sim.real_time import RealTime
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.truth import final_places, true_scene
from rtp_ros.sim.world import DEFAULT_WORLD, load_world
from rtp_ros.srv import GroundTruth

_CAMERA_FRAME = "sim_camera_optical_frame"
_ARRIVED_M = 0.002


class MujocoBridgeNode(StackNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._world_file = self.parameter("world", "", "A world file; empty for the demo's.")
        self._moving: dict[bytes, tuple[Motion, Future]] = {}
        self._moving_lock = threading.Lock()

    def load(self) -> None:
        if strays := [name for name in driver_names(self.config) if not name.startswith(PREFIX)]:
            raise UsageError(f"a simulation's drivers must be under {PREFIX}, unlike {strays[0]}")
        world = load_world(Path(self._world_file or DEFAULT_WORLD), self.config.planning.seed)
        self._simulation = Simulation(world, self.config.arm)

    def offer(self) -> None:
        arm, camera = self.config.arm, self.config.camera
        self._joint_states = self.publisher(JointState, arm.joint_states, 5)
        topics = ((Image, camera.colour), (Image, camera.depth), (CameraInfo, camera.info))
        self._camera = [self.publisher(kind, topic, 2) for kind, topic in topics]
        self.publisher(TFMessage, "/tf_static", latched()).publish(self._camera_pose())
        self._running = RealTime(self._simulation, self._on_tick, self._on_frame)
        self.resources.callback(self._running.close)

        for kind, name, execute, is_valid in (
            (FollowJointTrajectory, arm.trajectory_action, self._follow, self._can_follow),
            (GripperCommand, arm.gripper.action, self._grip, _can_grip),
        ):
            self.action_server(kind, name, execute, self._admitting(is_valid), self._cancel)
        self.serve(GroundTruth, f"{PREFIX}ground_truth", self._ground_truth)

    def _admitting(self, is_valid: Any) -> Any:
        return lambda goal: (
            GoalResponse.ACCEPT if self.active and is_valid(goal) else GoalResponse.REJECT
        )

    def _can_follow(self, goal: FollowJointTrajectory.Goal) -> bool:
        """Rejects what joint_trajectory_controller rejects."""
        names, points = goal.trajectory.joint_names, goal.trajectory.points
        if not points or sorted(names) != sorted(self.config.arm.joints):
            return False
        if any(
            len(p.positions) != len(names) or len(p.velocities) not in (0, len(names))
            for p in points
        ):
            return False
        path = self._trajectory(goal)
        return bool(
            len(path.times)
            and np.isfinite([path.positions, path.velocities]).all()
            and (np.diff(path.times, prepend=0) > 0).all()
            and np.abs(path.velocities[-1]).max() < 1e-3
        )

    def _trajectory(self, goal: FollowJointTrajectory.Goal) -> Trajectory:
        order = [goal.trajectory.joint_names.index(name) for name in self.config.arm.joints]
        points = goal.trajectory.points
        times = np.array([1e-9 * Duration.from_msg(p.time_from_start).nanoseconds for p in points])
        positions = np.array([point.positions for point in points])[:, order]
        velocities = np.array([point.velocities or [0.0] * len(order) for point in points])[
            :, order
        ]
        first = int(times[0] == 0)  # the start is wherever the arm is
        return Trajectory(times[first:], positions[first:], velocities[first:])

    async def _follow(self, handle: Any) -> FollowJointTrajectory.Result:
        with self._running.lock:
            motion = self._simulation.follow(self._trajectory(handle.request))
        result = FollowJointTrajectory.Result()
        if await self._outcome(handle, motion) == Status.ABORTED:
            result.error_code, result.error_string = result.INVALID_GOAL, "preempted by a new goal"
        return result

    async def _grip(self, handle: Any) -> GripperCommand.Result:
        """As on a Franka Hand, the goal is half the opening, and the result all of it."""
        command = handle.request.command
        force_n = command.max_effort or self.config.arm.gripper.normal_n
        with self._running.lock:
            motion = self._simulation.grip(2 * command.position, force_n)
        await self._outcome(handle, motion)
        with self._running.lock:
            opening_m = self._simulation.state().opening_m
        arrived = abs(opening_m - 2 * command.position) < _ARRIVED_M
        return GripperCommand.Result(position=opening_m, reached_goal=arrived, stalled=not arrived)

    async def _outcome(self, handle: Any, motion: Motion) -> Status:
        ended = Future(executor=self.executor)
        with self._moving_lock:
            self._moving[bytes(handle.goal_id.uuid)] = motion, ended
        if handle.is_cancel_requested:
            self._cancel(handle)
        await ended
        ends = {Status.SUCCEEDED: handle.succeed, Status.CANCELLED: handle.canceled}
        ends.get(motion.status, handle.abort)()
        return motion.status

    def _cancel(self, handle: Any) -> CancelResponse:
        with self._moving_lock, self._running.lock:
            if moving := self._moving.get(bytes(handle.goal_id.uuid)):
                moving[0].cancel()
        return CancelResponse.ACCEPT

    def _on_tick(self, state: ArmState) -> None:
        arm = self.config.arm
        self._joint_states.publish(
            JointState(
                header=Header(stamp=self.get_clock().now().to_msg()),
                name=[*arm.joints, *arm.gripper.joints],
                position=[*state.positions, state.opening_m / 2, state.opening_m / 2],
                velocity=[*state.velocities, 0.0, 0.0],
                effort=[*state.efforts, 0.0, 0.0],
            )
        )
        with self._moving_lock:
            for goal_id, (motion, ended) in list(self._moving.items()):
                if motion.status != Status.RUNNING:
                    del self._moving[goal_id]
                    self.finish(ended)

    def _on_frame(self, frame: Frame, exposed_ns: int) -> None:
        header = Header(stamp=Time(nanoseconds=exposed_ns).to_msg(), frame_id=_CAMERA_FRAME)
        for publisher, message in zip(self._camera, messages_from(frame, header), strict=True):
            publisher.publish(message)

    def _camera_pose(self) -> TFMessage:
        cell = self._simulation.world.workcell
        pose = Transform(
            translation=Vector3(**dict(zip("xyz", cell.camera_position, strict=True))),
            rotation=Quaternion(**dict(zip("xyzw", cell.camera_orientation, strict=True))),
        )
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self.config.arm.base_frame)
        mount = TransformStamped(header=header, child_frame_id=_CAMERA_FRAME, transform=pose)
        return TFMessage(transforms=[mount])

    def _ground_truth(self, _: GroundTruth.Request) -> GroundTruth.Response:
        with self._running.lock:
            scene = true_scene(self._simulation)
        final, success = final_places(scene), not unmet(self._simulation.world.goal, scene)
        return GroundTruth.Response(names=list(final), places=list(final.values()), success=success)


def _can_grip(goal: GripperCommand.Goal) -> bool:
    return all(0 <= value < np.inf for value in (goal.command.position, goal.command.max_effort))
