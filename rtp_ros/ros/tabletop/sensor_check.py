"""The doctor's checks of what perception listens to, and of its frames on TF."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rtp_ros.config.schema import Config
from rtp_ros.perception.boxes import standing_object
from rtp_ros.ros import checkup
from rtp_ros.ros.feed import Feed
from rtp_ros.ros.finding import Finding
from rtp_ros.ros.frames import RESTAMP
from rtp_ros.ros.sensors import (
    ALIGN,
    ONE_PARENT,
    Camera,
    PublishedDetections,
    PublishedScenes,
    Sensor,
    SetupFault,
    Silence,
)
from rtp_ros.ros.transport import lost_images_remedy
from rtp_ros.support.errors import TaskError

_FEWEST_READINGS = 0.5
_SUBJECTS = {Camera: "images", PublishedScenes: "scene", PublishedDetections: "detections"}


def check_sensors(
    config: Config, sensors: Sequence[Sensor], standing: Config | None
) -> Iterator[Finding]:
    """Yields findings on each sensor's topics, frames and messages.

    `standing` is the config of the workcell that is in view, if one is.
    """
    base = config.arm.base_frame
    for sensor in sensors:
        subject = _SUBJECTS[type(sensor)]
        if silent := [feed for feed in sensor.feeds if feed.latest is None]:
            start = "the camera with aligned depth" if isinstance(sensor, Camera) else "your node"
            text = f"waited in vain for {', '.join(feed.topic for feed in silent)}"
            yield Finding(
                subject, text, _also_loss(f"Start {start}, and check its topics.", silent)
            )
            continue
        rivals = {sensor.frames.rival_parents(frame, base) for frame in sensor.needed_frames()}
        yield from (Finding("TF", text, ONE_PARENT) for text in sorted(rivals) if text)
        if missing := sensor.missing():
            yield Finding(
                subject, f"waited in vain for {', '.join(missing)}", _join(sensor, config)
            )
            continue
        try:
            sensor.check_stamps()
            yield from _check_messages(subject, sensor, standing)
        except SetupFault as fault:
            yield Finding(subject, fault.cause, fault.remedy)
        except Silence as silence:
            yield Finding(
                subject, str(silence), _also_loss("Restart its publisher.", silence.feeds)
            )
        except TaskError as error:
            yield Finding(subject, str(error), "Mend that in the node that publishes it.")


def _check_messages(subject: str, sensor: Sensor, config: Config | None) -> Iterator[Finding]:
    if isinstance(sensor, PublishedScenes):
        sensor.capture()
        yield Finding(subject, f"{len(sensor.capture()[0])} objects are published")
    elif isinstance(sensor, PublishedDetections):
        boxes, _ = sensor.capture()
        text, remedy = f"{len(boxes)} boxes are published", ""
        if boxes and config:
            count = sum(bool(standing_object(box, box.label, config.workcell)) for box in boxes)
            text = f"{text}, and {count} are on the table"
            remedy = "" if count else "Check their frame_id, and that they are in metres."
        yield Finding(subject, text, remedy)
    elif isinstance(sensor, Camera):
        sensor.capture()  # only a second image can show that the camera is frozen
        frame, _ = sensor.capture()
        (height, width), share = frame.depth_m.shape, float((frame.depth_m > 0).mean())
        text = f"{width}x{height}, with depth for {share:.0%} of the pixels"
        remedy = "Move the camera into its range, and out of the sun."
        yield Finding(subject, text, remedy if share < _FEWEST_READINGS else "")
        if label := sensor.foreign_depth():
            yield Finding(subject, f"depth may not be aligned: {label}", ALIGN)
        yield from checkup.check_camera_pose(frame, config) if config else ()


def _join(sensor: Sensor, config: Config) -> str:
    """Says which part of the way from the arm's base to the sensor is missing."""
    frames, base = sensor.frames, config.arm.base_frame
    for frame in sensor.needed_frames():
        if stuck := frames.stuck_link(frame, base):
            return f"It is not new: {stuck}. {RESTAMP}"
        if oldest := frames.oldest_link(frame, base):
            return f"Restart the publisher of {oldest[0]}, last heard {oldest[1]:.0f} s ago."
        if (root := frames.root(frame)) not in (frame, frames.root(base)):
            return f"TF leads from {frame!r} only to {root!r}. Publish the pose of that frame."
    if config.workcell.camera_link and config.workcell.camera_position:
        return "Start robot_state_publisher, and check workcell.camera_link."
    return "Publish it on TF, or set workcell.camera_position and camera_orientation."


def _also_loss(remedy: str, feeds: list[Feed]) -> str:
    lossy = any(feed.may_lose_images for feed in feeds)
    return f"{remedy} {lost_images_remedy()}" if lossy else remedy
