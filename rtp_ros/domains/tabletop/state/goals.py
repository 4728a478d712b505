"""What conditions ask for together, once preferences are settled and the order is counted."""

from __future__ import annotations

import graphlib
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.state.conditions import EVERY_ROOM, NOTHING, Condition
from rtp_ros.domains.tabletop.state.drawers import is_too_tall
from rtp_ros.domains.tabletop.state.relations import ON, ORIGIN, SIDES, is_flat
from rtp_ros.domains.tabletop.state.scene import (
    CLOSED,
    CUPBOARD,
    FEASIBLE_CLEARANCE_M,
    OPEN,
    TABLE,
    Scene,
    is_table,
    thing_of,
)
from rtp_ros.support.errors import ErrorCode, TaskError

Goal = Sequence[Condition]


def settled(goal: Goal, scene: Scene) -> list[Condition]:
    """Returns the goal with fallbacks resolved, and each `after` naming all that comes earlier."""
    return [plain for condition in goal for plain in _settle(condition, goal, scene)]


def unmet(goal: Goal, scene: Scene) -> list[Condition]:
    """Returns the conditions that do not hold, or that were met out of turn."""
    plain = settled(goal, scene)

    def is_met(one: Condition) -> bool:
        in_turn = bool(one.state) or not is_out_of_turn(plain, one.subject, scene)
        return one.holds(scene) and in_turn

    return [c for c in goal if not all(map(is_met, _settle(c, goal, scene)))]


def allows(plain: Goal, name: str, place: str) -> bool:
    """Whether a settled goal is content with the named object being in `place`."""
    return all(condition.allows(place) for condition in plain if condition.subject == name)


def is_early(plain: Goal, name: str, scene: Scene) -> bool:
    """Whether a settled goal wants something done before this object is set down."""
    earlier = _earlier(plain, name)
    return any(
        not c.holds(scene) or _overtook(plain, c.subject, scene)
        for c in plain
        if c.subject in earlier
    )


def is_out_of_turn(plain: Goal, name: str, scene: Scene) -> bool:
    """Whether it was set down too soon. What stood in its place all along has no turn to miss."""
    return name in scene.placed and (is_early(plain, name, scene) or _overtook(plain, name, scene))


def check_goal(goal: Goal, scene: Scene) -> None:
    """Raises unless all that is named may be there, and the conditions can hold together."""
    for condition in goal:
        _check_names(condition, goal, scene)
    steps = {c.subject: _earlier(goal, c.subject) for c in goal}
    try:
        graphlib.TopologicalSorter(steps).prepare()
    except graphlib.CycleError as error:
        ring = " before ".join(error.args[1])
        raise TaskError(ErrorCode.CONFLICTING_GOAL, f"no order has {ring}") from error

    _check_relations(goal)
    states: dict[str, str] = {}
    for state in (str(c) for c in goal if c.state):
        if (other := states.setdefault(thing_of(state), state)) != state:
            why = f"these cannot all hold, since a thing has one state at a time: {other}; {state}"
            raise TaskError(ErrorCode.CONFLICTING_GOAL, why)

    _check_headroom(goal, scene)
    plain, claimed = [c for c in settled(goal, scene) if not c.state], dict[str, str]()
    for name, condition in {c.subject: c for c in plain if c.place != EVERY_ROOM}.items():
        places = [r.name for r in scene.rooms] if condition.is_on_robot(scene) else scene.places
        own = [c for c in plain if c.subject == name and c.place != EVERY_ROOM]
        if not (allowed := [place for place in places if allows(own, name, place)]):
            together = "; ".join(map(str, own))
            raise TaskError(ErrorCode.CONFLICTING_GOAL, f"these cannot all hold: {together}")
        only = allowed[0]
        takes_one = (space := scene.compartment(only)) and not space.several
        if len(allowed) == 1 and takes_one and claimed.setdefault(only, name) != name:
            raise TaskError(
                ErrorCode.CONFLICTING_GOAL,
                f"{only} takes one object, but both {claimed[only]} and {name} are to go there",
            )


def _settle(condition: Condition, goal: Goal, scene: Scene) -> list[Condition]:
    plain = [_in_or_on(one, scene) for one in _choose(condition, goal, scene)]
    stowed = (one.subject for one in plain if one.place == CUPBOARD and not one.negated)
    return [*plain, *(Condition(n, bowl, True) for n in stowed for bowl in scene.outside_cupboard)]


def _in_or_on(condition: Condition, scene: Scene) -> Condition:
    """Rewrites `on` a container as `in` it, or the reverse, to suit the object's size.

    A plate is a compartment to a small thing, and a top to one that may overhang its floor.
    """
    space = scene.compartment(condition.reference or condition.place)
    if space is None or (item := scene.find(condition.subject)) is None:
        return condition
    if condition.relation == ON and (not space.outer or item.size.length <= space.size.width / 2):
        return replace(condition, place=space.name, relation="", reference="")
    overhangs = space.clearance(item.size) < FEASIBLE_CLEARANCE_M
    if not (condition.relation or condition.negated) and space.outer and overhangs:
        return condition.relating(ON, space.name) if is_flat(space) else condition
    return condition


def _choose(condition: Condition, goal: Goal, scene: Scene) -> list[Condition]:
    if not (condition.fallbacks or condition.after):
        return [condition]
    earlier = set(condition.after)
    while more := {name for one in earlier for name in _earlier(goal, one)} - earlier:
        earlier |= more
    after = dict.fromkeys(c.chosen(scene) for c in goal if c.subject in earlier)
    after.pop(NOTHING, None)
    name, plain = condition.chosen(scene), replace(condition, fallbacks=(), after=())
    # Only the chosen thing may go there, so any other choice that was set down must be taken out.
    surplus = set(condition.choices) & set(scene.placed) - {c.chosen(scene) for c in goal}
    return [
        *([] if name == NOTHING else [replace(plain, subject=name, after=tuple(after))]),
        *(
            replace(plain, subject=other, negated=True)
            for other in sorted(surplus)
            if scene.find(other)
        ),
    ]


def _earlier(goal: Goal, name: str) -> set[str]:
    return {other for condition in goal if condition.subject == name for other in condition.after}


def _overtook(plain: Goal, name: str, scene: Scene) -> bool:
    later = scene.placed[scene.placed.index(name) + 1 :] if name in scene.placed else ()
    return not _earlier(plain, name).isdisjoint(later)


def _check_names(condition: Condition, goal: Goal, scene: Scene) -> None:
    def absent(what: str, names: Sequence[str]) -> TaskError:
        there = ", ".join(names) or "nothing"
        return TaskError(ErrorCode.NOT_GROUNDED, f"{what}; there is: {there}")

    if condition.state:
        known = list(dict.fromkeys((*scene.states, *(offer.makes for offer in scene.offers))))
        can_move = scene.is_shut(condition.subject) or f"{condition.subject} {OPEN}" in scene.states
        if str(condition) not in known and not (can_move and condition.state in (OPEN, CLOSED)):
            raise absent(f"no skill makes '{condition}'", known)
        return
    if strays := set(condition.after) - {other.subject for other in goal}:
        why = f"'{condition}' comes after {min(strays)!r}, which is the subject of no condition"
        raise TaskError(ErrorCode.INVALID_GOAL, why)
    if condition.fallbacks and (condition.negated or NOTHING in condition.choices[:-1]):
        why = f"'{condition}': 'else' goes with no 'not', and 'nothing' can only come last"
        raise TaskError(ErrorCode.INVALID_GOAL, why)
    if condition.is_on_robot(scene):
        if condition.place != EVERY_ROOM and scene.room(condition.place) is None:
            raise absent(f"no room is named {condition.place!r}", [r.name for r in scene.rooms])
        return
    may_be_absent = scene.unsearched or NOTHING in condition.fallbacks
    if not (may_be_absent or any(map(scene.find, condition.choices))):
        wanted = " or ".join(map(repr, condition.choices))
        where = "in any room" if scene.rooms else "in view"
        raise absent(f"no {wanted} is {where}", [item.name for item in scene.objects])
    if condition.place == CUPBOARD and not (condition.negated or scene.compartments or scene.rooms):
        why = "no compartment is measured, and no bowl, basket, tray or plate is in view"
        raise TaskError(ErrorCode.NOT_GROUNDED, f"there is nowhere to put things away: {why}")
    if condition.subject in (condition.reference, condition.place) and (
        condition.relation or scene.is_container(condition.subject)
    ):
        raise TaskError(ErrorCode.CONFLICTING_GOAL, f"'{condition}' relates a thing to itself")
    if condition.relation:
        _check_reference(condition, scene)
    elif condition.place not in (CUPBOARD, TABLE, *scene.places):
        kind = "place" if scene.rooms else "compartment"
        raise absent(f"no {kind} is named {condition.place!r}", scene.places[not scene.rooms :])


def _check_headroom(goal: Goal, scene: Scene) -> None:
    shut = {c.subject for c in goal if c.state == CLOSED}
    for one in (c for c in goal if c.place in shut and not c.negated):
        item, drawer = scene.find(one.chosen(scene)), scene.compartment(one.place)
        if item and drawer and drawer.slide and is_too_tall(item, drawer):
            height, clear = 1000 * item.size.z, 1000 * drawer.slide.clear_m
            raise TaskError(
                ErrorCode.CONFLICTING_GOAL,
                f"the {item.name} is {height:.0f} mm tall, "
                f"and the {drawer.name} shuts on no more than {clear:.0f} mm",
            )


def _check_reference(condition: Condition, scene: Scene) -> None:
    name, space = condition.reference, scene.compartment(condition.reference)
    if condition.relation in SIDES and scene.rooms:
        why = f"'{condition}': a robot that drives about has no fixed sides; write 'next to'"
        raise TaskError(ErrorCode.INVALID_GOAL, why)
    if name == ORIGIN and condition.relation not in SIDES:
        raise TaskError(ErrorCode.INVALID_GOAL, f"'{condition}': '{ORIGIN}' goes only with a side")
    if condition.relation == ON and space and not (space.outer or is_flat(space)):
        why = f"'{condition}': the arm can put things in the {name}, but not on top of it"
        raise TaskError(ErrorCode.NOT_GROUNDED, why)
    if not (space or scene.find(name) or name == ORIGIN or scene.unsearched):
        names = (*(o.name for o in scene.objects), *(s.name for s in scene.compartments))
        there = ", ".join(dict.fromkeys(names))
        raise TaskError(ErrorCode.NOT_GROUNDED, f"no {name!r} is in view; there is: {there}")


def _check_relations(goal: Goal) -> None:
    """Raises if things are to stand on each other, or a thing is to be in two ways at once."""
    wanted = [c for c in goal if c.relation and not c.negated]
    axes = {ON: ("z", 1), "left of": ("y", 1), "right of": ("y", -1)}
    axes |= {"behind": ("x", 1), "in front of": ("x", -1)}
    order: graphlib.TopologicalSorter[tuple[str, str]] = graphlib.TopologicalSorter()
    for one in (c for c in wanted if c.relation in axes):
        axis, sign = axes[one.relation]
        reference = f"{one.subject} at first" if one.reference == ORIGIN else one.reference
        order.add(*((axis, name) for name in (one.subject, reference)[::sign]))
    try:
        order.prepare()
    except graphlib.CycleError as error:
        names = {name for _, name in error.args[1]}
        together = "; ".join(str(c) for c in wanted if c.subject in names)
        raise TaskError(ErrorCode.CONFLICTING_GOAL, f"these cannot all hold: {together}") from error
    for one in wanted:
        for other in (c for c in goal if c.subject == one.subject and c != one):
            is_same = (one.relation, one.reference) == (other.relation, other.reference)
            is_a_base = other.relation == ON or is_table(other.place)
            two_bases = one.relation == ON and is_a_base and not (is_same or other.negated)
            if two_bases or (is_same and other.negated):
                why = f"these cannot all hold: {one}; {other}"
                raise TaskError(ErrorCode.CONFLICTING_GOAL, why)
