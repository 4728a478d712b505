"""Turns a parse into goal conditions on the things of a scene."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.instructions import places
from rtp_ros.domains.tabletop.instructions.clauses import Clauses
from rtp_ros.domains.tabletop.instructions.conditionals import Conditionals
from rtp_ros.domains.tabletop.instructions.demands import Demand, keep
from rtp_ros.domains.tabletop.instructions.destinations import find_places
from rtp_ros.domains.tabletop.instructions.manners import with_manners
from rtp_ros.domains.tabletop.instructions.ordering import in_order
from rtp_ros.domains.tabletop.instructions.parse import (
    DESTINATIONS,
    MOVED,
    NOTED,
    NOTHING,
    ROBOT,
    SWAP,
    Link,
    Node,
    Parse,
)
from rtp_ros.domains.tabletop.instructions.selection import Context, Selector, not_grounded
from rtp_ros.domains.tabletop.instructions.states import STATES, state_demand
from rtp_ros.domains.tabletop.state import conditions
from rtp_ros.domains.tabletop.state.conditions import SEARCHED, Condition
from rtp_ros.domains.tabletop.state.goals import check_goal, unmet
from rtp_ros.domains.tabletop.state.scene import Offer, Scene
from rtp_ros.support.errors import ErrorCode, TaskError


def ground(selector: Selector, skills: Mapping[str, Offer] | None = None) -> list[Condition]:
    """Returns a goal that is not empty, and has no conflict. `skills` are by their stand-ins."""
    finder = selector.finder
    parse, scene, conditionals = finder.parse, finder.scene, Conditionals(finder)
    clauses, states = Clauses(selector, conditionals), list[Demand]()
    subjects = _subjects(parse)
    allowed = [node for node in subjects if node != ROBOT and conditionals.allows(node)]
    for node in sorted(allowed, key=lambda node: _dependence(node, selector)):
        if set(parse.targets(node, Link.GOES)) & STATES.keys():
            states.append(state_demand(node, selector, skills or {}))
        else:
            clauses.add(node)
    demands = clauses.demands
    _swap([own for own in demands if SWAP in parse.targets(own.node, Link.GOES)], scene)
    for own in demands:
        own.conditions = [
            c for c in own.conditions if not any(_overrides(d, own, c, scene) for d in demands)
        ]
    goal = in_order([*demands, *states], parse, scene)
    bound = {condition.subject for condition in goal}
    spared = (item for own in demands for item in own.selection.spared if item.name not in bound)
    goal = with_manners(
        [*goal, *(c for item in spared for c in keep(item, scene))], demands, finder
    )

    visit, awaited = _visit(selector), {room for own in demands for room in own.selection.awaited}
    if len(awaited) == 1 < len(scene.unsearched) and not visit:
        goal.append(Condition(conditions.ROBOT, min(awaited)))
    elif awaited or conditionals.is_undecided or (scene.unsearched and not goal and not visit):
        goal.append(SEARCHED)
    goal = list(dict.fromkeys((*goal, *visit)))
    check_goal(goal, scene)
    is_skipped = len(allowed) < len(subjects) or any(not own.restrains for own in demands)
    is_ban = not (is_skipped or states or any(one.standing for one in goal))
    # A ban that names no thing, as in "do not empty the cupboard", is no reason to move any.
    if is_ban and not (unmet(goal, scene) and any(own.node.at for own in demands)):
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, "this asks for nothing to be moved")
    if not (goal := goal or [one for item in scene.objects for one in keep(item, scene)]):
        raise not_grounded("there is nothing to do", scene)
    clears = tuple(dict.fromkeys(place for own in demands for place in own.cleared(scene)))
    return [replace(condition, clears=clears) for condition in goal]


def _subjects(parse: Parse) -> list[Node]:
    """Returns the nodes that something is asked of. A second choice is its first's business."""
    spares = {edge.target: edge.source for edge in parse.edges if edge.link == Link.ELSE}
    for spare, first in spares.items():
        own, theirs = (set(parse.targets(node, Link.GOES)) for node in (spare, first))
        if spare != NOTHING and (
            own - theirs
            or (spare in parse.sources(Link.ELSE) and first in parse.targets(spare, Link.ELSE))
        ):
            why = f"it is unclear how {str(spare)!r} is to stand in for {str(first)!r}"
            raise TaskError(ErrorCode.NOT_UNDERSTOOD, why)
    asked = parse.sources(*DESTINATIONS)
    used = {*asked, *(e.target for e in parse.edges if e.link != Link.THEN and e[0] != e.target)}
    if aimless := [node for node in parse.nodes if node not in used]:
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, f"say where {str(aimless[0])!r} is to go")
    found = [n for n in asked if n not in spares and parse.targets(n, *DESTINATIONS) != [NOTED]]
    if not (found or parse.sources(Link.HOW)):
        why = f"{' '.join(parse.words)!r} asks for nothing to be moved; say what is to go where"
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, why)
    return found


def _dependence(node: Node, selector: Selector) -> int:
    """Subjects that lean on others are grounded after them."""
    parts = selector.finder.describe(node)
    if node == MOVED or any(part.other for part in parts):
        return 2 + (node == MOVED)
    return 0 if any(part.index for part in parts) else 1


def _swap(demands: Sequence[Demand], scene: Scene) -> None:
    things = [item for own in demands for item in own.selection.things]
    if demands and scene.unsearched and not all(scene.find(item.name) for item in things):
        demands[0].selection.awaited = scene.unsearched
    elif demands:
        resting = [item for item in things if keep(item, scene)]
        if len(things) != 2 or things[0].place == things[1].place or resting != things:
            raise not_grounded("a swap takes two objects that rest in different places", scene)
        swapped = [Condition(a.name, b.place) for a, b in zip(things, things[::-1], strict=True)]
        demands[0].conditions = swapped


def _visit(selector: Selector) -> list[Condition]:
    """Returns where the robot is to end up. A room on its way sets no condition."""
    parse, scene = selector.finder.parse, selector.finder.scene
    if not (goes := parse.targets(ROBOT, Link.GOES)):
        return []
    if not scene.rooms:
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, "this robot cannot go anywhere")
    room = places.find_room(goes[-1].words, scene)
    place = room.table if room else find_places(goes[-1], selector, Context())[0]
    if place not in scene.places:
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, "say which room to go to")
    return (
        []
        if parse.targets(ROBOT, Link.THEN)
        else [Condition(conditions.ROBOT, scene.room_of(place))]
    )


def _overrides(special: Demand, general: Demand, condition: Condition, scene: Scene) -> bool:
    """Returns whether one clause makes an exception to another: "stow all, but leave the mug"."""
    covered, excepted = set(general.selection.things), set(special.selection.things)
    if condition.subject == condition.reference and len(covered) > 1:
        return True  # "all the boxes next to the red box" does not mean the red one
    if condition.negated or not general.selection.is_general or covered <= excepted:
        return False
    is_narrower = not special.selection.is_general or excepted < covered
    if not (is_narrower or (special.restrains and not general.restrains)):
        return False
    own = [other for other in special.conditions if other.subject == condition.subject]
    if any(one.relation and not one.negated for one in own) or (condition.relation and own):
        return True
    return not any(all(one.allows(place) for one in (condition, *own)) for place in scene.places)
