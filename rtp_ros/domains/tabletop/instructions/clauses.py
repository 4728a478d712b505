"""Grounds each subject of a parse: its condition, its destinations, its objects and its manner."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

from rtp_ros.domains.tabletop.instructions import naming
from rtp_ros.domains.tabletop.instructions.conditionals import Conditionals
from rtp_ros.domains.tabletop.instructions.demands import (
    OPPOSITE,
    Demand,
    conditions_on,
    is_elsewhere,
    keep,
    only_table,
)
from rtp_ros.domains.tabletop.instructions.destinations import beside, destinations, find_places
from rtp_ros.domains.tabletop.instructions.parse import (
    BACK,
    KEYWORDS,
    MANNERS,
    MOVED,
    NOTED,
    NOTHING,
    SAME,
    STAY,
    SWAP,
    VACATED,
    Link,
    Node,
    Role,
)
from rtp_ros.domains.tabletop.instructions.selection import Context, Selection, Selector, stand_in
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.relations import BESIDE
from rtp_ros.domains.tabletop.state.scene import CUPBOARD, TABLE, SceneObject
from rtp_ros.support.errors import ErrorCode, TaskError


class Clauses:
    """Makes the demands of one instruction, each in the light of those before it."""

    def __init__(self, selector: Selector, conditionals: Conditionals) -> None:
        self._selector, self._conditionals, self._finder = selector, conditionals, selector.finder
        self._parse, self._scene = self._finder.parse, self._finder.scene
        self._last = list(map(Condition.parse, self._scene.conversation.last))
        self.demands: list[Demand] = []

    def add(self, node: Node) -> None:
        """Grounds one subject."""
        parse, demand = self._parse, Demand(node)
        earlier = [d for d in self.demands if d.node.at < node.at or not node.at]
        last = [
            item for item in self._scene.objects if any(c.subject == item.name for c in self._last)
        ]
        context = Context(
            previous=earlier[-1].selection.things if earlier else last,
            taken=[item for own in self.demands for item in own.selection.things],
        )
        goes = list(filter(self._conditionals.allows, parse.targets(node, Link.GOES)))
        demand.stays = STAY in goes
        if SAME in goes and self._is_other_place(node):
            node, goes = SAME, [node]
        if not (demand.stays and self._finder.describe(node)[0].other):
            self._find_destinations(demand, goes, context)
        bases = (self._scene.find(one.reference) for own in demand.wanted for one in own)
        taken = [*context.taken, *filter(None, bases)]
        context = replace(context, taken=taken, settled=demand.settled(self._scene))
        demand.selection, fallbacks = self._select(node, demand, context, last)
        for item in demand.selection.things:
            own = conditions_on(item, demand, self._finder)
            own += keep(item, self._scene) * demand.stays
            own += self._implied(item, goes, context)
            demand.conditions += (
                replace(one, fallbacks=fallbacks * (not one.negated)) for one in own
            )
            bans = (one for one in own if one.negated)
            demand.conditions += (
                replace(one, subject=name)
                for one in bans
                for name in filter(self._scene.find, fallbacks)
            )
        self.demands = sorted(
            [*self.demands, demand], key=lambda d: d.node.at or (len(parse.words),)
        )

    def _find_destinations(self, demand: Demand, goes: Sequence[Node], context: Context) -> None:
        parse, node = self._parse, demand.node
        pushed = MANNERS[Role.PUSHING] in parse.targets(node, Link.HOW)

        def meant(place: Node) -> list[Condition]:
            if place == SAME:
                return [self._last_destination()]
            if self._finder.describe(place)[0].is_pronoun:
                return self._pointed_at(place, node, context)
            own = replace(context, previous=self._finder.fitting(node, self._scene.objects, False))
            told = context if node == SAME else own  # "the blue block on the red one"
            found = destinations(place, self._selector, told, pushed)
            return [replace(one, pushed=pushed) for one in found]

        implied = (STAY, SWAP, NOTED, BACK, VACATED, *[SAME] * (node == SAME))
        demand.is_implied = not {BACK, VACATED, SAME, SWAP}.isdisjoint(goes)
        demand.wanted = [meant(place) for place in goes if place not in implied]
        if choices := [one for place in parse.targets(node, Link.MAY_GO) for one in meant(place)]:
            demand.wanted.append(choices)
        for place in parse.targets(node, Link.AVOIDS):
            if place.relation in BESIDE:
                demand.avoided += destinations(place, self._selector, context)
            else:
                names = self._finder.places(place) or find_places(place, self._selector, context)
                demand.avoided += (Condition("", name) for name in names)

    def _select(
        self, node: Node, demand: Demand, context: Context, last: list[SceneObject]
    ) -> tuple[Selection, tuple[str, ...]]:
        """Returns the objects, and the names of the second choices."""
        finder, scene = self._finder, self._scene
        if node == SAME:
            return Selection(last or self._no_last_goal()), ()
        is_standing = MANNERS[Role.ALWAYS] in self._parse.targets(node, Link.HOW)
        if is_standing and not finder.fitting(node, scene.objects):
            return Selection(), ()
        if node == MOVED:
            moved = [o for own in self.demands if not own.restrains for o in own.selection.things]
            if moved:
                return Selection(moved), ()
        if choices := self._parse.targets(node, Link.ELSE):
            choices.sort(
                key=lambda one: (one == NOTHING, -len(self._parse.targets(one, Link.ELSE)))
            )
            first, *others = (self._choice(one, context) for one in (node, *choices))
            if len(first) == 1:
                return Selection(first), tuple(item.name for own in others for item in own[:1])
        marks = self._conditionals.marks_of(node)
        if node in self._parse.targets(node, Link.CONTENTS) or node == MOVED:
            if (
                node != MOVED
                and not finder.sources(node)
                and not finder.fitting(node, scene.objects)
            ):
                find_places(node, self._selector, context)  # which says what there is instead
            subject, marks = KEYWORDS["everything"], [node] * (node != MOVED)
        else:
            subject = node
        demand.sources = [place for mark in marks for place in finder.sources(mark)]
        if scene.rooms and demand.sources == [TABLE] and subject != node:
            marks = [Node(tuple(only_table(scene).split()), at=node.at)]
        among = finder.named(finder.describe(subject)[0], scene.objects)
        context = replace(context, excepted=self._selector.exceptions(node, among))
        selection = self._selector.select(subject, marks, context)
        if subject != node != MOVED and not (demand.sources or selection.things):
            raise TaskError(ErrorCode.NOT_GROUNDED, f"the arm cannot empty {str(node)!r}")
        if "or" in subject.words and demand.wanted and not selection.is_general:
            selection.things = selection.things[:1]
        if selection.awaited and self._parse.targets(node, Link.EXCEPT):
            selection.things = []
        sides = [[Condition("", OPPOSITE.get(place, ""))] for place in demand.sources]
        if selection.is_open and sides == demand.wanted:
            # To clear the table is also to leave what is stowed in the cupboard.
            selection.things += (item for item in among if item in context.settled)
        return selection, ()

    def _choice(self, node: Node, context: Context) -> list[SceneObject]:
        """Like `select`, but what is absent is a stand-in."""
        finder, scene = self._finder, self._scene
        part = finder.describe(node)[0]
        is_seen = (
            naming.exactly(part, scene.objects)
            if scene.unsearched
            else finder.fitting(node, scene.objects)
        )
        if node == NOTHING or not is_seen:
            return [stand_in(part)]
        return self._selector.select(node, self._parse.targets(node, Link.AT), context).things

    def _implied(
        self, item: SceneObject, goes: Sequence[Node], context: Context
    ) -> list[Condition]:
        """Returns the conditions for "put it back", "again", "in its place" and "another one"."""
        if BACK in goes or (SAME in goes and item in context.previous and self._is_repeat):
            texts = (
                self._scene.conversation.origins if BACK in goes else self._scene.conversation.last
            )
            own = [one for one in map(Condition.parse, texts) if one.subject == item.name]
            return own or [Condition(item.name, CUPBOARD)]
        if VACATED in goes:
            if len(context.previous) != 1 or not context.previous[0].stowed:
                raise TaskError(ErrorCode.NOT_GROUNDED, "it is unclear whose place is meant")
            return [Condition(item.name, context.previous[0].place)]
        is_moving_on = any(
            is_elsewhere(place) and self._finder.places(place) == [CUPBOARD] for place in goes
        )
        return [Condition(item.name, item.place, True)] * (is_moving_on and item.stowed)

    @property
    def _is_repeat(self) -> bool:
        return SAME in self._parse.targets(SAME, Link.GOES)

    def _pointed_at(self, place: Node, subject: Node, context: Context) -> list[Condition]:
        """In a home, "beside it" means only the same place."""
        earlier = [own for own in self.demands if own.wanted]
        if self._scene.rooms and earlier:
            return earlier[-1].wanted[0]
        withdrawn = [
            n for n in self._parse.sources(Link.GOES) if NOTED in self._parse.targets(n, Link.GOES)
        ]
        if withdrawn and withdrawn[-1] != subject:  # "in the basket, or rather next to it"
            return destinations(
                replace(withdrawn[-1], relation=place.relation), self._selector, context
            )
        near = [own.place for one in earlier[-1:] for own in one.wanted[0]]
        spaces = [space for space in self._finder.spaces if space.name in near]
        if place.relation in BESIDE and spaces:
            chosen = self._selector.one_of(str(place), [*context.previous, *spaces])
            return [beside(place.relation, chosen[0].name)]
        return destinations(place, self._selector, context)

    def _last_destination(self) -> Condition:
        alike = {replace(one, subject="", fallbacks=(), after=()) for one in self._last}
        if len(alike) > 1:
            why = "the last goal had several destinations; say which is meant"
            raise TaskError(ErrorCode.NOT_GROUNDED, why)
        return alike.pop() if alike else self._no_last_goal()

    def _is_other_place(self, node: Node) -> bool:
        """Returns whether it corrects the last goal's place, as "no, the other bowl" may."""
        is_thing = node == SAME or self._finder.fitting(node, self._scene.objects)
        return not is_thing and bool(self._finder.places(node, by_meaning=False))

    def _no_last_goal(self) -> NoReturn:
        why = "this follows on from an earlier goal, and there is none; say what is to go where"
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, why)
