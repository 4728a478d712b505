"""An arm's drivers, reached as any ROS driver is: two actions and the joint states."""

from __future__ import annotations

import math
import time
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectoryPoint

from rtp_ros.core.errors import ErrorCode, TaskError
from rtp_ros.nodes.base import StackNode
from rtp_ros.nodes.calls import SentGoal
from rtp_ros.robot.drivers import ArmState, Trajectory

_STALE_S = 2.0


class RosDrivers:
    def __init__(self, node: StackNode) -> None:
        self._node, self._arm = node, node.config.arm
        self._names = (*self._arm.joints, *self._arm.gripper.joints)
        self._joints: dict[str, tuple[float, ...]] = {}
        self._arm_client = ActionClient(node, FollowJointTrajectory, self._arm.trajectory_action)
        self._gripper_client = ActionClient(node, GripperCommand, self._arm.gripper.action)
        node.resources.callback(self._arm_client.destroy)
        node.resources.callback(self._gripper_client.destroy)
        node.subscribe(JointState, self._arm.joint_states, self._on_state, qos_profile_sensor_data)

    def missing(self) -> list[str]:
        present = {
            self._arm.trajectory_action: self._arm_client.server_is_ready(),
            self._arm.gripper.action: self._gripper_client.server_is_ready(),
            self._arm.joint_states: all(name in self._joints for name in self._names),
        }
        return [name for name, there in present.items() if not there]

    def state(self) -> ArmState:
        joints, oldest = self._joints, time.monotonic() - _STALE_S
        for name in self._names:
            if name not in joints or joints[name][0] < oldest:
                message = f"{self._arm.joint_states} has had nothing on {name} for {_STALE_S:.0f} s"
                raise TaskError(ErrorCode.HARDWARE_FAULT, message)
        _, positions, velocities, efforts = np.array([joints[name] for name in self._arm.joints]).T
        opening_m = sum(joints[name][1] for name in self._arm.gripper.joints)
        return ArmState(positions, velocities, efforts, opening_m)

    def follow(self, trajectory: Trajectory) -> SentGoal:
        goal = FollowJointTrajectory.Goal()
        goal.trajectory.joint_names = list(self._arm.joints)
        goal.trajectory.points = [
            JointTrajectoryPoint(
                positions=positions.tolist(),
                velocities=velocities.tolist(),
                time_from_start=Duration(seconds=float(seconds)).to_msg(),
            )
            for seconds, positions, velocities in zip(
                trajectory.times, trajectory.positions, trajectory.velocities, strict=True
            )
        ]
        return self._send(self._arm_client, goal)

    def grip(self, opening_m: float, force_n: float) -> SentGoal:
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort = float(opening_m) / 2, float(force_n)
        return self._send(self._gripper_client, goal)

    def _send(self, client: ActionClient, goal: Any) -> SentGoal:
        if missing := self.missing():
            raise TaskError(ErrorCode.HARDWARE_FAULT, f"nothing serves {missing[0]}")
        return SentGoal(self._node, client, goal)

    def _on_state(self, message: JointState) -> None:
        """Joints come in any order, may be split over messages, and may lack velocity or effort."""
        now, columns = time.monotonic(), (message.position, message.velocity, message.effort)
        self._joints = self._joints | {
            name: (now, *(column[at] if at < len(column) else math.nan for column in columns))
            for at, name in enumerate(message.name)
        }
