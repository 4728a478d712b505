"""Finds the objects that one clause is about."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.descriptions import Description, describe
from rtp_ros.domains.tabletop.instructions.names import identify, with_fallbacks
from rtp_ros.domains.tabletop.instructions.places import find_places, find_sources, is_in
from rtp_ros.domains.tabletop.instructions.selectors import (
    MOVED,
    NOTED,
    STAY,
    SWAP,
    Clause,
    Selector,
)
from rtp_ros.domains.tabletop.instructions.things import (
    Context,
    find_things,
    matching,
    not_grounded,
)
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.relations import ON, support_of
from rtp_ros.domains.tabletop.state.scene import (
    CUPBOARD,
    ELSEWHERE,
    HAND,
    TABLE,
    Scene,
    SceneObject,
    Size,
    is_table,
)
from rtp_ros.support.errors import ErrorCode, TaskError

_OPPOSITE = {TABLE: CUPBOARD, CUPBOARD: TABLE}


@dataclass
class Demand:
    """A clause, with the objects that it is about."""

    clause: Clause
    parts: list[Description]
    things: list[SceneObject] = field(default_factory=list)
    spared: list[SceneObject] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    fallbacks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By the name of the first choice."""
    awaited: list[str] = field(default_factory=list)
    """Rooms that must be searched before all of its objects are known."""

    @classmethod
    def of(cls, clause: Clause, scene: Scene) -> Demand:
        things = clause.selector.things
        if (scene.rooms or clause.fallbacks) and things != (MOVED,):
            return cls(clause, with_fallbacks((clause.selector, *clause.fallbacks), scene))
        return cls(clause, describe(things, scene))

    @property
    def general(self) -> bool:
        return any(part.plural for part in self.parts)

    @property
    def restrains(self) -> bool:
        """Whether it says only what not to do."""
        place, avoid = self.clause.place, self.clause.avoid
        return place[0] in (STAY, NOTED) if place else not lexicon.TABLE_WORDS & set(avoid)


def select(demand: Demand, scene: Scene, context: Context) -> None:
    clause = demand.clause
    if "or" in clause.selector.things and not (demand.general or demand.restrains):
        raise not_grounded(f"{' '.join(clause.selector.things)!r} leaves the choice open", scene)
    target = _side(clause, scene)
    unsettled = [
        item for item in scene.objects if target and not is_in(item.place, [target], scene)
    ]
    context = replace(context, unsettled=unsettled)
    source = find_sources(clause.selector.source, scene)
    if scene.rooms and source == [TABLE] and demand.general:
        source = [only_table(scene)]
    unseen = _unseen_rooms(source, scene)
    among = [item for item in scene.objects if not source or is_in(item.place, source, scene)]

    chosen: dict[int, list[SceneObject]] = {}
    for position, part in sorted(enumerate(demand.parts), key=lambda pair: not pair[1].index):
        taken = [*context.taken, *(item for found in chosen.values() for item in found)]
        local = replace(context, taken=taken, previous=chosen.get(position - 1, context.previous))
        if part.fallbacks:
            found = [_choice(part, scene, local)]
            others = (_choice(other, scene, local).name for other in part.fallbacks)
            demand.fallbacks[found[0].name] = tuple(others)
        elif part.sought:
            found = [_stand_in(part)]
        elif unseen and _is_open(part, among, local):
            demand.awaited = unseen
            is_certain = part.plural and not (part.size or part.count or part.other)
            found = matching(part, among) if is_certain and not clause.exceptions else []
        elif not source or matching(part, among):
            found = find_things(part, among, scene, local)
        else:
            found = _already_gone(demand, part, source, target, scene, local)
        if part.plural and target and source == [_OPPOSITE[target]]:
            # To clear the table is also to leave what is stowed in the cupboard.
            found += (o for o in matching(part, scene.objects) if o not in unsettled)
        chosen[position] = found
    things = list(dict.fromkeys(item for i in sorted(chosen) for item in chosen[i]))

    if demand.awaited:
        demand.things = things
        return
    excepted = [item for one in clause.exceptions for item in _excepted(one, things, scene)]
    demand.things = [item for item in things if item not in excepted]
    demand.spared = [item for item in things if item in excepted]


def only_table(scene: Scene) -> str:
    """What "the table" is in a home."""
    tables = [name for name in scene.tables if name.endswith(TABLE)] or scene.tables
    if len(tables) > 1:
        raise TaskError(ErrorCode.NOT_GROUNDED, f"'table' could be {' or '.join(tables)}")
    return tables[0]


def _unseen_rooms(source: list[str], scene: Scene) -> list[str]:
    if not source or _OPPOSITE.keys() & source:
        return scene.unsearched
    return [room for room in scene.unsearched if room in map(scene.room_of, source)]


def _is_open(part: Description, among: list[SceneObject], context: Context) -> bool:
    """Whether another room could change which objects are meant."""
    if part.plural or part.size or part.other or part.count:
        return True
    return not context.previous if part.vague else not matching(part, among)


def _stand_in(part: Description) -> SceneObject:
    """An object of which only the name is known."""
    return SceneObject(str(part), "", "", Size(0, 0, 0), place=ELSEWHERE)


def _choice(part: Description, scene: Scene, context: Context) -> SceneObject:
    if not matching(part, scene.objects) or (scene.unsearched and not part.whole):
        return _stand_in(part)
    return find_things(replace(part, plural=False), scene.objects, scene, context)[0]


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
    demand: Demand,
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
                c for item in found if in_play(item) for s in source for c in keep_out(item, s)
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
    source = find_sources(selector.source, scene)
    among = [item for item in scene.objects if not source or is_in(item.place, source, scene)]
    found: list[SceneObject] = []
    for part in (identify if scene.rooms else describe)(selector.things, scene):
        if part.sought and scene.unsearched:
            continue
        # In "whatever is not red" and "not a box", a whole kind is excepted.
        part.plural |= not part.vague and (not part.has_head or part.words[0] == "a")
        # In "the cylinders except the blue one", that is a cylinder.
        inside = [item for item in among if item in things]
        pool = inside if len(things) > 1 and matching(part, inside) else among
        found += find_things(
            part, pool, scene, Context(found, found[-1:] or things[:1] * (len(things) == 1))
        )
    return found


def in_play(item: SceneObject) -> bool:
    """No condition on a broken or lost object can hold, so none is set without need."""
    return not item.broken and item.place != ELSEWHERE


def keep(item: SceneObject, scene: Scene) -> list[Condition]:
    """Returns the condition that an object stays where it is, if it can."""
    if in_play(item) and is_table(item.place) and (base := support_of(item, scene)):
        return [Condition(item.name, item.place).relating(ON, base.name)]
    return [Condition(item.name, item.place)] if in_play(item) and item.place != HAND else []


def keep_out(item: SceneObject, place: str) -> list[Condition]:
    if place in _OPPOSITE:
        return [Condition(item.name, _OPPOSITE[place])]
    return [Condition(item.name, place, negated=True)]
