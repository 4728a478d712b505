"""Turns the clauses of a reading into goal conditions on the objects of a scene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.demands import (
    Demand,
    in_play,
    keep,
    keep_out,
    only_table,
    select,
)
from rtp_ros.domains.tabletop.instructions.ordering import in_order
from rtp_ros.domains.tabletop.instructions.places import find_places, find_sources, is_in
from rtp_ros.domains.tabletop.instructions.rooms import find_room
from rtp_ros.domains.tabletop.instructions.selectors import MOVED, NOTED, STAY, SWAP, Clause, Phrase
from rtp_ros.domains.tabletop.instructions.things import Context, not_grounded
from rtp_ros.domains.tabletop.state.conditions import ROBOT, SEARCHED, Condition
from rtp_ros.domains.tabletop.state.goals import check_goal, unmet
from rtp_ros.domains.tabletop.state.scene import CUPBOARD, HAND, TABLE, Scene, SceneObject, is_table
from rtp_ros.support.errors import ErrorCode, TaskError


def ground(clauses: Sequence[Clause], scene: Scene) -> list[Condition]:
    """The goal that the clauses set: never empty, and free of conflicts."""
    demands = [Demand.of(c, scene) for c in clauses if c.selector.things != (ROBOT,)]
    for position in sorted(range(len(demands)), key=lambda i: _dependence(demands[i])):
        demand = demands[position]
        others = [d for d in demands if d is not demand and d.clause.place != (NOTED,)]
        previous = demands[position - 1].things if position else []
        if demand.clause.selector.things == (MOVED,):
            moved = [item for other in others if not other.restrains for item in other.things]
            demand.things = moved or [o for o in scene.objects if not scene.is_container(o.name)]
        else:
            taken = [item for other in others for item in other.things]
            select(demand, scene, Context(taken, previous))
        demand.conditions += _with_choices(demand, _conditions(demand, previous, scene), scene)

    standing = [
        [c for c in d.conditions if not any(_overrides(other, d, c, scene) for other in demands)]
        for d in demands
    ]
    goal = in_order(demands, standing)
    bound = {condition.subject for condition in goal}
    for demand in demands:
        goal += (c for item in demand.spared if item.name not in bound for c in keep(item, scene))
    visit = _visit(clauses, scene)
    goal = list(dict.fromkeys((*goal, *_search(demands, goal, visit, scene), *visit)))
    check_goal(goal, scene)
    is_ban = not visit and all(demand.restrains for demand in demands)
    if not goal or (is_ban and not unmet(goal, scene)):
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, "this asks for nothing to be moved")
    clears = tuple(dict.fromkeys(place for d in demands for place in _cleared(d, scene)))
    return [replace(condition, clears=clears) for condition in goal]


def _cleared(demand: Demand, scene: Scene) -> list[str]:
    """The places from which a clause about all things, or all of a kind, would move any."""
    clause = demand.clause
    is_open = any(part.plural and part.count is None for part in demand.parts)
    if not is_open or clause.place[:1] in ((STAY,), (SWAP,), (NOTED,)):
        return []
    source = find_sources(clause.selector.source, scene) or scene.places
    wanted = [c.place for c in demand.conditions if not c.negated]
    if clause.place and clause.place[0] != "its":
        wanted = find_places(clause.place, scene)
    avoided = find_places(clause.avoid, scene) if clause.avoid else []
    return [
        place
        for place in scene.places
        if is_in(place, source, scene)
        and (is_in(place, avoided, scene) or (wanted and not is_in(place, wanted, scene)))
    ]


def _visit(clauses: Sequence[Clause], scene: Scene) -> list[Condition]:
    """Where the robot is to end up. A room on its way sets no condition."""
    visit: list[Condition] = []
    for clause in clauses:
        if clause.selector.things != (ROBOT,):
            visit = [] if clause.follows else visit
        elif not scene.rooms:
            raise TaskError(ErrorCode.NOT_UNDERSTOOD, "this robot cannot go anywhere")
        elif not clause.place:
            raise TaskError(ErrorCode.NOT_UNDERSTOOD, "say which room to go to")
        else:
            room = find_room(clause.place, scene)
            place = room.table if room else find_places(clause.place, scene)[0]
            if place not in scene.places:
                raise TaskError(ErrorCode.NOT_UNDERSTOOD, "say which room to go to")
            visit = [Condition(ROBOT, scene.room_of(place))]
    return visit


def _search(
    demands: Sequence[Demand], goal: list[Condition], visit: list[Condition], scene: Scene
) -> list[Condition]:
    """What keeps the robot looking while the goal may yet grow."""
    awaited = {room for demand in demands for room in demand.awaited}
    if len(awaited) == 1 < len(scene.unsearched) and not visit:
        return [Condition(ROBOT, min(awaited))]
    return [SEARCHED] if awaited or (scene.unsearched and not goal and not visit) else []


def _with_choices(demand: Demand, conditions: list[Condition], scene: Scene) -> list[Condition]:
    """A ban holds for each choice that is there."""
    result: list[Condition] = []
    for one in conditions:
        fallbacks = demand.fallbacks.get(one.subject, ())
        if one.negated and fallbacks:
            present = filter(scene.find, (one.subject, *fallbacks))
            result += (replace(one, subject=name) for name in present)
        else:
            result.append(replace(one, fallbacks=fallbacks))
    return result


def _dependence(demand: Demand) -> int:
    """Clauses that lean on others are grounded after them."""
    if demand.clause.selector.things == (MOVED,):
        return 3
    if any(part.other for part in demand.parts):
        return 2
    return 0 if any(part.index for part in demand.parts) else 1


def _conditions(demand: Demand, previous: list[SceneObject], scene: Scene) -> list[Condition]:
    place, things = demand.clause.place, demand.things
    if place == (NOTED,):
        return []
    if place == (SWAP,):
        if scene.unsearched and (demand.awaited or any(part.sought for part in demand.parts)):
            demand.awaited = scene.unsearched
            return []
        resting = [item for item in things if keep(item, scene)]
        if len(things) != 2 or things[0].place == things[1].place or resting != things:
            raise not_grounded("a swap takes two objects that rest in different places", scene)
        return [Condition(a.name, b.place) for a, b in zip(things, things[::-1], strict=True)]
    if place[:1] == (STAY,):
        place = place[1:]
        # "Leave the rest on the table" does not ask for stowed things to be taken out.
        if not place or any(part.other for part in demand.parts):
            return [condition for item in things for condition in keep(item, scene)]

    wanted = _destinations(place, previous, scene) if place else []
    if scene.rooms and wanted == [TABLE] and not _may_take_out(demand, scene):
        wanted = [only_table(scene)]
    if scene.rooms and len(wanted) > 1 and any(map(is_table, wanted)):
        raise not_grounded(f"{' '.join(place)!r} leaves the choice open", scene)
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
            conditions += keep_out(item, item.place)
        if wanted or in_play(item):
            conditions += (condition for one in avoided for condition in keep_out(item, one))
    return conditions


def _may_take_out(demand: Demand, scene: Scene) -> bool:
    """Any table will do for what comes out of a container, as an unseen thing may."""
    if demand.awaited or lexicon.ANY_PLACE & set(demand.clause.place):
        return True
    return not demand.things or any(o.stowed or not scene.find(o.name) for o in demand.things)


def _destinations(place: Phrase, previous: list[SceneObject], scene: Scene) -> list[str]:
    if place in (("its", "place"), ("its", "spot")) and len(previous) == 1 and previous[0].stowed:
        return [previous[0].place]
    return find_places(place, scene)


def _overrides(special: Demand, general: Demand, condition: Condition, scene: Scene) -> bool:
    """Whether one clause makes an exception to another: "stow everything, but leave the mug"."""
    covered, excepted = set(general.things), set(special.things)
    if condition.negated or not general.general or covered <= excepted:
        return False
    if not (
        not special.general or excepted < covered or (special.restrains and not general.restrains)
    ):
        return False
    own = [other for other in special.conditions if other.subject == condition.subject]
    return not any(all(one.allows(place) for one in (condition, *own)) for place in scene.places)
