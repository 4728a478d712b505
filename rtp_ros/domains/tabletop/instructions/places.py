"""Finds the places that a phrase names."""

from __future__ import annotations

from collections.abc import Sequence

from rtp_ros.domains.tabletop.instructions import lexicon, rooms, sizes
from rtp_ros.domains.tabletop.instructions.selectors import HERE, Phrase
from rtp_ros.domains.tabletop.instructions.words import content, split
from rtp_ros.domains.tabletop.state.scene import (
    CONTAINERS,
    CUPBOARD,
    HAND,
    TABLE,
    Scene,
    is_table,
    unnumbered,
)
from rtp_ros.support.errors import ErrorCode, TaskError


def find_places(phrase: Phrase, scene: Scene) -> list[str]:
    """Compartments' names, `cupboard`, `table` or `hand`: several for "left or right"."""
    if phrase == (HERE,) and not scene.rooms:
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, "say where to: the cupboard or the table")
    found = _one(phrase, scene) or _several(phrase, scene)
    any_will_do = lexicon.CONJUNCTIONS | (rooms.ANY if scene.rooms else frozenset())
    if len(found) > 1 and not any_will_do.intersection(phrase):
        problem = f"{' '.join(phrase)!r} could be {' or '.join(found)}"
    elif not found:
        problem = f"there is no place called {' '.join(phrase)!r}"
    else:
        return found
    names = ", ".join(scene.places if scene.rooms else scene.places[1:]) or "none"
    kind = "places" if scene.rooms else "compartments"
    raise TaskError(ErrorCode.NOT_GROUNDED, f"{problem}; the {kind} are: {names}")


def find_sources(phrase: Phrase, scene: Scene) -> list[str]:
    """Like `find_places`, but a room stands for every place in it. None for no phrase."""
    if room := rooms.find_room(phrase, scene):
        return [place for place in scene.places if scene.room_of(place) == room.name]
    return find_places(phrase, scene) if phrase else []


def is_in(actual: str, places: Sequence[str], scene: Scene) -> bool:
    stowed = scene.compartment(actual) and actual not in scene.outside_cupboard
    side = TABLE if is_table(actual) else CUPBOARD if stowed else actual
    return actual in places or side in places


def _several(phrase: Phrase, scene: Scene) -> list[str]:
    """Cuts a list of places, from which the commas are gone, at the longest names."""
    found: list[str] = []
    start = 0
    while start < len(phrase):
        if phrase[start] in lexicon.CONJUNCTIONS or phrase[start] in ("either", "in"):
            start += 1
            continue
        for end in range(len(phrase), start, -1):
            if len(match := _one(phrase[start:end], scene)) == 1:
                found += match
                start = end
                break
        else:
            return []
    return list(dict.fromkeys(found))


def _one(phrase: Phrase, scene: Scene) -> list[str]:
    """What a phrase could mean as one place. The most literal match wins."""
    if scene.rooms:
        return rooms.places_meant(phrase, scene)
    names = {space.name: content(split(space.name)) for space in scene.compartments}
    if twins := _twins(phrase, scene):
        return twins
    if exact := [name for name, words in names.items() if tuple(words) == phrase]:
        return exact
    said = {word for word in phrase if word not in lexicon.PLACE_FILLERS}
    if said & lexicon.TABLE_WORDS and said <= lexicon.TABLE_WORDS | {"top", "work", "kitchen"}:
        return [TABLE]
    if said and said <= lexicon.HAND_WORDS:
        return [HAND]
    found = (space.name for space in scene.containers if said & set(CONTAINERS))
    if of_that_kind := [name for name in found if said - {"a"} <= set(names[name])]:
        return of_that_kind
    if phrase[0] == "a" and len(phrase) > 1:  # the article: a name would be "the a slot"
        phrase = phrase[1:]
    for loose in (False, True):
        core = _core(phrase, loose)
        if core and (same := [name for name in names if _core(names[name], loose) == core]):
            literal = [name for name in same if set(names[name]) <= said]
            return literal or same
    containers = {word for word in said if lexicon.stems(word) & lexicon.BAYS}
    containers |= said & lexicon.CUPBOARD_WORDS
    containers |= {word for word in said if lexicon.stems(word) & lexicon.CONTAINER_WORDS}
    if containers and said - containers <= lexicon.ANY_PLACE:
        return [CUPBOARD]
    if len(literal_core := _core(phrase, loose=False)) == 1:
        (word,) = literal_core
        if word in lexicon.SIZE_WORDS and word.endswith("est"):
            return [space.name for space in sizes.most(word, scene.compartments)]
    return [name for name in names if core and core < _core(names[name], loose=True)]


def _twins(phrase: Phrase, scene: Scene) -> list[str]:
    """Beside `bowl 2`, "the bowl" could be either, and the first is "bowl 1"."""
    said = " ".join(word for word in phrase if word not in lexicon.PLACE_FILLERS)
    found = [space.name for space in scene.containers]
    if said.endswith(" 1") and said[:-2] in found:
        return [said[:-2]]
    return [name for name in found if unnumbered(name) == said]


def _core(words: Sequence[str], loose: bool) -> frozenset[str]:
    """The words that tell one compartment from another; `loose` makes synonyms equal."""
    generic = lexicon.BAY_NOUNS | lexicon.PLACE_FILLERS | {CUPBOARD}
    core = [word for word in words if not lexicon.stems(word) & generic]
    if len(core) > 1 and core[-1] in ("one", "ones"):
        core.pop()
    return frozenset(map(lexicon.plain, core) if loose else core)
