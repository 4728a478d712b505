"""Turns the clauses of a reading into goal conditions on the objects of a scene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rtp_ros.core.conditions import Condition
from rtp_ros.core.errors import ErrorCode, TaskError
from rtp_ros.core.goals import check_goal, unmet
from rtp_ros.core.scene import CUPBOARD, ELSEWHERE, HAND, TABLE, Scene, SceneObject
from rtp_ros.instructions import lexicon
from rtp_ros.instructions.descriptions import Description, describe
from rtp_ros.instructions.places import find_places, is_in
from rtp_ros.instructions.selectors import MOVED, NOTED, STAY, SWAP, Clause, Phrase, Selector
from rtp_ros.instructions.things import Context, find_things, matching, not_grounded

_OPPOSITE = {TABLE: CUPBOARD, CUPBOARD: TABLE}


@dataclass
class _Demand:
    """A clause, with the objects that it is about."""

    clause: Clause
    parts: list[Description]
    things: list[SceneObject] = field(default_factory=list)
    spared: list[SceneObject] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)

    @property
    def general(self) -> bool:
        return any(part.plural for part in self.parts)

    @property
    def restrains(self) -> bool:
        """Whether it says only what not to do."""
        place, avoid = self.clause.place, self.clause.avoid
        return place[0] in (STAY, NOTED) if place else not lexicon.TABLE_WORDS & set(avoid)


def ground(clauses: Sequence[Clause], scene: Scene) -> list[Condition]:
    """The goal that the clauses set: never empty, and free of conflicts."""
    demands = [_Demand(clause, describe(clause.selector.things, scene)) for clause in clauses]
    for position in sorted(range(len(demands)), key=lambda i: _dependence(demands[i])):
        demand = demands[position]
        others = [d for d in demands if d is not demand and d.clause.place != (NOTED,)]
        previous = demands[position - 1].things if position else []
        if demand.clause.selector.things == (MOVED,):
            moved = [item for other in others if not other.restrains for item in other.things]
            demand.things = moved or list(scene.objects)
        else:
            taken = [item for other in others for item in other.things]
            _select(demand, scene, Context(taken, previous))
        demand.conditions += _conditions(demand, previous, scene)

    goal = [
        condition
        for demand in demands
        for condition in demand.conditions
        if not any(_overrides(other, demand, condition, scene) for other in demands)
    ]
    bound = {condition.subject for condition in goal}
    for demand in demands:
        goal += (c for item in demand.spared if item.name not in bound for c in _keep(item))
    goal = list(dict.fromkeys(goal))
    check_goal(goal, scene)
    if not goal or (all(demand.restrains for demand in demands) and not unmet(goal, scene)):
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, "this asks for nothing to be moved")
    return goal


def _dependence(demand: _Demand) -> int:
    """Clauses that lean on others are grounded after them."""
    if demand.clause.selector.things == (MOVED,):
        return 3
    if any(part.other for part in demand.parts):
        return 2
    return 0 if any(part.index for part in demand.parts) else 1


def _select(demand: _Demand, scene: Scene, context: Context) -> None:
    clause = demand.clause
    if "or" in clause.selector.things and not (demand.general or demand.restrains):
        raise not_grounded(f"{' '.join(clause.selector.things)!r} leaves the choice open", scene)
    target = _side(clause, scene)
    unsettled = [
        item for item in scene.objects if target and not is_in(item.place, [target], scene)
    ]
    context = replace(context, unsettled=unsettled)
    source = find_places(clause.selector.source, scene) if clause.selector.source else []
    among = [item for item in scene.objects if not source or is_in(item.place, source, scene)]

    chosen: dict[int, list[SceneObject]] = {}
    for position, part in sorted(enumerate(demand.parts), key=lambda pair: not pair[1].index):
        taken = [*context.taken, *(item for found in chosen.values() for item in found)]
        local = replace(context, taken=taken, previous=chosen.get(position - 1, context.previous))
        if not source or matching(part, among):
            found = find_things(part, among, scene, local)
        else:
            found = _already_gone(demand, part, source, target, scene, local)
        if part.plural and target and source == [_OPPOSITE[target]]:
            # To clear the table is also to leave what is stowed in the cupboard.
            found += (o for o in matching(part, scene.objects) if o not in unsettled)
        chosen[position] = found
    things = list(dict.fromkeys(item for i in sorted(chosen) for item in chosen[i]))

    excepted = [item for one in clause.exceptions for item in _excepted(one, things, scene)]
    demand.things = [item for item in things if item not in excepted]
    demand.spared = [item for item in things if item in excepted]


def _side(clause: Clause, scene: Scene) -> str:
    """`table` or `cupboard`, if that is all that the clause asks for."""
    if not clause.place:
        return CUPBOARD if lexicon.TABLE_WORDS & set(clause.avoid) else ""
    if clause.place[0] in (STAY, SWAP, NOTED):
        return ""
    place, *others = find_places(clause.place, scene)
    elsewhere = lexicon.DIFFERENT & set(clause.place)
    return place if place in _OPPOSITE and not others and not elsewhere else ""


def _already_gone(
    demand: _Demand,
    part: Description,
    source: list[str],
    target: str,
    scene: Scene,
    context: Context,
) -> list[SceneObject]:
    """Nothing at the source fits: either the work is done, or the user is mistaken."""
    found = find_things(replace(part, count=None), scene.objects, scene, context)
    if part.plural and target and HAND not in source:
        if source != [_OPPOSITE[target]]:
            demand.conditions += (
                c for item in found if _in_play(item) for s in source for c in _avoid(item, s)
            )
        return []
    if target and not part.plural and found[0] not in context.unsettled:
        return found
    thing = "nothing" if part.vague else f"no {str(part)!r}"
    places = ", ".join(f"{item.name} ({item.place})" for item in scene.objects)
    raise TaskError(
        ErrorCode.NOT_GROUNDED, f"{thing} is at {' or '.join(source)!r}; there is: {places}"
    )


def _excepted(selector: Selector, things: list[SceneObject], scene: Scene) -> list[SceneObject]:
    source = find_places(selector.source, scene) if selector.source else []
    among = [item for item in scene.objects if not source or is_in(item.place, source, scene)]
    found: list[SceneObject] = []
    for part in describe(selector.things, scene):
        # In "whatever is not red" and "not a box", a whole kind is excepted.
        part.plural |= not part.vague and (not part.has_head or part.words[0] == "a")
        # In "the cylinders except the blue one", that is a cylinder.
        inside = [item for item in among if item in things]
        pool = inside if len(things) > 1 and matching(part, inside) else among
        found += find_things(
            part, pool, scene, Context(found, found[-1:] or things[:1] * (len(things) == 1))
        )
    return found


def _conditions(demand: _Demand, previous: list[SceneObject], scene: Scene) -> list[Condition]:
    place, things = demand.clause.place, demand.things
    if place == (NOTED,):
        return []
    if place == (SWAP,):
        if len(things) != 2 or things[0].place == things[1].place or not all(map(_keep, things)):
            raise not_grounded("a swap takes two objects that rest in different places", scene)
        return [Condition(a.name, b.place) for a, b in zip(things, things[::-1], strict=True)]
    if place[:1] == (STAY,):
        place = place[1:]
        # "Leave the rest on the table" does not ask for stowed things to be taken out.
        if not place or any(part.other for part in demand.parts):
            return [condition for item in things for condition in _keep(item)]

    wanted = _destinations(place, previous, scene) if place else []
    if "and" in place and len(wanted) > len(things) > 0:
        problem = f"{things[0].name} cannot be in {' and '.join(wanted)} at once"
        raise TaskError(ErrorCode.CONFLICTING_GOAL, problem)
    avoided = find_places(demand.clause.avoid, scene) if demand.clause.avoid else []
    if HAND in (*wanted, *avoided):
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, "a task cannot end with an object in the hand")
    if len(wanted) > 1 and CUPBOARD not in wanted:
        avoided += (space.name for space in scene.compartments if space.name not in wanted)
    conditions = []
    for item in things:
        if len(wanted) == 1 or (wanted and TABLE not in wanted):
            conditions.append(Condition(item.name, wanted[0] if len(wanted) == 1 else CUPBOARD))
        if wanted == [CUPBOARD] and item.stowed and lexicon.DIFFERENT & set(place):
            conditions += _avoid(item, item.place)
        if wanted or _in_play(item):
            conditions += (condition for one in avoided for condition in _avoid(item, one))
    return conditions


def _destinations(place: Phrase, previous: list[SceneObject], scene: Scene) -> list[str]:
    if place in (("its", "place"), ("its", "spot")) and len(previous) == 1 and previous[0].stowed:
        return [previous[0].place]
    return find_places(place, scene)


def _in_play(item: SceneObject) -> bool:
    """No condition on a broken or lost object can hold, so none is set without need."""
    return not item.broken and item.place != ELSEWHERE


def _keep(item: SceneObject) -> list[Condition]:
    return [Condition(item.name, item.place)] if _in_play(item) and item.place != HAND else []


def _avoid(item: SceneObject, place: str) -> list[Condition]:
    if place in _OPPOSITE:
        return [Condition(item.name, _OPPOSITE[place])]
    return [Condition(item.name, place, negated=True)]


def _overrides(special: _Demand, general: _Demand, condition: Condition, scene: Scene) -> bool:
    """Whether one clause makes an exception to another: "stow everything, but leave the mug"."""
    covered, excepted = set(general.things), set(special.things)
    if condition.negated or not general.general or covered <= excepted:
        return False
    if not (
        not special.general or excepted < covered or (special.restrains and not general.restrains)
    ):
        return False
    own = [other for other in special.conditions if other.subject == condition.subject]
    places = [TABLE, *(space.name for space in scene.compartments)]
    return not any(all(one.allows(place) for one in (condition, *own)) for place in places)
