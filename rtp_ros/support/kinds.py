"""The shipped list of kinds of everyday things."""

from __future__ import annotations

import functools

import yaml

from rtp_ros.support.paths import SHARE


@functools.cache
def groups() -> dict[str, dict[str, tuple[str, ...]]]:
    """Returns each group's kinds, and each kind's examples in lower case."""
    listed = yaml.safe_load((SHARE / "assets" / "meaning" / "kinds.yaml").read_text("utf-8"))
    return {
        group: {kind: tuple(names.lower().split(", ")) for kind, names in kinds.items()}
        for group, kinds in listed["groups"].items()
    }


@functools.cache
def named_kinds() -> dict[str, tuple[str, ...]]:
    """Returns the kinds that a lesson may name, with their examples."""
    every = (kind for kinds in groups().values() for kind in kinds.items())
    return {kind: examples for kind, examples in every if not kind.startswith("(")}
