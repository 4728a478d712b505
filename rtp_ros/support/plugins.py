"""Finds domains, skills, model back ends and benchmark suites by their entry points."""

from __future__ import annotations

import functools
from importlib import metadata
from typing import Any

from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import PACKAGE

BACKENDS, DOMAINS = "rtp_ros.backends", "rtp_ros.domains"
ROS_DOMAINS = "rtp_ros.ros_domains"
SKILLS, SUITES = "rtp_ros.skills", "rtp_ros.suites"


def names(group: str) -> list[str]:
    """Returns a group's entry points: ours first, as they are listed, then the others by name."""
    return list(_entry_points(group))


@functools.cache
def load(group: str, name: str) -> Any:
    """Imports an entry point, or raises a `UsageError` that lists the group or gives the cause."""
    if (point := _entry_points(group).get(name)) is None:
        raise UsageError(f"{name!r} is not among the {group}: {', '.join(names(group))}")
    try:
        return point.load()
    except Exception as error:
        raise UsageError(f"cannot load {name!r} of the {group}, {point.value}: {error}") from error


@functools.cache
def _entry_points(group: str) -> dict[str, metadata.EntryPoint]:
    # A checkout and a colcon workspace have no metadata installed, so ours are read where they lie.
    ours = metadata.PathDistribution(PACKAGE).entry_points.select(group=group)
    found: dict[str, metadata.EntryPoint] = {}
    for point in (*ours, *sorted(metadata.entry_points(group=group), key=lambda p: p.name)):
        if (first := found.setdefault(point.name, point)).value != point.value:
            both = f"{first.value} and {point.value}"
            raise UsageError(f"two of the {group} are named {point.name!r}: {both}")
    return found
