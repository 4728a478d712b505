"""Finds the rooms, tables and containers of a home that a phrase names."""

from __future__ import annotations

from collections.abc import Sequence

from rtp_ros.domains.tabletop.instructions import lexicon, sizes
from rtp_ros.domains.tabletop.instructions.selectors import HERE, Phrase
from rtp_ros.domains.tabletop.instructions.words import content, split
from rtp_ros.domains.tabletop.state.scene import (
    COUNTER,
    CUPBOARD,
    HAND,
    TABLE,
    Compartment,
    Room,
    Scene,
)

ANY = lexicon.words("a an any some whichever containers")
"""Words that leave it to the robot which container to take."""

_FILLERS = lexicon.words("the my our your that this which is of in on at inside one")
_COUNTERS = lexicon.words("counter countertop worktop")
_ANY_CONTAINER = lexicon.CONTAINER_WORDS | lexicon.BAYS | {CUPBOARD, "storage", "away"}
_SAME_ROOMS = (
    ("living room", "lounge", "sitting room"),
    ("hall", "hallway", "corridor"),
    ("study", "office"),
    ("pantry", "larder"),
)


def find_room(phrase: Phrase, scene: Scene) -> Room | None:
    """The room, if the phrase names that and nothing more."""
    said = _telling(phrase)
    return next((room for name, room in _names(scene) if name == said), None)


def places_meant(phrase: Phrase, scene: Scene) -> list[str]:
    """What a phrase could mean as one place. A room means its table."""
    said = _telling(phrase)
    if exact := [place for place in scene.places if _telling(split(place)) == said]:
        return exact
    if phrase == (HERE,):
        return [room.table for room in scene.rooms if room.name == scene.here]
    if room := find_room(phrase, scene):
        return [room.table]
    if said and set(said) <= lexicon.HAND_WORDS:
        return [HAND]
    for name, room in _names(scene):
        at_end, at_start = said[-len(name) :] == name, said[: len(name)] == name
        rest = said[: -len(name)] if at_end else said[len(name) :] if at_start else ()
        if _is_table(rest):
            return [room.table]
        spaces = [space for space in scene.compartments if space.room == room.name]
        if found := _containers(rest, spaces):
            return [space.name for space in spaces] if found == [CUPBOARD] else found
    if _is_table(said):
        counters = [table for table in scene.tables if table.endswith(COUNTER)]
        return counters if _COUNTERS & set(said) else [TABLE]
    return _containers(said, scene.compartments)


def _telling(words: Sequence[str]) -> Phrase:
    return tuple(w.removesuffix("'s") for w in content(list(words)) if w not in _FILLERS)


def _names(scene: Scene) -> list[tuple[Phrase, Room]]:
    """Each way to call a room: own names first, and the longest, for "guest bedroom"."""
    own = [(_telling(split(room.name)), room) for room in scene.rooms]
    short = [(name[:-1], room) for name, room in own if name[1:] and name[-1] == "room"]
    others = [
        (tuple(other.split()), room)
        for room in scene.rooms
        for group in _SAME_ROOMS
        for other in group
        if room.name in group
    ]
    return [*sorted(own, key=lambda pair: -len(pair[0])), *others, *short]


def _is_table(said: Phrase) -> bool:
    words = set(said) - ANY - {"top", "work"}
    return bool(words) and words <= lexicon.TABLE_WORDS


def _containers(said: Phrase, spaces: Sequence[Compartment]) -> list[str]:
    def plain(words: Sequence[str]) -> set[str]:
        return set(map(lexicon.plain, words))

    names = {space.name: plain(_telling(split(space.name))) for space in spaces}
    words = [word for word in said if word not in lexicon.ANY_PLACE]
    telling = [word for word in words if not lexicon.stems(word) & _ANY_CONTAINER]
    for wanted in map(plain, (words, telling)):
        if wanted and (found := [name for name in names if wanted <= names[name]]):
            return [name for name in found if wanted == names[name]] or found
    if words and not telling:
        return [CUPBOARD]
    if telling and telling[0] in lexicon.SIZE_WORDS and telling[0].endswith("est"):
        kind = [space for space in spaces if plain(telling[1:]) <= names[space.name]]
        return [space.name for space in sizes.most(telling[0], kind)]
    return []
