"""Gives each condition the subjects of the step before its own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.instructions.demands import Demand
from rtp_ros.domains.tabletop.instructions.parse import Link, Parse
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import Scene


def in_order(demands: Sequence[Demand], parse: Parse, scene: Scene) -> list[Condition]:
    """Returns all their conditions. Steps after one that is not known in full are held back."""
    # An object has one turn: in "stow everything, then put the mug on the left", the second.
    turns: dict[str, int] = {}
    for at, demand in sorted(enumerate(demands), key=lambda pair: pair[1].selection.is_general):
        for one in demand.conditions if not demand.restrains else ():
            if not (one.state and scene.compartment(one.subject)):  # the planner times a drawer
                turns.setdefault(one.subject, at)
    earlier = [
        {at for at, own in enumerate(demands) if demand.node in parse.targets(own.node, Link.THEN)}
        for demand in demands
    ]
    for _ in demands:
        earlier = [own.union(*(earlier[at] for at in own)) for own in earlier]

    goal: list[Condition] = []
    for at in sorted(range(len(demands)), key=lambda at: len(earlier[at])):
        steps = earlier[at] & set(turns.values())
        latest = steps.difference(
            *(earlier[own] - {own} for own in steps if own not in earlier[own])
        )
        before = tuple(name for name, turn in turns.items() if turn in latest)
        if not any(demands[own].selection.awaited for own in earlier[at]):
            for one in demands[at].conditions:
                has_turn = turns.get(one.subject) == at and not one.negated
                goal.append(replace(one, after=before) if has_turn else one)
    return goal
