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
from rtp_ros.ros import checkup
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.drivers import Description, Readings
from rtp_ros.ros.finding import Finding
from rtp_ros.ros.navigation import RosNavigation
from rtp_ros.ros.sensors import Camera, Feed, PublishedScenes
from rtp_ros.ros.tabletop.arm_check import check_arm
from rtp_ros.ros.transport import lost_images_remedy
from rtp_ros.ros.wiring import Wiring
from rtp_ros.support.errors import TaskError, UsageError

_LISTEN_S = 1.0
_FEWEST_READINGS = 0.5


def examine(config: Config, namespace: str, wait_s: float) -> Iterator[Finding]:
    with ClientNode("doctor", namespace) as client_node:
        arm = config.arm
        states: list[None] = []
        topic = arm.controller_state
        with client_node.paused() as wiring:
            description, readings = Description(wiring, arm), Readings(wiring, arm)
            from_camera = config.perception.source == "camera"
            sensor = (Camera if from_camera else PublishedScenes)(wiring, config)
            base = RosNavigation(wiring, config) if config.home else None
            kind, qos = JointTrajectoryControllerState, qos_profile_sensor_data
            wiring.subscribe(kind, topic, lambda _: states.append(None), qos)

        def all_heard() -> bool:
            missing = sensor.missing() or (base and base.missing())
            return bool(description.arm and readings.joints and states and not missing)

        wait_until(all_heard, wait_s)
        time.sleep(_LISTEN_S)
        controller = _check_action(
            wiring, "trajectory_action", arm.trajectory_action, "FollowJointTrajectory"
        )
        if not controller.remedy and wiring.publishers_of(topic) and not states:
            name = posixpath.basename(posixpath.dirname(topic))
            remedy = f"Recover any reflex, then: ros2 control switch_controllers --activate {name}"
            controller = Finding(controller.subject, f"{name} is not active", remedy)
        yield controller
        yield _check_action(wiring, "gripper.action", arm.gripper.action, arm.gripper.interface)
        yield from _check_joints(config, readings)
        standing: Config | None = config
        if base:
            finding, standing = _check_base(config, base)
            yield finding
        yield from _check_sensor(standing, sensor)
        yield from _check_arm(config, description)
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
        remedy = "Set arm.gripper.interface to that, or name another action."
        return Finding(subject, f"{full_name} is a {served[full_name]}, not a {kind}", remedy)
    family = kind.removeprefix("Parallel")
    alike = [action for action, other in served.items() if other.endswith(family)]
    remedy = f"Did you mean {' or '.join(alike)}?" if alike else _start_driver()
    return Finding(subject, f"nothing serves {full_name}", remedy)


def _check_joints(config: Config, readings: Readings) -> Iterator[Finding]:
    arm, joints = config.arm, readings.joints
    if not joints:
        yield Finding("joint states", f"nothing comes on {arm.joint_states}", _start_driver())
    elif absent := [name for name in (*arm.joints, arm.gripper.joint) if name not in joints]:
        remedy = "Mend arm.joints or arm.gripper.joint, or set arm.gripper.joint_states."
        text = f"{', '.join(absent)} not among {', '.join(sorted(joints))}"
        yield Finding("joint states", text, remedy)
    elif time.monotonic() - min(joints[name][0] for name in arm.joints) > config.safety.stale_s:
        yield Finding("joint states", "they have stopped coming", _start_driver())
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
    """With the config of the workcell that the arm stands at, if it stands at one."""
    assert config.home
    if missing := base.missing():
        text = f"waited in vain for {', '.join(missing)}"
        return Finding("base", text, "Start Nav2, localise it, and check the home section."), None
    try:
        pose = base.pose()
    except TaskError as error:
        return Finding("base", str(error), _start_driver()), None
    room = config.home.room_at(pose)
    if room is None or not config.home.is_near(pose, room.dock_pose):
        text = f"it stands at x {pose.x:.2f}, y {pose.y:.2f}, which is no room's dock"
        return Finding("base", text, "Drive it to one, so that the camera can be checked."), None
    cell = config.workcell_at(room.name, config.home.base_pose(pose))
    finding = Finding("base", f"it stands at the {room.table}")
    return finding, config.model_copy(update={"workcell": cell})


def _check_sensor(config: Config | None, sensor: Camera | PublishedScenes) -> Iterator[Finding]:
    subject = "images" if isinstance(sensor, Camera) else "scene"
    if missing := sensor.missing():
        remedy = "Publish it on TF, or set workcell.camera_position and camera_orientation."
        if silent := [feed for feed in sensor.feeds if feed.latest is None]:
            remedy = _also_loss(
                "Start the camera with aligned depth, and check its topics.", silent
            )
        yield Finding(subject, f"waited in vain for {', '.join(missing)}", remedy)
        return
    try:
        sensor.capture()
        if isinstance(sensor, PublishedScenes):
            yield Finding(subject, f"{len(sensor.capture()[0])} objects are published")
            return
        frame, _ = sensor.capture()
    except TaskError as error:
        yield Finding(
            subject, str(error), _also_loss("Mend or restart its publisher.", sensor.feeds)
        )
        return
    (height, width), share = frame.depth_m.shape, float((frame.depth_m > 0).mean())
    remedy = (
        "Move the camera into its range, and out of the sun." if share < _FEWEST_READINGS else ""
    )
    yield Finding(subject, f"{width}x{height}, with depth for {share:.0%} of the pixels", remedy)
    yield from checkup.check_camera_pose(frame, config) if config else ()


def _also_loss(remedy: str, feeds: list[Feed]) -> str:
    lossy = any(feed.may_lose_images for feed in feeds)
    return f"{remedy} {lost_images_remedy()}" if lossy else remedy


def _check_arm(config: Config, description: Description) -> Iterator[Finding]:
    if description.arm is None:
        text = f"nothing comes on {config.arm.urdf_topic}"
        yield Finding("URDF", text, "Start robot_state_publisher, or name a file in arm.urdf.")
        return
    described = config.model_copy(update={"arm": description.arm})
    try:
        check_arm(described)
    except UsageError as error:
        yield Finding("URDF", str(error), "Mend the arm's profile.")
        return
    yield Finding("URDF", "it fits the profile")
    yield from checkup.check_reach(described)


def _start_driver() -> str:
    return "Start the driver, and check that ROS_DOMAIN_ID and the discovery range are the same."
