"""An arm's drivers, reached as any ROS driver is: two actions and the joint states."""

from __future__ import annotations

import contextlib
import functools
import math
import time
import uuid
from collections.abc import Mapping
from typing import Any

import control_msgs.action
import numpy as np
from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import WrenchStamped
from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectoryPoint

from rtp_ros.config.arm import Arm
from rtp_ros.config.schema import Config
from rtp_ros.robot.drivers import ArmState, Trajectory
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.supervisor import fault
from rtp_ros.ros.calls import SentGoal, SharedAction
from rtp_ros.ros.convert import stamp_s
from rtp_ros.ros.joint_faults import JointFaults
from rtp_ros.ros.wiring import Wiring, latched
from rtp_ros.support.errors import TaskError
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import cache_folder


class Description:
    """The arm's profile with its URDF in a file, as soon as there is one."""

    def __init__(self, wiring: Wiring, arm: Arm) -> None:
        self.arm = None if arm.urdf_topic else arm
        if arm.urdf_topic:
            self._file = cache_folder() / "descriptions" / f"{uuid.uuid4().hex}.urdf"
            self._with_file = arm.model_copy(update={"urdf": str(self._file)})
            wiring.callback(self._file.unlink, missing_ok=True)
            wiring.subscribe(String, arm.urdf_topic, self._receive, latched())

    def _receive(self, message: String) -> None:
        if self.arm is None:
            write_whole(self._file, message.data.encode())
            self.arm = self._with_file


class Readings:
    """The newest of each joint, and of the wrist's sensor, with the time at which it came.

    Each joint is read from the most direct topic that has ever carried it. A merged copy makes up
    zeros for joints that it has not heard, and goes on restamping those whose driver has died.
    """

    def __init__(self, wiring: Wiring, arm: Arm) -> None:
        self.joints: dict[str, tuple[float, ...]] = {}
        self.force: tuple[float, ...] | None = None
        self._stamps: dict[tuple[str, str], float] = {}
        self._ranks: dict[str, int] = {}
        self.faults = JointFaults(wiring, arm)
        self._finger = arm.gripper.joint
        own = arm.gripper.joint_states
        # From the least trusted to the most: for the arm's joints, and for the gripper's.
        self._for_arm = [own, arm.joint_states, *arm.source_topics]
        self._for_finger = [arm.joint_states, *arm.source_topics, own]
        self.topics = set(self._for_arm) - {""}
        for topic in self.topics:
            hear = functools.partial(self._on_state, topic)
            wiring.subscribe(JointState, topic, hear, qos_profile_sensor_data)
        if arm.wrench:
            wiring.subscribe(WrenchStamped, arm.wrench, self._on_wrench, qos_profile_sensor_data)

    def _on_state(self, topic: str, message: JointState, info: Mapping[str, Any]) -> None:
        """Stores the readings in a `JointState`.

        Joints come in any order, may be split over messages, and may lack velocity or effort.
        """
        stamp, sender = stamp_s(message.header), (topic, next(iter(message.name), ""))
        is_repeated = stamp and stamp == self._stamps.get(sender)
        self._stamps[sender], now = stamp, time.monotonic()
        sequence = info.get("publication_sequence_number")
        columns, news = (message.position, message.velocity, message.effort), {}
        for at, (name, position) in enumerate(zip(message.name, message.position, strict=False)):
            rank = (self._for_finger if name == self._finger else self._for_arm).index(topic)
            if rank < self._ranks.get(name, 0):
                continue
            if is_repeated:
                self.faults.note_repeated_stamp(topic, name, stamp)
            elif not math.isfinite(position):
                self.faults.note_no_number(topic, name)
            else:
                self._ranks[name] = rank
                self.faults.note_reading(topic, name, position, sequence)
                news[name] = (now, *(c[at] if at < len(c) else math.nan for c in columns))
        self.joints = self.joints | news

    def _on_wrench(self, message: WrenchStamped) -> None:
        force = message.wrench.force
        if math.isfinite(force.x + force.y + force.z):
            self.force = time.monotonic(), force.x, force.y, force.z


class RosDrivers:
    """Implements `Drivers` with `FollowJointTrajectory`, a gripper action and the joint states."""

    def __init__(self, wiring: Wiring, config: Config, readings: Readings) -> None:
        arm = self._arm = config.arm
        self._node, self._readings, self._stale_s = wiring.node, readings, config.safety.stale_s
        self._fingers = Fingers(arm)
        self._gripper_action = getattr(control_msgs.action, arm.gripper.interface)
        self._arm_action = SharedAction(wiring, FollowJointTrajectory, arm.trajectory_action)
        self._gripper_client = wiring.action_client(self._gripper_action, arm.gripper.action)

    def missing(self) -> list[str]:
        """Returns the actions, joints and topics that have not appeared yet."""
        arm, joints = self._arm, self._readings.joints
        present = {
            arm.trajectory_action: self._arm_action.is_served(),
            arm.gripper.action: self._gripper_client.server_is_ready(),
            **{f"{name} in the joint states": name in joints for name in self._names()},
            arm.wrench: not arm.wrench or self._readings.force is not None,
        }
        return [name for name, there in present.items() if not there]

    def state(self) -> ArmState:
        """Returns the latest state, or raises a `HARDWARE_FAULT` if it is stale or unusable."""
        # If this process was the one held up, newer readings are still queued, so it tries again
        # for a moment.
        for _ in range(20):
            with contextlib.suppress(TaskError):
                return self._fresh_state()
            time.sleep(0.005)
        self._arm_action.forget_others()
        return self._fresh_state()

    def has_other_client(self) -> bool:
        """Returns whether the arm's controller has an unfinished goal that is not ours."""
        return self._arm_action.has_other_client()

    def follow(self, trajectory: Trajectory) -> SentGoal:
        """Sends a trajectory to the arm's action, without waiting for it to end."""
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
        self._check_served()
        return self._arm_action.send(goal)

    def grip(self, opening_m: float, force_n: float) -> SentGoal:
        """Sends an opening and a force to the gripper's action, without waiting."""
        goal, position = self._gripper_action.Goal(), self._fingers.position(opening_m)
        effort = float(self._arm.gripper.effort(force_n))
        if isinstance(goal.command, JointState):
            joint = self._arm.gripper.joint
            goal.command = JointState(name=[joint], position=[position], effort=[effort])
        else:
            goal.command.position, goal.command.max_effort = position, effort
        self._check_served()
        return SentGoal(self._node, self._gripper_client, goal)

    def _fresh_state(self) -> ArmState:
        arm, joints, force = self._arm, self._readings.joints, self._readings.force
        if rival := self._readings.faults.rival(only_disagreeing=True):
            raise fault(f"{rival.text}. {rival.remedy}")
        heard = {name: joints.get(name) for name in self._names()}
        heard |= {arm.wrench: force} if arm.wrench else {}
        for name, reading in heard.items():
            if reading is None or reading[0] < time.monotonic() - self._stale_s:
                if ignored := self._readings.faults.why_ignored(name):
                    raise fault(f"{ignored.text}. {ignored.remedy}")
                what = name if name == arm.wrench else f"the joint {name}"
                raise fault(f"nothing new has been heard of {what} for {self._stale_s:g} s")
        times, positions, velocities, efforts = np.array([joints[name] for name in arm.joints]).T
        opening_m = self._fingers.opening(joints[arm.gripper.joint][1])
        felt = np.array(force[1:]) if force else None
        return ArmState(positions, velocities, efforts, opening_m, float(times.min()), felt)

    def _names(self) -> tuple[str, ...]:
        return (*self._arm.joints, self._arm.gripper.joint)

    def _check_served(self) -> None:
        if missing := self.missing():
            raise fault(f"nothing serves {missing[0]}")
