"""Works out what an instruction asks of each of its subjects."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from rtp_ros.domains.tabletop.instructions import lexicon, naming, places
from rtp_ros.domains.tabletop.instructions.descriptions import describe
from rtp_ros.domains.tabletop.instructions.finder import Finder
from rtp_ros.domains.tabletop.instructions.parse import Node
from rtp_ros.domains.tabletop.instructions.selection import Selection
from rtp_ros.domains.tabletop.instructions.words import split
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.conversation import Preference
from rtp_ros.domains.tabletop.state.relations import ON, support_of
from rtp_ros.domains.tabletop.state.scene import (
    CUPBOARD,
    ELSEWHERE,
    HAND,
    TABLE,
    Scene,
    SceneObject,
    is_table,
)
from rtp_ros.support.errors import ErrorCode, TaskError

OPPOSITE = {TABLE: CUPBOARD, CUPBOARD: TABLE}


@dataclass
class Demand:
    """One subject of an instruction, with its objects and what is asked of them."""

    node: Node
    selection: Selection = field(default_factory=Selection)
    sources: list[str] = field(default_factory=list)
    """The places in which its objects were sought, if any were said."""
    wanted: list[list[Condition]] = field(default_factory=list)
    """For each destination, the conditions of which one will do. They have no subject."""
    avoided: list[Condition] = field(default_factory=list)
    stays: bool = False
    is_implied: bool = False
    """Whether its destination is one like "back", which differs from object to object."""
    conditions: list[Condition] = field(default_factory=list)

    @property
    def restrains(self) -> bool:
        """Whether it says only what not to do."""
        is_cleared_off = any(one.place == TABLE for one in self.avoided)
        return self.stays or not (self.wanted or self.is_implied or is_cleared_off)

    def settled(self, scene: Scene) -> list[SceneObject]:
        """Returns the objects that are where it wants them already."""
        wanted = [one.place for own in self.wanted for one in own if not one.relation]
        return [item for item in scene.objects if places.is_in(item.place, wanted, scene)]

    def cleared(self, scene: Scene) -> list[str]:
        """Returns the places from which a demand on all of a kind would move any that are there."""
        wanted = [one.place for own in self.wanted for one in own]
        avoided = [one.place for one in self.avoided]
        return [
            place
            for place in scene.places * (self.selection.is_open and not self.stays)
            if places.is_in(place, self.sources or scene.places, scene)
            and (
                places.is_in(place, avoided, scene)
                or (wanted and not places.is_in(place, wanted, scene))
            )
        ]


def conditions_on(item: SceneObject, demand: Demand, finder: Finder) -> list[Condition]:
    """Returns what a demand's destinations and bans ask of one object."""
    scene, avoided, found = finder.scene, demand.avoided, list[Condition]()
    preferred = preference_for(item, finder, "place")
    for choices in demand.wanted:
        choices = [one for one in choices if one not in avoided] or choices
        if choices == [Condition("", CUPBOARD)] and Condition("", preferred) not in avoided:
            choices = [Condition("", preferred if preferred in scene.places else CUPBOARD)]
        spaces = [scene.compartment(one.place) for one in choices]
        if len(choices) > 1 and all(own and (scene.rooms or not own.several) for own in spaces):
            others = (own.name for own in scene.compartments if own not in spaces)
            choices, avoided = (
                [Condition("", CUPBOARD)],
                [*avoided, *(Condition("", o) for o in others)],
            )
        fitting = (
            c
            for c, own in zip(choices, spaces, strict=False)
            if own and own.clearance(item.size) > 0
        )
        found.append(next(fitting, choices[0]))
    if (
        found == [Condition("", TABLE)]
        and scene.rooms
        and scene.find(item.name)
        and not item.stowed
    ):
        found = [Condition("", only_table(scene))]
    is_definite = len(found) == 1 and found[0].place not in OPPOSITE and found[0] not in avoided
    if (found or in_play(item)) and not is_definite:
        found += (keep_out(one) for one in avoided)
    return [replace(one, subject=item.name) for one in found]


def preference_for(item: SceneObject, finder: Finder, key: str) -> str:
    """Returns the `place` or the `grip` of the newest standing preference on an object."""

    def covers(preference: Preference) -> bool:
        parts = describe(tuple(split(preference.things)), finder.names)
        ways = (
            naming.literally,
            lambda part, among: naming.by_meaning(part, among, finder.matcher),
        )
        return any(way(part, [item]) for part in parts for way in ways)

    stated = (own for own in reversed(finder.scene.conversation.preferences) if getattr(own, key))
    return next((getattr(own, key) for own in stated if covers(own)), "")


def only_table(scene: Scene) -> str:
    """Returns what "the table" is in a home."""
    tables = [name for name in scene.tables if name.endswith(TABLE)] or scene.tables
    if len(tables) > 1:
        raise TaskError(ErrorCode.NOT_GROUNDED, f"'table' could be {' or '.join(tables)}")
    return tables[0]


def in_play(item: SceneObject) -> bool:
    """No condition on a broken or lost object can hold, so none is set without need."""
    return not item.broken and item.place != ELSEWHERE


def keep(item: SceneObject, scene: Scene) -> list[Condition]:
    """Returns the condition that an object stays where it is, if it can."""
    if in_play(item) and is_table(item.place) and (base := support_of(item, scene)):
        return [Condition(item.name, item.place).relating(ON, base.name)]
    return [Condition(item.name, item.place)] if in_play(item) and item.place != HAND else []


def keep_out(banned: Condition) -> Condition:
    """Returns the condition that a ban sets."""
    if banned.place in OPPOSITE:
        return replace(banned, place=OPPOSITE[banned.place])
    return replace(banned, negated=True)


def is_elsewhere(node: Node) -> bool:
    """Returns whether a destination is one like "another compartment"."""
    return bool(lexicon.DIFFERENT & set(node.words))
