"""All the text that the policy and the reflector read.

Each option is two short lines. The deed says what would be done to what; it names every trait
that perception reports, so test-time learning can tie a failure to any of them. The setting says
how things stand, and names no object. Both recur from step to step, so both are cached.
"""

from __future__ import annotations

import itertools
from dataclasses import replace

from rtp_ros.core.actions import Go, Pick, Use
from rtp_ros.core.facts import Facts, Fit, Option, PickFacts, PlaceFacts, TripFacts, UseFacts, Wish
from rtp_ros.core.scene import CYLINDER, HAND, SceneObject, Size, is_table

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
    return deed(option), setting(option.facts)


def deed(option: Option) -> str:
    item, action, facts = option.item, option.action, option.facts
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
    assert isinstance(facts, PlaceFacts)
    return f"Place {thing} in {action.place}, {_FITS[facts.fit]} fit:"


def setting(facts: Facts) -> str:
    if isinstance(facts, UseFacts):
        return f"It is another skill.{_FAILURES[facts.failures]} Verdict:"
    if isinstance(facts, TripFacts):
        further = ("snuggest", facts.to_snuggest) if facts.holding else ("search", facts.to_search)
        words = (
            f"{'Carrying' if facts.holding else 'Free'}, {'work' if facts.work_here else 'none'} "
            f"here, work {_DOORS[facts.to_work]}, {further[0]} {_DOORS[further[1]]}"
        )
    elif isinstance(facts, PickFacts):
        state = {Wish.AGAINST: "misplaced", Wish.SILENT: "unmentioned", Wish.FOR: "settled"}
        words = (
            f"It is {'broken' if facts.broken else state[facts.staying]} "
            f"{'inside' if facts.stowed else 'outside'}, {_FITS[facts.grasp]} grasp, "
            f"fits {_COUNTS[facts.places]}, {_COUNTS[facts.free_places]} free, "
            f"blocks {_COUNTS[facts.blocks]}"
        )
    else:
        state = {Wish.AGAINST: "unwanted", Wish.SILENT: "allowed", Wish.FOR: "wanted"}
        place = "table" if facts.on_table else "taken" if facts.occupied else _FITS[facts.fit]
        words = (
            f"There is {state[facts.going]}, {place}, {_COUNTS[facts.free_places]} free, "
            f"{_COUNTS[facts.smaller_places]} smaller, {_COUNTS[facts.rivals]} rivals"
        )
        words += f" left {_COUNTS[facts.rival_places]}" if facts.rivals else ""
    words += ", searching" if not isinstance(facts, PickFacts) and facts.searching else ""
    words += ", too early" if facts.early else ""
    return f"{words}.{_FAILURES[facts.failures]} Verdict:"
