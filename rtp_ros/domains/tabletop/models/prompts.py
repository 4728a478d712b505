"""The text that the policy and the reflector read. Each verb words its own part.

Each option is two short lines. The action prompt says what would be done to what; it names every
trait that perception reports, so test-time learning can tie a failure to any of them. The state
prompt says how things stand, and names no object. Both recur from step to step, so both are cached.
"""

from __future__ import annotations

import itertools
from dataclasses import replace

from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.features import TALL_M, WIDE_M, Features, Fit, Option, traits
from rtp_ros.domains.tabletop.state.scene import CYLINDER, Size

PROMPT_VERSION = 2
"""Raise this whenever a line's wording changes: adapters are only valid for the one they saw."""

_BELOW, _ABOVE = (0.72, 0.83, 0.94), (1.05, 1.15, 1.25)
_CLEARANCES_M = {Fit.TIGHT: (0.003, 0.005), Fit.SNUG: (0.008, 0.011, 0.014)}
_FAILURES = ("", " Failed once.", " Failed again.")


def look_alikes(option: Option) -> list[Option]:
    """Returns typical options with the same action prompt, which gives sizes only roughly."""
    item, (width, height, *_) = option.item, traits(option.item)
    widths = [WIDE_M * share for share in (_ABOVE if width == "wide" else _BELOW)]
    heights = [TALL_M * share for share in (_ABOVE if height == "tall" else _BELOW)]
    oblongs = (1.0,) if item.shape == CYLINDER else (1.0, 1.5, 2.0)
    clearances = _CLEARANCES_M.get(Fit.of(option.clearance_m), (option.clearance_m,))
    return [
        replace(option, item=replace(item, size=Size(x, oblong * x, z)), clearance_m=clearance)
        for x, oblong, z, clearance in itertools.product(widths, oblongs, heights, clearances)
    ]


def lines(option: Option) -> tuple[str, str]:
    """Returns the action prompt and the state prompt."""
    return action_prompt(option), state_prompt(option.features)


def action_prompt(option: Option) -> str:
    """Returns what would be done to what."""
    return f"{verb_of(option.action).prompt(option.action, option)}:"


def state_prompt(features: Features) -> str:
    """Returns how things stand."""
    return f"{features.words()}.{_FAILURES[features.failures]} Verdict:"
