"""Finds the compartments, tables and rooms that a phrase names in so many words."""

from __future__ import annotations

from collections.abc import Sequence

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.parse import Phrase, bare
from rtp_ros.domains.tabletop.instructions.words import PUNCTUATION, split
from rtp_ros.domains.tabletop.state.scene import (
    COUNTER,
    CUPBOARD,
    HAND,
    TABLE,
    Room,
    Scene,
    is_table,
)

_COUNTERS = lexicon.words("counter countertop worktop")
_ANY_COMPARTMENT = lexicon.BAYS | {CUPBOARD, "storage", "away"}
_SAME_ROOMS = (
    ("living room", "lounge", "sitting room"),
    ("hall", "hallway", "corridor"),
    ("study", "office"),
    ("pantry", "larder"),
)


def find_room(phrase: Phrase, scene: Scene) -> Room | None:
    """Returns the room, if the phrase names that and nothing more."""
    return next((room for name, room in _room_names(scene) if name == _telling(phrase)), None)


def places_named(phrase: Phrase, scene: Scene) -> list[str]:
    """Returns compartments, tables, `cupboard`, `table` or `hand`. A room means its table."""
    said = _telling(phrase)
    has_own_table = any(is_table(space.name) for space in scene.compartments)
    known = [name for name in scene.places if name != TABLE or not has_own_table]
    for words in (phrase, bare(phrase), phrase[1:] * (phrase[0] == "the")):
        if exact := [name for name in known if tuple(split(name)) == words]:
            return [] if scene.compartment(f"{exact[0]} 2") else exact
    if room := find_room(phrase, scene):
        return [room.table]
    spaces = [space.name for space in scene.compartments]
    for name, room in _room_names(scene):
        at_end, at_start = said[-len(name) :] == name, said[: len(name)] == name
        rest = said[: -len(name)] if at_end else said[len(name) :] if at_start else ()
        own = [space.name for space in scene.compartments if space.room == room.name]
        if found := [room.table] if _is_table(rest) else _compartments(rest, own):
            return own if found == [CUPBOARD] else found
    if said and set(said) <= lexicon.HAND_WORDS:
        return [HAND]
    if scene.rooms and _is_table(said):
        counters = [table for table in scene.tables if table.endswith(COUNTER)]
        return counters if _COUNTERS & set(said) else [TABLE]
    return _compartments(said, spaces)


def general_place(phrase: Phrase, scene: Scene) -> list[str]:
    """Returns `table` or `cupboard` for such words as "the desk", where nothing has that name."""
    said = [word for word in _telling(phrase) if word != "work"]
    said = said[:-1] if said[1:] and said[-1] == "top" else said
    has_others = scene.rooms or any(is_table(space.name) for space in scene.compartments)
    if said and said[-1] in lexicon.TABLE_WORDS and (len(said) == 1 or not has_others):
        return [] if "of" in phrase or set(said) & lexicon.POSITION_WORDS.keys() else [TABLE]
    is_unit = all(is_label(space.name) for space in scene.compartments)
    general = _ANY_COMPARTMENT | (lexicon.STORAGE_WORDS if is_unit else frozenset())
    nouns = {word for word in said if lexicon.stems(word) & general}
    return [CUPBOARD] if nouns and set(said) - nouns <= lexicon.ANY_PLACE else []


def is_label(name: str) -> bool:
    """Returns whether a name is like `left` or `b2`, and does not say what its compartment is."""
    known = lexicon.LABELS.union(
        lexicon.SIZE_WORDS, lexicon.POSITION_WORDS, lexicon.BAYS - {"container"}
    )
    return all(word in known or len(word) < 3 or lexicon.number(word) for word in split(name))


def is_in(actual: str, places: Sequence[str], scene: Scene) -> bool:
    """Returns whether a thing in one place is in any of the others."""
    stowed = scene.compartment(actual) and actual not in scene.outside_cupboard
    side = TABLE if is_table(actual) else CUPBOARD if stowed else actual
    return actual in places or side in places


def _compartments(said: Phrase, names: Sequence[str]) -> list[str]:
    """Finds `left` for "the left one" or "the leftmost bin", and `b 2` for "slot b two"."""
    # Where there is a drawer, "the desk drawer" is not the desk.
    vessels = lexicon.BAYS | (lexicon.VESSELS - set(names))
    for generic, plain in ((lexicon.BAYS, str), (vessels, str), (vessels, lexicon.plain)):
        core = _core(said, generic | {CUPBOARD})
        cores = {name: set(map(plain, _core(split(name), lexicon.BAYS))) for name in names}
        if same := [name for name in names if core and cores[name] == set(map(plain, core))]:
            return same
    is_any = any(lexicon.stems(word) & (_ANY_COMPARTMENT - {CUPBOARD}) for word in said)
    return [CUPBOARD] if is_any and set(_core(said, _ANY_COMPARTMENT)) <= lexicon.ANY_PLACE else []


def _core(words: Sequence[str], generic: frozenset[str]) -> list[str]:
    core = [word for word in words if not lexicon.stems(word) & generic]
    return core[:-1] if len(core) > 1 and core[-1] in ("one", "ones") else core


def _telling(words: Sequence[str]) -> Phrase:
    """The letter in "slot a" is no article."""
    ignored = lexicon.PLACE_FILLERS | PUNCTUATION
    is_letter = [word == "a" and (at > 0 or len(words) == 1) for at, word in enumerate(words)]
    kept = (
        word for word, keep in zip(words, is_letter, strict=True) if keep or word not in ignored
    )
    return tuple(word.removesuffix("'s") for word in kept)


def _room_names(scene: Scene) -> list[tuple[Phrase, Room]]:
    """Each way to call a room: own names first, and the longest, for "guest bedroom"."""
    own = [(_telling(split(room.name)), room) for room in scene.rooms]
    short = [(name[:-1], room) for name, room in own if name[1:] and name[-1] == "room"]
    groups = ((group, room) for room in scene.rooms for group in _SAME_ROOMS if room.name in group)
    others = [(tuple(other.split()), room) for group, room in groups for other in group]
    return [*sorted(own, key=lambda pair: -len(pair[0])), *others, *short]


def _is_table(said: Phrase) -> bool:
    words = set(said) - {"top", "work", "whichever"}
    return bool(words) and words <= lexicon.TABLE_WORDS
