"""Adds to a goal how things are to be gripped, and what is to be remembered for later goals."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.instructions.demands import Demand, keep, preference_for
from rtp_ros.domains.tabletop.instructions.finder import Finder
from rtp_ros.domains.tabletop.instructions.parse import MANNERS, Link, Node, Role, bare
from rtp_ros.domains.tabletop.state.conditions import NOTHING, Condition
from rtp_ros.domains.tabletop.state.conversation import Preference
from rtp_ros.domains.tabletop.state.scene import TABLE
from rtp_ros.support.errors import ErrorCode, TaskError

_GRIPS = (MANNERS[Role.GENTLY], MANNERS[Role.FIRMLY])


def with_manners(
    goal: list[Condition], demands: Sequence[Demand], finder: Finder
) -> list[Condition]:
    """Returns the goal with its grips and standing preferences."""
    parse, scene = finder.parse, finder.scene
    moving = [own.selection.things for own in demands if not own.restrains]
    grips = {item.name: preference_for(item, finder, "grip") for own in moving for item in own}
    for node in parse.sources(Link.HOW):
        manners = parse.targets(node, Link.HOW)
        grip = [str(manner) for manner in manners if manner in _GRIPS]
        if len(grip) > 1:
            raise TaskError(
                ErrorCode.CONFLICTING_GOAL, f"{str(node)!r} cannot be gripped in two ways"
            )
        demand = next((own for own in demands if own.node == node), None)
        things = demand.selection.things if demand else finder.fitting(node, scene.objects)
        if not demand and finder.describe(node)[0].is_pronoun:
            things = [item for own in moving for item in own]
        grips |= {item.name: grip[0] for item in things if grip}
        if MANNERS[Role.ALWAYS] in manners:
            standing = _preference(node, demand, "".join(grip))
            absent = Condition(standing.things, standing.place or TABLE, fallbacks=(NOTHING,))
            goal = goal or [one for item in things for one in keep(item, scene)] or [absent]
            goal = [replace(goal[0], standing=(*goal[0].standing, standing)), *goal[1:]]
    return [
        one if one.negated else replace(one, grip=grips.get(one.subject) or one.grip)
        for one in goal
    ]


def _preference(node: Node, demand: Demand | None, grip: str) -> Preference:
    wanted = [one for own in (demand.wanted if demand else ()) for one in own]
    is_a_ban = demand and demand.avoided
    if len(wanted) > 1 or any(one.relation for one in wanted) or is_a_ban or not (wanted or grip):
        why = "only one place or one grip can be remembered for a kind of thing; a ban is a rule"
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, why)
    return Preference(" ".join(bare(node.words)), wanted[0].place if wanted else "", grip)
