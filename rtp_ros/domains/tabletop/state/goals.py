"""What conditions ask for together, once preferences are settled and the order is counted."""

from __future__ import annotations

import graphlib
from collections.abc import Sequence

from rtp_ros.domains.tabletop.state.conditions import EVERY_ROOM, NOTHING, Condition
from rtp_ros.domains.tabletop.state.scene import CUPBOARD, TABLE, Scene, thing_of
from rtp_ros.support.errors import ErrorCode, TaskError

Goal = Sequence[Condition]


def settled(goal: Goal, scene: Scene) -> list[Condition]:
    """The goal with each choice made, and with each `after` naming all that comes earlier."""
    return [plain for condition in goal for plain in _settle(condition, goal, scene)]


def unmet(goal: Goal, scene: Scene) -> list[Condition]:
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

    states: dict[str, str] = {}
    for state in (str(c) for c in goal if c.state):
        if (other := states.setdefault(thing_of(state), state)) != state:
            why = f"these cannot all hold, since a thing has one state at a time: {other}; {state}"
            raise TaskError(ErrorCode.CONFLICTING_GOAL, why)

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
    plain = _choose(condition, goal, scene)
    stowed = (one.subject for one in plain if one.place == CUPBOARD and not one.negated)
    return [*plain, *(Condition(n, bowl, True) for n in stowed for bowl in scene.outside_cupboard)]


def _choose(condition: Condition, goal: Goal, scene: Scene) -> list[Condition]:
    if not (condition.fallbacks or condition.after):
        return [condition]
    earlier = set(condition.after)
    while more := {name for one in earlier for name in _earlier(goal, one)} - earlier:
        earlier |= more
    after = dict.fromkeys(c.chosen(scene) for c in goal if c.subject in earlier)
    after.pop(NOTHING, None)
    name, place, negated = condition.chosen(scene), condition.place, condition.negated
    # To bring every choice is not to choose.
    surplus = set(condition.choices) & set(scene.placed) - {c.chosen(scene) for c in goal}
    return [
        *([] if name == NOTHING else [Condition(name, place, negated, after=tuple(after))]),
        *(Condition(other, place, True) for other in sorted(surplus) if scene.find(other)),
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
        if str(condition) not in known:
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
    if condition.place not in (CUPBOARD, TABLE, *scene.places):
        kind = "place" if scene.rooms else "compartment"
        raise absent(f"no {kind} is named {condition.place!r}", scene.places[not scene.rooms :])
