"""Records to ROS messages and back. A record and its message have the same field names."""

from __future__ import annotations

import array
import dataclasses
import enum
import functools
import math
import typing
from collections.abc import Callable
from typing import Any, TypeVar

import geometry_msgs.msg as geometry
from std_msgs.msg import Header

from rtp_ros import msg
from rtp_ros.core.actions import Action, parse_action
from rtp_ros.core.claims import Claim
from rtp_ros.core.conditions import Condition
from rtp_ros.core.scene import Pose, Size

Record = TypeVar("Record")

_field_types: Callable[[type], dict[str, Any]] = functools.cache(typing.get_type_hints)


def to_message(record: Any, kind: Any = None) -> Any:
    """`kind` is the message's class, if that is not named as the record's is."""
    hints = _field_types(type(record))
    values = {name: _encode(getattr(record, name), hint) for name, hint in hints.items()}
    return (kind or getattr(msg, type(record).__name__))(**values)


def from_message(message: Any, kind: type[Record]) -> Record:
    hints = _field_types(kind)
    return kind(**{name: _decode(getattr(message, name), hint) for name, hint in hints.items()})


def to_optional(record: Any) -> list[Any]:
    """ROS has no null, so an absent record is an empty list."""
    return [] if record is None else [to_message(record)]


def from_optional(messages: Any, kind: type[Record]) -> Record | None:
    return from_message(messages[0], kind) if messages else None


def pose_message(pose: Pose) -> geometry.Pose:
    return geometry.Pose(
        position=geometry.Point(x=float(pose.x), y=float(pose.y), z=float(pose.z)),
        orientation=geometry.Quaternion(z=math.sin(pose.yaw / 2), w=math.cos(pose.yaw / 2)),
    )


def pose_from(message: geometry.Pose) -> Pose:
    at, turn = message.position, message.orientation
    return Pose(at.x, at.y, at.z, 2 * math.atan2(turn.z, turn.w))


def size_message(size: Size) -> geometry.Vector3:
    return geometry.Vector3(x=float(size.x), y=float(size.y), z=float(size.z))


def stamp_s(header: Header) -> float:
    return float(header.stamp.sec + 1e-9 * header.stamp.nanosec)


def _encode(value: Any, hint: Any) -> Any:
    if hint in (Action, Action | None, Condition, Claim):
        return str(value or "")
    if hint in (float, float | None):
        return math.nan if value is None else float(value)
    if hint is bytes:
        return array.array("B", value)
    if hint is Pose:
        return pose_message(value)
    if hint is Size:
        return size_message(value)
    if typing.get_origin(hint) is tuple:
        return [_encode(item, typing.get_args(hint)[0]) for item in value]
    if type(None) in typing.get_args(hint):
        return to_optional(value)
    if dataclasses.is_dataclass(value):
        return to_message(value)
    return value.value if isinstance(value, enum.Enum) else hint(value)


def _decode(value: Any, hint: Any) -> Any:
    if hint in (Action, Action | None):
        return parse_action(value) if value or hint == Action else None
    if hint in (Condition, Claim):
        return hint.parse(value)
    if hint == float | None:
        return None if math.isnan(value) else value
    if hint is Pose:
        return pose_from(value)
    if hint is Size:
        return Size(value.x, value.y, value.z)
    if typing.get_origin(hint) is tuple:
        return tuple(_decode(item, typing.get_args(hint)[0]) for item in value)
    if type(None) in typing.get_args(hint):
        return from_optional(value, typing.get_args(hint)[0])
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return from_message(value, hint)
    return hint(value)
