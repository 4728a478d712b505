"""What the bridge publishes: joint states, a wrist's sensor and the camera."""

from __future__ import annotations

import math
import random
from collections.abc import Callable

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3, WrenchStamped
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from rtp_ros.config.schema import Config
from rtp_ros.perception.frame import Frame
from rtp_ros.robot.drivers import ArmState
from rtp_ros.ros.images import messages_from
from rtp_ros.ros.stack import link_prefix
from rtp_ros.ros.wiring import Wiring, latched
from rtp_ros.sim.fault_injection import FaultInjection
from rtp_ros.sim.handover import PREFIX
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.wrist_camera import calibration

_NM_AN_AMPERE = 12.0
_DEPTH_LEAD_NS = 17_000_000


class BridgeSensors:
    """Publishes the simulation's readings as drivers would, with any injected faults."""

    def __init__(
        self,
        wiring: Wiring,
        config: Config,
        simulation: Simulation,
        faults: Callable[[], FaultInjection],
    ) -> None:
        self._node, self._arm, self._faults = wiring.node, config.arm, faults
        self._fingers, arm, camera = simulation.fingers, config.arm, config.camera
        self._camera_frame = f"{wiring.node.get_namespace()}/{PREFIX}camera_optical".strip("/")
        self._joint_states = wiring.publisher(JointState, arm.joint_states, 10)
        own_topic = arm.gripper.joint_states
        self._finger_states = wiring.publisher(JointState, own_topic, 5) if own_topic else None
        self._wrench = wiring.publisher(WrenchStamped, arm.wrench, 5) if arm.wrench else None
        qos = qos_profile_sensor_data if faults().best_effort_images else 2
        topics = ((Image, camera.colour), (Image, camera.depth), (CameraInfo, camera.info))
        self._camera = [wiring.publisher(kind, topic, qos) for kind, topic in topics]
        self._frame: Frame | None = None
        wiring.publisher(TFMessage, "/tf_static", latched()).publish(self._camera_pose(simulation))

    def on_tick(self, state: ArmState) -> None:
        """Publishes the joint states and the wrist's force."""
        faults, fingers = self._faults(), self._fingers
        # An arm with a wrist sensor is taken to report motor currents, as a UR does.
        efforts = state.efforts / (_NM_AN_AMPERE if self._wrench else 1.0)
        arm = list(zip(self._arm.joints, state.positions, state.velocities, efforts, strict=True))
        positions = fingers.all_positions(state.opening_m)
        hand = [(name, at, 0.0, 0.0) for name, at in zip(fingers.joints, positions, strict=True)]
        if faults.untidy_joint_states:
            arm = [
                (name, at, math.nan, effort) for name, at, _, effort in random.sample(arm, len(arm))
            ]
        apart = faults.untidy_joint_states or self._finger_states
        for _ in range(faults.joint_state_repeats):
            self._joint_states.publish(self._joint_state(arm if apart else arm + hand))
        if faults.joint_state_repeats and apart:
            (self._finger_states or self._joint_states).publish(self._joint_state(hand))
        if self._wrench and state.force is not None:
            wrench = WrenchStamped(header=self._header(self._arm.wrench_frame))
            wrench.wrench.force = Vector3(**dict(zip("xyz", state.force.tolist(), strict=True)))
            self._wrench.publish(wrench)

    def on_frame(self, frame: Frame, exposed_ns: int) -> None:
        """Publishes a frame's colour, depth and camera info, stamped with its exposure."""
        faults = self._faults()
        if faults.camera == "silent":
            return
        frame = self._frame = (faults.camera == "stuck" and self._frame) or frame
        stamp_ns = exposed_ns + round(1e9 * faults.camera_clock_s)
        header = Header(stamp=Time(nanoseconds=stamp_ns).to_msg(), frame_id=self._camera_frame)
        colour, depth, info = messages_from(frame, header, faults.untidy_images)
        if faults.untidy_images:
            earlier = Time(nanoseconds=stamp_ns - _DEPTH_LEAD_NS).to_msg()
            depth.header = Header(stamp=earlier, frame_id=self._camera_frame)
        for publisher, message in zip(self._camera, (colour, depth, info), strict=True):
            publisher.publish(message)

    def _joint_state(self, joints: list[tuple[str, float, float, float]]) -> JointState:
        name, position, velocity, effort = map(list, zip(*joints, strict=True))
        return JointState(
            header=self._header(), name=name, position=position, velocity=velocity, effort=effort
        )

    def _header(self, frame: str = "") -> Header:
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame)

    def _camera_pose(self, simulation: Simulation) -> TFMessage:
        """Returns the camera's calibrated pose for TF, which may differ from its true pose."""
        cell = simulation.world.workcell
        link, (position, turn) = cell.camera_link, calibration(cell)
        pose = Transform(
            translation=Vector3(**dict(zip("xyz", position, strict=True))),
            rotation=Quaternion(**dict(zip("xyzw", turn, strict=True))),
        )
        prefix = link_prefix(self._node.get_namespace())
        header = self._header(f"{prefix}/{link}" if link else self._arm.base_frame)
        mount = TransformStamped(header=header, child_frame_id=self._camera_frame, transform=pose)
        return TFMessage(transforms=[mount])
