"""Records to ROS messages and back. A record and its message have the same field names.

Actions and conditions are text in a message. Clients have always been given the table-top's as
objects, so those are parsed; any other text stays as it is.

A private message may have the field `record`, with the whole record as JSON. That carries what
the released messages have no field for.
"""

from __future__ import annotations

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
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import Pose, Size
from rtp_ros.loop.codec import Json
from rtp_ros.loop.records import LOCAL, ActionT
from rtp_ros.support.errors import TaskError, UsageError

Record = TypeVar("Record")

_ACTION, _CONDITIONS = (ActionT, Any), tuple[Any, ...]
"""How the loop's records annotate what they leave to the domain."""
_WHOLE = "record"
_json = functools.cache(Json)


@functools.cache
def _field_types(kind: Any) -> dict[str, Any]:
    """The type of each field that the record's message has."""
    hints = typing.get_type_hints(kind)
    sent = [field.name for field in dataclasses.fields(kind) if field.metadata != LOCAL]
    return {name: hints[name] for name in sent}


def to_message(record: Any, kind: Any = None) -> Any:
    """Converts a record to its message. `kind` is that class, if it has another name."""
    own: Any = type(record)
    kind, hints, values = kind or getattr(msg, own.__name__), _field_types(own), {}
    if hasattr(kind, _WHOLE):
        hints = {name: hint for name, hint in hints.items() if hasattr(kind, name)}
        values[_WHOLE] = _json(own).dump(record)
    values |= {name: _encode(getattr(record, name), hint) for name, hint in hints.items()}
    return kind(**values)


def from_message(message: Any, kind: type[Record]) -> Record:
    """Converts a message to a record of the class `kind`."""
    if hasattr(message, _WHOLE):
        return typing.cast(Record, _json(typing.cast(Any, kind)).load(message.record or "{}"))
    hints = _field_types(typing.cast(Any, kind))
    return kind(**{name: _decode(getattr(message, name), hint) for name, hint in hints.items()})


def to_optional(record: Any) -> list[Any]:
    """Converts a record to a list of one message, or None to an empty list: ROS has no null."""
    return [] if record is None else [to_message(record)]


def from_optional(messages: Any, kind: type[Record]) -> Record | None:
    """Converts a list of at most one message to a record, or to None."""
    return from_message(messages[0], kind) if messages else None


def pose_message(pose: Pose) -> geometry.Pose:
    """Converts an upright pose to a `geometry_msgs/Pose`."""
    return geometry.Pose(
        position=geometry.Point(x=float(pose.x), y=float(pose.y), z=float(pose.z)),
        orientation=geometry.Quaternion(z=math.sin(pose.yaw / 2), w=math.cos(pose.yaw / 2)),
    )


def pose_from(message: geometry.Pose) -> Pose:
    """Converts a `geometry_msgs/Pose` that is turned only about z to an upright pose."""
    at, turn = message.position, message.orientation
    return Pose(at.x, at.y, at.z, 2 * math.atan2(turn.z, turn.w))


def size_message(size: Size) -> geometry.Vector3:
    """Converts a size to a `geometry_msgs/Vector3`."""
    return geometry.Vector3(x=float(size.x), y=float(size.y), z=float(size.z))


def text_size(height_m: float) -> Size:
    """Returns a text marker's scale. rviz takes x for the width of a space, and 0 for a metre."""
    return Size(0.4 * height_m, 0.0, height_m)


def stamp_s(header: Header) -> float:
    """Returns a header's stamp in seconds."""
    return float(header.stamp.sec + 1e-9 * header.stamp.nanosec)


def _encode(value: Any, hint: Any) -> Any:
    if hint in _ACTION:
        return str(value or "")
    if hint in (float, float | None):
        return math.nan if value is None else float(value)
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
    if hint in _ACTION:
        return _parsed_or_text(parse_action, value) if value or hint is not Any else None
    if hint == _CONDITIONS:
        return tuple(_parsed_or_text(Condition.parse, text) for text in value)
    if hint == float | None:
        return None if math.isnan(value) else value
    if hint is Pose:
        return pose_from(value)
    if hint is Size:
        return Size(value.x, value.y, value.z)
    if typing.get_origin(hint) is tuple:
        return tuple(_decode(item, typing.get_args(hint)[0]) for item in value)
    if type(None) in typing.get_args(hint):
        return _decode(value[0], typing.get_args(hint)[0]) if value else None
    hint = typing.get_origin(hint) or hint
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return from_message(value, hint)
    return hint(value)


def _parsed_or_text(parse: Callable[[str], Any], text: str) -> Any:
    try:
        parsed = parse(text)
    except (ValueError, TaskError, UsageError):
        return text
    return parsed if str(parsed) == text else text
