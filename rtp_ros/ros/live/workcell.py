"""Logs what a stack with an arm has: the camera, the detections, the arm and the scene."""

from __future__ import annotations

import functools
import math
from typing import Any

import mujoco
import numpy as np
import PIL.Image
import rerun as rr
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, JointState
from visualization_msgs.msg import MarkerArray

from rtp_ros.config.arm import Arm
from rtp_ros.config.schema import Config
from rtp_ros.perception.capture.messages import decode_colour
from rtp_ros.perception.picture import jpeg
from rtp_ros.robot.description import load_spec
from rtp_ros.robot.fingers import Fingers
from rtp_ros.ros.drivers import Description
from rtp_ros.ros.feed import Feed
from rtp_ros.ros.frames import Frames, frame_name
from rtp_ros.ros.live.decisions import Log
from rtp_ros.ros.live.markers import log_markers
from rtp_ros.ros.wiring import Wiring, latched

_BASE = "world/base"
_CAMERA_S, _ARM_S, _LONGEST_SIDE = 0.25, 0.1, 640


class Workcell:
    """Logs the arm, the camera and the scene. Sensors are logged a few times a second at most."""

    def __init__(self, wiring: Wiring, log: Log, config: Config) -> None:
        self._log, arm = log, config.arm
        self._camera = Feed(wiring, Image, config.camera.colour)
        wiring.timer(_CAMERA_S, self._log_camera)
        wiring.subscribe(Image, "detections", lambda m: self._log_image("detections", m), latched())
        # In a home, the candidates are in the map's frame, and the others in the arm's.
        for topic, path in (
            ("markers", f"{_BASE}/scene"),
            ("plan", f"{_BASE}/plan"),
            ("candidates", "world/candidates"),
        ):
            draw = functools.partial(log_markers, log, path)
            wiring.subscribe(MarkerArray, topic, draw, latched())

        self._description, self._joints = Description(wiring, arm), dict[str, float]()
        self._links: _Links | None = None
        for topic in {arm.joint_states, arm.gripper.joint_states} - {""}:
            wiring.subscribe(JointState, topic, self._on_joints, qos_profile_sensor_data)
        wiring.timer(_ARM_S, self._log_arm)
        if config.home:
            (frames := Frames(wiring)).follow_moving_frames()
            names = arm.base_frame, frame_name(wiring.node, config.home.map_frame)
            wiring.timer(_ARM_S, lambda: self._log_base(frames, *names))

    def _log_camera(self) -> None:
        if (image := self._camera.latest) is not None:
            self._camera.latest = None
            self._log_image("camera", image)

    def _log_image(self, path: str, message: Image) -> None:
        picture = PIL.Image.fromarray(decode_colour(message))
        picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), PIL.Image.Resampling.BILINEAR)
        self._log(path, rr.EncodedImage(contents=jpeg(picture), media_type="image/jpeg"))

    def _on_joints(self, message: JointState) -> None:
        readings = zip(message.name, message.position, strict=False)
        self._joints |= {name: at for name, at in readings if math.isfinite(at)}

    def _log_arm(self) -> None:
        if arm := self._description.arm:
            self._links = self._links or _Links(arm, self._log)
            self._links.move(self._joints)

    def _log_base(self, frames: Frames, base: str, within: str) -> None:
        if pose := frames.pose(base, within):
            turn = rr.Quaternion(xyzw=pose.orientation)
            self._log(_BASE, rr.Transform3D(translation=pose.position, quaternion=turn))


class _Links:
    """The arm's shapes, each of which is logged once, and then posed from the joint states."""

    def __init__(self, arm: Arm, log: Log) -> None:
        self._arm, self._log, self._fingers = arm, log, Fingers(arm)
        model = self._model = load_spec(arm, visuals=True).compile()
        self._data, self._paths = mujoco.MjData(model), dict[int, str]()
        self._shown = np.full(model.nq, np.inf)
        drawn = np.flatnonzero(model.geom_contype == 0).tolist()
        for geom in drawn or range(model.ngeom):
            link = rr.escape_entity_path_part(model.body(model.geom_bodyid[geom]).name)
            self._paths[geom] = f"{_BASE}/arm/{link}/{geom}"
            log(self._paths[geom], _shape(model, geom))

    def move(self, joints: dict[str, float]) -> None:
        """Logs the links' poses, if every joint's position is known and any has changed."""
        arm, fingers, data = self._arm, self._fingers, self._data
        if not joints.keys() >= set(arm.joints):
            return
        finger = joints.get(arm.gripper.joint)
        opening_m = fingers.widest_m if finger is None else fingers.opening(finger)
        positions = [*map(joints.get, arm.joints), *fingers.all_positions(opening_m)]
        for name, position in zip((*arm.joints, *fingers.joints), positions, strict=True):
            data.joint(name).qpos = position
        if np.allclose(data.qpos, self._shown, rtol=0, atol=2e-4):
            return
        self._shown = data.qpos.copy()
        mujoco.mj_kinematics(self._model, data)
        for geom, path in self._paths.items():
            place, turn = data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3)
            self._log(path, rr.Transform3D(translation=place, mat3x3=turn))


def _shape(model: mujoco.MjModel, geom: int) -> rr.AsComponents:
    kind, size, kinds = model.geom_type[geom], model.geom_size[geom], mujoco.mjtGeom
    looks: dict[str, Any] = {"colors": [(220, 220, 220)], "fill_mode": "solid"}
    if kind == kinds.mjGEOM_MESH:
        mesh = model.mesh(model.geom_dataid[geom])
        vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        corners = vertices[model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-20
        return rr.Mesh3D(
            vertex_positions=corners.reshape(-1, 3), vertex_normals=normals.repeat(3, axis=0)
        )
    if kind == kinds.mjGEOM_BOX:
        return rr.Boxes3D(half_sizes=[size], **looks)
    if kind == kinds.mjGEOM_SPHERE:
        return rr.Ellipsoids3D(radii=[size[0]], **looks)
    return rr.Cylinders3D(lengths=[2 * size[1]], radii=[size[0]], **looks)
