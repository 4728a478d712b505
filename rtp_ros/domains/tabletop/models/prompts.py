"""The text that the policy and the reflector read. Each verb words its own part.

Each option is two short lines. The action prompt says what would be done to what; it names every
trait that perception reports, so test-time learning can tie a failure to any of them. The state
prompt says how things stand, and names no object. Both recur from step to step, so both are cached.
"""

from __future__ import annotations

from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.features import Features, Option

PROMPT_VERSION = 2
"""Raise this whenever a line's wording changes: adapters are only valid for the one they saw."""

_FAILURES = ("", " Failed once.", " Failed again.")


def lines(option: Option) -> tuple[str, str]:
    """Returns the action prompt and the state prompt."""
    return action_prompt(option), state_prompt(option.features)


def action_prompt(option: Option) -> str:
    """Returns what would be done to what."""
    return f"{verb_of(option.action).prompt(option.action, option)}:"


def state_prompt(features: Features) -> str:
    """Returns how things stand."""
    return f"{features.words()}.{_FAILURES[features.failures]} Verdict:"
