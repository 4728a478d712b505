"""Finds a camera's topics in a ROS 2 bag, and takes one pair of images from it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtp_ros.perception.capture import messages
from rtp_ros.perception.capture.bag_reader import BagReader, open_bag
from rtp_ros.perception.capture.checks import Capture
from rtp_ros.perception.frame import Intrinsics
from rtp_ros.support.errors import TaskError, UsageError

_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFOS = ("sensor_msgs/msg/CameraInfo",)
_TRANSPORTS = ("/compressed", "/compressedDepth")
_WINDOW_NS = 1_000_000_000
"""How far apart the recorder may have got two images of one moment."""
_SAME_LENS = 0.01
_MOST_LISTED = 20


@dataclass(frozen=True)
class Topics:
    """The user's choice. One that is left empty is found in the bag."""

    colour: str = ""
    depth: str = ""
    info: str = ""


class _Stream(NamedTuple):
    """An image topic, as its first message shows it."""

    topic: str
    frame: str
    shape: tuple[int, ...]
    is_grey: bool


def read_bag(
    path: Path,
    topics: Topics,
    at_s: float | None = None,
    intrinsics: Intrinsics | None = None,
    unit_m: float | None = None,
) -> Capture:
    """Reads the images at a time from the start.

    By default that is the middle, when the camera's exposure has settled.
    """
    with open_bag(path) as bag:
        colours = _streams(bag, "colour", topics.colour, messages.decode_colour)
        depths = _streams(bag, "depth", topics.depth, messages.decode_depth)
        colour, depth = max(itertools.product(colours, depths), key=lambda pair: _merit(*pair))
        time_ns, depth_image = bag.first(depth.topic, _time_ns(bag, at_s))
        colour_image = _nearest(bag, colour.topic, time_ns, _stamp_ns(depth_image))
        rgb = _decoded(colour.topic, messages.decode_colour, colour_image)
        values = _decoded(depth.topic, messages.decode_depth, depth_image)
        unaligned = messages.differing_frames(colour_image, depth_image)
        used = [colour.topic, depth.topic]
        if intrinsics is None:
            used.append(topic := _info_topic(bag, topics.info, colour))
            _, info = bag.first(topic, time_ns)
            intrinsics = _decoded(topic, messages.decode_intrinsics, info, rgb.shape, colour.topic)
            unaligned = unaligned or _differing_lenses(bag, info, depth.topic)
        origin = f"Read {', '.join(used)} at {(time_ns - bag.start_ns) / 1e9:.1f} s."
    unit_m = unit_m or messages.default_unit_m(values)
    return Capture(rgb, messages.in_metres(values, unit_m), intrinsics, unit_m, origin, unaligned)


def _streams(
    bag: BagReader, role: str, chosen: str, decode: Callable[[Any], NDArray[Any]]
) -> list[_Stream]:
    """Returns the topics whose images can play that role."""
    streams, refusals = [], []
    for topic in _topics(bag, _IMAGES, chosen, role):
        _, image = bag.first(topic)
        try:
            pixels = _decoded(topic, decode, image)
        except UsageError as error:
            if chosen:
                raise
            refusals += [f" {error}."] if ("depth" in topic.lower()) == (role == "depth") else []
            continue
        is_grey = pixels.ndim == 2 or np.array_equal(pixels[..., 0], pixels[..., 1])
        if chosen or role == "depth" or not (is_grey and "depth" in topic.lower()):
            streams.append(_Stream(topic, messages.frame_id(image), pixels.shape[:2], is_grey))
    if not streams:
        raise UsageError(f"{bag.path} has no {role} topic. {_contents(bag)}{''.join(refusals)}")
    return streams


def _merit(colour: _Stream, depth: _Stream) -> tuple[int, ...]:
    """Ranks pairs. An infrared image can pass for either, and shares the frame of raw depth."""
    name = depth.topic.lower()
    return (
        not colour.is_grey,
        "depth" in name,
        "depth" not in colour.topic.lower(),
        colour.frame == depth.frame,
        colour.shape == depth.shape,
        any(word in name for word in ("aligned", "registered", "to_rgb", "to_color")),
        _shared_levels(colour.topic, depth.topic),
        -sum(stream.topic.endswith(_TRANSPORTS) for stream in (colour, depth)),
    )


def _info_topic(bag: BagReader, chosen: str, colour: _Stream) -> str:
    """Finds the colour camera's info: beside its images, or else in their frame."""
    topics = _topics(bag, _INFOS, chosen, "info")
    if chosen:
        return topics[0]
    if (beside := _info_beside(colour.topic)) in topics:
        return beside
    if same := [name for name in topics if messages.frame_id(bag.first(name)[1]) == colour.frame]:
        return max(same, key=lambda name: _shared_levels(name, colour.topic))
    remedy = "Record it, choose one with --info-topic, or give --intrinsics."
    raise UsageError(
        f"{bag.path} has no camera info topic, such as {beside}. {_contents(bag)} {remedy}"
    )


def _differing_lenses(bag: BagReader, info: Any, depth_topic: str) -> str:
    """Says so if the depth images come with a lens of their own."""
    if bag.types.get(topic := _info_beside(depth_topic)) not in _INFOS:
        return ""
    own = bag.first(topic)[1].k
    if own[0] <= 0 or any(
        np.abs(own - matrix).max() <= _SAME_LENS * own[0]
        for matrix in (info.k, info.p.reshape(3, 4)[:, :3].ravel())
    ):
        return ""
    lenses = (",".join(f"{k[at]:.0f}" for at in (0, 4, 2, 5)) for k in (own, info.k))
    return "{} has the intrinsics {}, and the colour camera {}".format(topic, *lenses)


def _nearest(bag: BagReader, topic: str, time_ns: int, stamp_ns: int) -> Any:
    """Returns the image whose stamp is nearest, among those that were recorded about then."""
    best, least = None, (np.inf, np.inf)
    for recorded_ns, image in bag.messages(topic, max(0, time_ns - _WINDOW_NS)):
        apart = abs(_stamp_ns(image) - stamp_ns), abs(recorded_ns - time_ns)
        if apart < least:
            best, least = image, apart
        if _stamp_ns(image) > stamp_ns or recorded_ns > time_ns + _WINDOW_NS:
            break
    return best or bag.first(topic, time_ns)[1]


def _time_ns(bag: BagReader, at_s: float | None) -> int:
    length_s = (bag.end_ns - bag.start_ns) / 1e9
    if at_s is not None and not 0 <= at_s <= length_s:
        raise UsageError(f"--at {at_s:g} is outside the bag, which lasts {length_s:.1f} s")
    return bag.start_ns + round(1e9 * (length_s / 2 if at_s is None else at_s))


def _topics(bag: BagReader, types: Iterable[str], chosen: str, role: str) -> list[str]:
    topics = sorted(topic for topic, kind in bag.types.items() if kind in types)
    if not chosen:
        return topics
    if same := [topic for topic in topics if topic.lstrip("/") == chosen.lstrip("/")]:
        return same
    raise UsageError(f"--{role}-topic: {bag.path} has no {role} topic {chosen}. {_contents(bag)}")


def _contents(bag: BagReader) -> str:
    cameras = [topic for topic, kind in bag.types.items() if kind in (*_IMAGES, *_INFOS)]
    topics = sorted(cameras or bag.types)
    more = f" and {len(topics) - _MOST_LISTED} more" if len(topics) > _MOST_LISTED else ""
    return f"It has {', '.join(topics[:_MOST_LISTED]) or 'no messages'}{more}."


def _decoded(topic: str, decode: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return decode(*arguments)
    except TaskError as error:
        raise UsageError(f"{topic}: {error}") from error


def _info_beside(image_topic: str) -> str:
    """Returns the topic on which image_transport puts the info of those images."""
    for transport in _TRANSPORTS:
        image_topic = image_topic.removesuffix(transport)
    return f"{image_topic.rpartition('/')[0]}/camera_info"


def _shared_levels(one: str, other: str) -> int:
    return len({*PurePosixPath(one).parents} & {*PurePosixPath(other).parents})


def _stamp_ns(message: Any) -> int:
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)
