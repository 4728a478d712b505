"""Examines a cell's drivers. It only listens, and sends no goal."""

from __future__ import annotations

import math
import posixpath
import time
from collections.abc import Iterator

from control_msgs.msg import JointTrajectoryControllerState
from rclpy.action import get_action_names_and_types
from rclpy.qos import qos_profile_sensor_data

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.scene import Solid
from rtp_ros.ros import checkup
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.drivers import Description, Readings
from rtp_ros.ros.finding import Finding
from rtp_ros.ros.joint_faults import RIVAL_S
from rtp_ros.ros.moveit.connect import moveit_link
from rtp_ros.ros.navigation import RosNavigation
from rtp_ros.ros.sensors import sensors_for
from rtp_ros.ros.tabletop.arm_check import check_arm
from rtp_ros.ros.tabletop.sensor_check import check_sensors
from rtp_ros.ros.wiring import Wiring
from rtp_ros.support.errors import TaskError, UsageError

_LISTEN_S = 1.0
_AT_LOOK_POSE_RAD = 0.05


def examine(config: Config, namespace: str, wait_s: float) -> Iterator[Finding]:
    """Yields findings on the drivers, sensors, base, MoveIt, reach, grips and model."""
    with ClientNode("doctor", namespace) as client_node:
        arm = config.arm
        states: list[None] = []
        topic = arm.controller_state
        with client_node.paused() as wiring:
            description, readings = Description(wiring, arm), Readings(wiring, arm)
            sensors = sensors_for(wiring, config)
            sensors[0].frames.follow_moving_frames()  # a second parent may be on either topic
            base = RosNavigation(wiring, config) if config.home else None
            moveit = moveit_link(wiring, config)
            kind, qos = JointTrajectoryControllerState, qos_profile_sensor_data
            wiring.subscribe(kind, topic, lambda _: states.append(None), qos)

        def all_heard() -> bool:
            missing = any(sensor.missing() for sensor in sensors) or (base and base.missing())
            return bool(description.arm and readings.joints and states and not missing)

        wait_until(all_heard, wait_s)
        is_shared = any(len(wiring.publishers_of(one)) > 1 for one in readings.topics)
        time.sleep(RIVAL_S if is_shared else _LISTEN_S)
        controller = _check_action(
            wiring, "trajectory_action", arm.trajectory_action, "FollowJointTrajectory"
        )
        if not controller.remedy and wiring.publishers_of(topic) and not states:
            name = posixpath.basename(posixpath.dirname(topic))
            remedy = f"Recover any reflex, then: ros2 control switch_controllers --activate {name}"
            controller = Finding(controller.subject, f"{name} is not active", remedy)
        yield controller
        yield _check_action(wiring, "gripper.action", arm.gripper.action, arm.gripper.interface)
        yield from _check_joints(config, readings, wiring)
        standing: Config | None = config
        if base:
            finding, standing = _check_base(config, base)
            yield finding
        if config.workcell.camera_link and (astray := _check_looking(config, readings)):
            standing = None
            yield astray
        yield from check_sensors(config, sensors, standing)
        findings, obstacles = moveit.examine() if moveit else ([], [])
        yield from findings
        yield from _check_arm(config, description, obstacles)
    yield checkup.check_grips(config)
    yield checkup.check_model(config)


def _check_action(wiring: Wiring, key: str, name: str, kind: str) -> Finding:
    subject, full_name = f"arm.{key}", wiring.node.resolve_topic_name(name)
    served = {
        action: kinds[0].rsplit("/", 1)[-1]
        for action, kinds in get_action_names_and_types(wiring.node)
        if wiring.publishers_of(f"{action}/_action/status")
    }
    if served.get(full_name) == kind:
        return Finding(subject, f"{full_name} is served")
    if full_name in served:
        would_do = all(one.endswith("GripperCommand") for one in (kind, served[full_name]))
        remedy = "Set arm.gripper.interface to that, or name" if would_do else "Name"
        remedy += " another action."
        return Finding(subject, f"{full_name} is a {served[full_name]}, not a {kind}", remedy)
    family = kind.removeprefix("Parallel")
    alike = [action for action, other in served.items() if other.endswith(family)]
    remedy = f"Did you mean {' or '.join(alike)}?" if alike else _start_driver()
    return Finding(subject, f"nothing serves {full_name}", remedy)


def _check_joints(config: Config, readings: Readings, wiring: Wiring) -> Iterator[Finding]:
    arm, joints, since_s = config.arm, readings.joints, time.monotonic() - config.safety.stale_s
    names = (*arm.joints, arm.gripper.joint)
    stale = [name for name in names if name not in joints or joints[name][0] < since_s]
    causes = [readings.faults.rival(), *map(readings.faults.why_ignored, stale)]
    if cause := next(filter(None, causes), None):
        yield cause
    elif not joints:
        others = [
            topic
            for topic, kinds in wiring.node.get_topic_names_and_types()
            if "sensor_msgs/msg/JointState" in kinds and wiring.publishers_of(topic)
        ]
        is_misnamed = others and not wiring.publishers_of(arm.joint_states)
        remedy = f"Did you mean {' or '.join(others)}?" if is_misnamed else _start_driver()
        yield Finding("joint states", f"nothing comes on {arm.joint_states}", remedy)
    elif absent := [name for name in names if name not in joints]:
        remedy = "Mend arm.joints or arm.gripper.joint, or set arm.gripper.joint_states."
        text = f"{', '.join(absent)} not among {', '.join(sorted(joints))}"
        yield Finding("joint states", text, remedy)
    elif stale:
        text = f"those of {', '.join(stale)} have stopped coming"
        yield Finding("joint states", text, "Restart their driver, or raise safety.stale_s.")
    else:
        yield Finding("joint states", f"all {len(arm.joints)} joints and the gripper's are there")
        efforts = [joints[name][3] for name in arm.joints]
        if arm.wrench and readings.force is None:
            yield Finding("contact", f"nothing comes on {arm.wrench}", "Mend arm.wrench.")
        elif not arm.wrench and not (any(efforts) and all(map(math.isfinite, efforts))):
            remedy = "Name a wrist sensor's topic in arm.wrench."
            yield Finding("contact", "the joint states carry no efforts", remedy)
        else:
            yield Finding("contact", f"it is felt through {arm.wrench or 'the joint torques'}")


def _check_base(config: Config, base: RosNavigation) -> tuple[Finding, Config | None]:
    """Returns the finding on the base, and the config of the workcell at its dock, if any."""
    assert config.home
    if missing := base.missing():
        text = f"waited in vain for {', '.join(missing)}"
        return Finding("base", text, "Start Nav2, localise it, and check the home section."), None
    try:
        pose = base.pose()
    except TaskError as error:
        return Finding("base", str(error), "Mend the node that publishes that transform."), None
    room = config.home.room_at(pose)
    if room is None or not config.home.is_near(pose, room.dock_pose):
        text = f"it stands at x {pose.x:.2f}, y {pose.y:.2f}, which is no room's dock"
        return Finding("base", text, "Drive it to one, so that the camera can be checked."), None
    cell = config.workcell_at(room.name, config.home.base_pose(pose))
    finding = Finding("base", f"it stands at the {room.table}")
    return finding, config.model_copy(update={"workcell": cell})


def _check_looking(config: Config, readings: Readings) -> Finding | None:
    """Returns a fault if the arm is not at the look pose, where its camera is to be checked."""
    arm, joints = config.arm, readings.joints
    for name, wanted in zip(arm.joints, arm.look_pose, strict=True):
        off = math.remainder(joints[name][1] - wanted, math.tau) if name in joints else 0.0
        if abs(off) > _AT_LOOK_POSE_RAD:
            now = ", ".join(f"{joints[one][1]:.3f}" for one in arm.joints if one in joints)
            text = "the camera is on the arm, which is not at its look pose"
            remedy = f"Guide it there. To look from where it is, set arm.look_pose to [{now}]."
            return Finding("camera pose", text, remedy)
    return None


def _check_arm(
    config: Config, description: Description, obstacles: list[Solid]
) -> Iterator[Finding]:
    if description.arm is None:
        text = f"nothing comes on {config.arm.urdf_topic}"
        yield Finding("URDF", text, "Start robot_state_publisher, or name a file in arm.urdf.")
        return
    described = config.model_copy(update={"arm": description.arm})
    try:
        check_arm(described)
    except UsageError as error:
        yield Finding("URDF", str(error), "Mend that in the arm's profile, or in the URDF.")
        return
    yield Finding("URDF", "it fits the profile")
    yield from checkup.check_reach(described, obstacles)


def _start_driver() -> str:
    return "Start the driver, and check that ROS_DOMAIN_ID and the discovery range are the same."
