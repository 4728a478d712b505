"""What perception listens to: a camera, and an owner's scenes or detections.

Each gives only what is newer than the request, posed by TF as it was at the message's stamp.
"""

from __future__ import annotations

import math
import time
from dataclasses import replace
from typing import Any

from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection3DArray

from rtp_ros import msg
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.scene import Pose, SceneObject, Size
from rtp_ros.perception.boxes import DetectedBox
from rtp_ros.perception.capture.alignment import HOW_TO_ALIGN, Verdict, measure_alignment
from rtp_ros.perception.capture.checks import UNITS_M
from rtp_ros.perception.capture.messages import differing_frames
from rtp_ros.perception.frame import Frame, Mount
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.convert import stamp_s
from rtp_ros.ros.depth_unit import true_unit
from rtp_ros.ros.detections import box_from
from rtp_ros.ros.feed import Feed
from rtp_ros.ros.frames import RESTAMP, Frames
from rtp_ros.ros.images import frame_from, unit_of
from rtp_ros.ros.tf_link import Stamp, mount_from
from rtp_ros.ros.wiring import Wiring
from rtp_ros.support.errors import ErrorCode, TaskError

_PATIENCE_S = 6.0
ONE_PARENT = (
    "Give it one parent: publish a calibration to the root of the camera's own frames, such as "
    "camera_link, and take any other joint to the camera out of the URDF. Then restart the nodes."
)
ALIGN = (
    f"{HOW_TO_ALIGN} Name it in camera.depth. "
    "If it is aligned already, set camera.check_alignment to false."
)


class SetupFault(TaskError):
    """A fault that no restart of a driver would mend."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(ErrorCode.PERCEPTION_FAULT, f"{cause}. {remedy}")
        self.cause, self.remedy = cause, remedy


class Silence(TaskError):
    """Nothing new has come on some topics."""

    def __init__(self, feeds: list[Feed]) -> None:
        topics = ", ".join(feed.topic for feed in feeds)
        why = f"nothing new came on {topics} for {_PATIENCE_S:.0f} s"
        super().__init__(ErrorCode.PERCEPTION_FAULT, why)
        self.feeds = feeds


class Sensor:
    """Topics whose messages lie in a frame on TF. The first one's header names it."""

    def __init__(self, config: Config, frames: Frames, feeds: list[Feed]) -> None:
        self.feeds, self.frames, self._config = feeds, frames, config
        self._base = config.arm.base_frame

    def missing(self) -> list[str]:
        """Returns the topics that are silent or, if none is, the transforms that TF lacks."""
        if silent := [feed.topic for feed in self.feeds if feed.latest is None]:
            return silent
        if unknown := [frame for frame in self.needed_frames() if not self._pose(frame)]:
            self.frames.follow_moving_frames()
        return [f"a transform from {self._base} to {frame!r}" for frame in unknown]

    def needed_frames(self) -> list[str]:
        """Returns the frames that TF must know, going by the last message."""
        return [self.feeds[0].latest.header.frame_id or self._base]

    def check_stamps(self) -> None:
        """Raises if a topic or a transform keeps coming with a stamp that never changes."""
        for feed in self.feeds[:2]:  # a camera's info may well be a constant
            if feed.is_stuck:
                remedy = "Have its publisher stamp each message with the time of its image."
                raise SetupFault(f"{feed.topic} keeps coming with one stamp", remedy)
        for frame in self.needed_frames() if self.feeds[0].latest else ():
            if stuck := self.frames.stuck_link(frame, self._base):
                raise SetupFault(stuck, RESTAMP)

    def _pose(self, frame: str, at: Stamp | None = None) -> Mount | None:
        """Returns None if TF has no such pose, or only one whose publisher has fallen silent."""
        oldest = self.frames.oldest_link(frame, self._base)
        is_silent = oldest and oldest[1] > _PATIENCE_S
        return None if is_silent else self.frames.pose(frame, self._base, at)

    def _pose_then(self, frame: str, at: Stamp | None) -> Mount:
        """Returns a frame's pose at a stamp, and waits for TF, which may lag the image."""
        wait_until(lambda: self._pose(frame, at) or not self._pose(frame), _PATIENCE_S)
        if (pose := self._pose(frame, at)) is None:
            self.check_stamps()
            oldest = self.frames.oldest_link(frame, self._base)
            why = f"; {oldest[0]} was last heard {oldest[1]:.1f} s ago" if oldest else ""
            raise _fault(f"TF does not say where {frame!r} is at the time of the image{why}")
        if self.frames.is_ambiguous(frame, self._base):
            rivals = self.frames.rival_parents(frame, self._base) or "TF has a loop"
            raise SetupFault(f"{rivals}, and so {frame!r} has two poses", ONE_PARENT)
        return pose

    def _fresh(self, feeds: list[Feed]) -> list[Any]:
        """Waits for a message newer than this call on each feed, and returns the latest ones.

        The arm is at rest, so their stamps need not agree.
        """
        asked_s = time.time()

        def stale() -> list[Feed]:
            return [feed for feed in feeds if not feed.is_after(asked_s)]

        wait_until(lambda: not stale(), _PATIENCE_S)
        if silent := stale():
            self.check_stamps()
            raise Silence(silent)
        return [feed.latest for feed in self.feeds]


class Camera(Sensor):
    """An RGB-D camera, which is fixed or is carried by the arm."""

    def __init__(self, wiring: Wiring, config: Config) -> None:
        names, cell = config.camera, config.workcell
        topics = ((Image, names.colour), (Image, names.depth), (CameraInfo, names.info))
        super().__init__(config, Frames(wiring), [Feed(wiring, *topic) for topic in topics])
        self._logger, self._last_depth = wiring.node.get_logger(), None
        self._calibrated: Mount | None = None
        if cell.camera_position and cell.camera_orientation:
            self._calibrated = Mount(cell.camera_position, cell.camera_orientation)

    def needed_frames(self) -> list[str]:
        """Returns the image's frame or, with a calibration, the link that carries the camera."""
        if self._calibrated:
            return [self._config.workcell.camera_link or self._base]
        return [self.feeds[0].latest.header.frame_id]

    def capture(self) -> tuple[Frame, Any]:
        """Returns a new, checked frame and its depth's stamp, or raises a `PERCEPTION_FAULT`."""
        colour, depth, info = self._fresh(self.feeds[:2])
        mount = self._pose_then(self.needed_frames()[0], self.feeds[1].stamp(depth.header))
        mount = mount.carrying(self._calibrated) if self._calibrated else mount
        # Every sensor has noise, so identical depth means a stuck driver that restamps one frame.
        if depth.data == self._last_depth:
            raise _fault(f"{self.feeds[1].topic} repeats one image: the camera is frozen")
        self._last_depth = depth.data
        unit_m = unit_of(depth, self._config.camera.depth_unit_m)
        frame = frame_from(colour, depth, info, mount, self.feeds[0].topic, unit_m)
        if unit := true_unit(frame, unit_m, self._config.workcell):
            cause = (
                f"{self.feeds[1].topic} seems to be in {unit}, and is read as {unit_m:g} m a unit"
            )
            raise SetupFault(cause, f"Set camera.depth_unit_m to {UNITS_M[unit]:g}.")
        if self._config.camera.check_alignment:
            self._check_alignment(frame)
        return frame, depth.header.stamp

    def foreign_depth(self) -> str:
        """Says so if the headers put the depth image elsewhere than the colour image."""
        colour, depth = (feed.latest for feed in self.feeds[:2])
        is_same = self.frames.coincide(depth.header.frame_id, colour.header.frame_id)
        is_checked = self._config.camera.check_alignment
        return differing_frames(colour, depth) if is_checked and not is_same else ""

    def _check_alignment(self, frame: Frame) -> None:
        """Raises a `SetupFault` if depth is not aligned with colour.

        Some drivers mislabel aligned depth, so edges that meet outweigh the headers.
        """
        alignment, label = measure_alignment(frame.rgb, frame.depth_m), self.foreign_depth()
        causes = [label] if label else []
        causes += [alignment.describe()] if alignment.verdict == Verdict.UNALIGNED else []
        if causes and alignment.verdict != Verdict.ALIGNED:
            cause = f"{self.feeds[1].topic} is not aligned with colour: {'; '.join(causes)}"
            raise SetupFault(cause, ALIGN)
        if label:
            self._logger.warning(f"depth may not be aligned: {label}. {ALIGN}", once=True)


class PublishedScenes(Sensor):
    """An owner's own `rtp_ros/Scene`."""

    def __init__(self, wiring: Wiring, config: Config) -> None:
        super().__init__(config, Frames(wiring), [Feed(wiring, msg.Scene, "scene")])

    def capture(self) -> tuple[list[SceneObject], Any]:
        """Returns the objects of a new scene in the base frame, and the scene's stamp."""
        (scene,) = self._fresh(self.feeds)
        header = scene.header
        mount = self._pose_then(header.frame_id or self._base, self.feeds[0].stamp(header))
        return [_in_base(item, mount) for item in scene.objects], header.stamp


class PublishedDetections(Sensor):
    """An owner's own `vision_msgs/Detection3DArray`, which is made from the camera's images."""

    def __init__(self, wiring: Wiring, config: Config, camera: Camera) -> None:
        feed = Feed(wiring, Detection3DArray, config.perception.topic, source=camera.feeds[1])
        super().__init__(config, camera.frames, [feed])

    def needed_frames(self) -> list[str]:
        """Returns the frames of the latest detections, or else of their array."""
        array = self.feeds[0].latest
        own = {self._header(array, one).frame_id for one in array.detections}
        return sorted(own) or super().needed_frames()

    def capture(self) -> tuple[list[DetectedBox], Any]:
        """Returns the boxes of a new array in the base frame, and the array's stamp."""
        (array,), feed = self._fresh(self.feeds), self.feeds[0]
        headers = [self._header(array, one) for one in array.detections]
        keys = [(header.frame_id, feed.stamp(header)) for header in headers]
        poses = {key: self._pose_then(*key) for key in dict.fromkeys(keys)}
        boxes = [box_from(one, poses[key]) for one, key in zip(array.detections, keys, strict=True)]
        return boxes, array.header.stamp

    def _header(self, array: Detection3DArray, detection: Any) -> Header:
        """Returns a detection's frame and stamp, from its own header or else the array's."""
        own = detection.header
        frame = own.frame_id or array.header.frame_id or self._base
        return Header(frame_id=frame, stamp=own.stamp if stamp_s(own) else array.header.stamp)


def sensors_for(wiring: Wiring, config: Config) -> list[Sensor]:
    """Subscribes to what `perception.source` needs."""
    if config.perception.source == "topic":
        return [PublishedScenes(wiring, config)]
    camera = Camera(wiring, config)
    if config.perception.source == "detections":
        return [camera, PublishedDetections(wiring, config, camera)]
    return [camera]


def _in_base(item: msg.SceneObject, mount: Mount) -> SceneObject:
    posed, size = mount.carrying(mount_from(item.pose.position, item.pose.orientation)), item.size
    axes, (x, y, z) = posed.rotation(), posed.position
    if axes[2, 2] < 0.9:
        raise _fault(f"the published pose of {item.name!r} does not have its z axis up")
    seen = SceneObject(item.name, item.colour, item.shape, Size(size.x, size.y, size.z))
    pose = Pose(x, y, z, math.atan2(axes[1, 0], axes[0, 0]))
    return replace(seen, pose=pose, place=item.place, broken=item.broken, id=item.id)


def _fault(message: str) -> TaskError:
    return TaskError(ErrorCode.PERCEPTION_FAULT, message)
