"""Fills a ROS message from a config's values, by the types that rosidl generated for it."""

from __future__ import annotations

import difflib
import importlib
import math
from collections.abc import Iterable
from typing import Any

from rosidl_parser import definition as idl

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LARGEST_FLOAT32 = 3.402823466e38
_INTEGERS = {"octet": (0, 255)}
_INTEGERS |= {f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)}
_INTEGERS |= {f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)}


def message_of(kind: Any, values: Any, key: str) -> Any:
    """Returns a message with these fields set. A `ValueError` starts with the bad value's key."""
    if not isinstance(values, dict):
        names = ", ".join(kind.get_fields_and_field_types())
        raise ValueError(
            f"{key}: expected the fields of {kind.__name__} ({names}), not {values!r:.60}"
        )
    fields = {}
    for written, value in values.items():
        name, slot = _field(kind, written, key)
        fields[name] = _value(slot, value, f"{key}.{name}", kind)
    return kind(**fields)


def check_field(kind: Any, path: str, wanted: type, key: str) -> None:
    """Raises a `ValueError` unless the dotted path leads to a `bool`, or to a `str`."""
    *outer, last = path.split(".")
    for name in outer:
        if not isinstance(slot := _field(kind, name, key)[1], idl.NamespacedType):
            raise ValueError(f"{key}: the field {name!r} has no fields of its own")
        kind = _nested_class(slot)
    blank = kind()
    if not isinstance(getattr(blank, name := _field(kind, last, key)[0]), wanted):
        types = kind.get_fields_and_field_types()
        fitting = ", ".join(n for n in types if isinstance(getattr(blank, n), wanted)) or "none"
        what = "boolean" if wanted is bool else "text"
        raise ValueError(f"{key}: {path!r} is of type {types[name]}; the {what} fields: {fitting}")


def suggestion(name: str, known: Iterable[str]) -> str:
    """Returns the remedy for a name that is not among the known ones."""
    names = list(known)
    if close := difflib.get_close_matches(name, names, n=1):
        return f"did you mean {close[0]!r}?"
    return f"it has {', '.join(names) or 'none'}"


def _field(kind: Any, name: str, key: str) -> tuple[str, Any]:
    """Returns a field's name and its rosidl type."""
    slots = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=False))
    if name == "colour" and name not in slots:  # the YAML reader has respelled the key
        name = "color"
    if name not in slots:
        raise ValueError(f"{key}: {kind.__name__} has no field {name!r}; {suggestion(name, slots)}")
    return name, slots[name]


def _nested_class(slot: Any) -> Any:
    return getattr(importlib.import_module(".".join(slot.namespaces)), slot.name)


def _value(slot: Any, value: Any, key: str, owner: Any) -> Any:
    if isinstance(slot, idl.NamespacedType):
        return message_of(_nested_class(slot), value, key)
    if isinstance(slot, idl.AbstractNestedType):
        if not isinstance(value, list | tuple):
            raise ValueError(f"{key}: expected a list, not {value!r:.60}")
        _check_length(slot, len(value), "items", key)
        return [_value(slot.value_type, x, f"{key}[{at}]", owner) for at, x in enumerate(value)]
    if isinstance(value, list | tuple | dict):
        raise ValueError(f"{key}: expected a single value, not {value!r:.60}")
    text = str(value)
    if isinstance(slot, idl.AbstractGenericString):
        _check_length(slot, len(text), "characters", key)
        return text
    if text.isupper() and isinstance(constant := getattr(owner, text, None), int | float | bytes):
        text = str(constant[0] if isinstance(constant, bytes) else constant)
    try:
        return _scalar(slot.typename, text)
    except ValueError as error:
        raise ValueError(f"{key}: {text!r:.60} is not {error}") from None


def _check_length(slot: Any, length: int, unit: str, key: str) -> None:
    if isinstance(slot, idl.Array) and length != slot.size:
        raise ValueError(f"{key}: it has {length} {unit}, and the field takes exactly {slot.size}")
    if length > (most := getattr(slot, "maximum_size", length)):
        raise ValueError(f"{key}: it has {length} {unit}, and the field takes at most {most}")


def _scalar(typename: str, text: str) -> Any:
    """Parses text as a ROS scalar, or raises a `ValueError` that says what was expected."""
    if typename == "boolean":
        if text.lower() not in _TRUTHS:
            raise ValueError("true or false")
        return _TRUTHS[text.lower()]
    if typename in _INTEGERS:
        low, high = _INTEGERS[typename]
        number = _number(lambda t: int(t, 16 if "x" in t.lower() else 10), text)
        if not low <= number <= high:
            raise ValueError(f"a whole number from {low} to {high} ({typename})")
        return bytes([number]) if typename == "octet" else number
    if typename in idl.CHARACTER_TYPES:
        if len(text) != 1:
            raise ValueError("one character")
        return text
    number = _number(float, text)
    if not math.isfinite(number) or (typename == "float" and abs(number) > _LARGEST_FLOAT32):
        raise ValueError(f"a finite number ({typename})")
    return number


def _number(parse: Any, text: str) -> Any:
    try:
        return parse(text)
    except ValueError:
        return math.nan
