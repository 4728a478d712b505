"""Gives each condition the subjects of the step before its own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.instructions.demands import Demand
from rtp_ros.domains.tabletop.state.conditions import Condition


def in_order(demands: Sequence[Demand], conditions: Sequence[list[Condition]]) -> list[Condition]:
    """`conditions` are each demand's. Steps after one that is not known in full are held back."""
    # An object has one turn: in "stow everything, then put the mug on the left", the second.
    turns: dict[str, int] = {}
    for at in sorted(range(len(demands)), key=lambda at: demands[at].general):
        for condition in conditions[at] if not demands[at].restrains else ():
            turns.setdefault(condition.subject, at)

    goal: list[Condition] = []
    before: tuple[str, ...] = ()
    held_back = False
    for at, demand in enumerate(demands):
        if not demand.clause.follows:
            before, held_back = (), False
        step = [] if held_back else [name for name, turn in turns.items() if turn == at]
        for one in conditions[at] if not held_back else ():
            has_turn = one.subject in step and not one.negated
            goal.append(replace(one, after=before) if has_turn else one)
        before = tuple(step) or before
        held_back |= bool(demand.awaited)
    return goal
