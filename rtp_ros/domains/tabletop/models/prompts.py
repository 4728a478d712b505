"""All the text that the policy and the reflector read.

Each option is two short lines. The deed says what would be done to what; it names every trait
that perception reports, so test-time learning can tie a failure to any of them. The setting says
how things stand, and names no object. Both recur from step to step, so both are cached.
"""

from __future__ import annotations

import itertools
from dataclasses import replace

from rtp_ros.domains.tabletop.state.actions import Go, Pick, Use
from rtp_ros.domains.tabletop.state.features import (
    Features,
    Fit,
    GoalStatus,
    Option,
    PickFeatures,
    PlaceFeatures,
    TripFeatures,
    UseFeatures,
)
from rtp_ros.domains.tabletop.state.scene import CYLINDER, HAND, SceneObject, Size, is_table

PROMPT_VERSION = 2
"""Raise this whenever a line's wording changes: adapters are only valid for the one they saw."""

_WIDE_M, _TALL_M = 0.045, 0.08
_BELOW, _ABOVE = (0.72, 0.83, 0.94), (1.05, 1.15, 1.25)
_CLEARANCES_M = {Fit.TIGHT: (0.003, 0.005), Fit.SNUG: (0.008, 0.011, 0.014)}
_COUNTS = ("none", "one", "two", "three", "many")
_DOORS = ("there", "next", "near", "far", "not")
_FITS = ("impossible", "tight", "snug", "loose")
_FAILURES = ("", " Failed once.", " Failed again.")


def traits(item: SceneObject) -> tuple[str, ...]:
    width = "wide" if item.size.width >= _WIDE_M else "narrow"
    height = "tall" if item.size.z >= _TALL_M else "short"
    return tuple(filter(None, (width, height, item.colour, item.shape)))


def look_alikes(option: Option) -> list[Option]:
    """Typical options that have this one's deed, which gives sizes and clearance only roughly."""
    item, (width, height, *_) = option.item, traits(option.item)
    widths = [_WIDE_M * share for share in (_ABOVE if width == "wide" else _BELOW)]
    heights = [_TALL_M * share for share in (_ABOVE if height == "tall" else _BELOW)]
    oblongs = (1.0,) if item.shape == CYLINDER else (1.0, 1.5, 2.0)
    clearances = _CLEARANCES_M.get(Fit.of(option.clearance_m), (option.clearance_m,))
    return [
        replace(option, item=replace(item, size=Size(x, oblong * x, z)), clearance_m=clearance)
        for x, oblong, z, clearance in itertools.product(widths, oblongs, heights, clearances)
    ]


def lines(option: Option) -> tuple[str, str]:
    return action_prompt(option), setting(option.features)


def action_prompt(option: Option) -> str:
    item, action, features = option.item, option.action, option.features
    thing = " ".join(traits(item))
    if item.has_own_name:
        thing += f" ({item.name})"
    if isinstance(action, Pick):
        return f"Pick {thing} {action.grip}:"
    if isinstance(action, Use):
        return f"{action.skill.title()} {thing} {action.way}:"
    if isinstance(action, Go):
        purpose = f" {'with' if item.place == HAND else 'for'} {item.name}" if item.name else ""
        return f"Go to {action.room}{purpose}:"
    if is_table(action.place):
        return f"Place {thing} on {action.place}:"
    assert isinstance(features, PlaceFeatures)
    return f"Place {thing} in {action.place}, {_FITS[features.fit]} fit:"


def setting(features: Features) -> str:
    if isinstance(features, UseFeatures):
        return f"It is another skill.{_FAILURES[features.failures]} Verdict:"
    if isinstance(features, TripFeatures):
        further = (
            ("snuggest", features.to_snuggest)
            if features.holding
            else ("search", features.to_search)
        )
        words = (
            f"{'Carrying' if features.holding else 'Free'}, "
            f"{'work' if features.work_here else 'none'} "
            f"here, work {_DOORS[features.to_work]}, {further[0]} {_DOORS[further[1]]}"
        )
    elif isinstance(features, PickFeatures):
        state = {
            GoalStatus.AGAINST: "misplaced",
            GoalStatus.SILENT: "unmentioned",
            GoalStatus.FOR: "settled",
        }
        words = (
            f"It is {'broken' if features.broken else state[features.staying]} "
            f"{'inside' if features.stowed else 'outside'}, {_FITS[features.grasp]} grasp, "
            f"fits {_COUNTS[features.places]}, {_COUNTS[features.free_places]} free, "
            f"blocks {_COUNTS[features.blocks]}"
        )
    else:
        state = {
            GoalStatus.AGAINST: "unwanted",
            GoalStatus.SILENT: "allowed",
            GoalStatus.FOR: "wanted",
        }
        place = (
            "table" if features.on_table else "taken" if features.occupied else _FITS[features.fit]
        )
        words = (
            f"There is {state[features.going]}, {place}, {_COUNTS[features.free_places]} free, "
            f"{_COUNTS[features.smaller_places]} smaller, {_COUNTS[features.rivals]} rivals"
        )
        words += f" left {_COUNTS[features.rival_places]}" if features.rivals else ""
    words += ", searching" if not isinstance(features, PickFeatures) and features.searching else ""
    words += ", too early" if features.early else ""
    return f"{words}.{_FAILURES[features.failures]} Verdict:"
