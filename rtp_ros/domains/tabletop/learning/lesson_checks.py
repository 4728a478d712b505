"""Finds out whether a lesson that an operator typed could ever apply to anything."""

from __future__ import annotations

import difflib
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import reads_as_one_name
from rtp_ros.domains.tabletop.learning.lesson_file import LessonFile, read_lessons
from rtp_ros.domains.tabletop.models.kinds import Kinds, kinds_among
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.object_filter import SHAPES, ObjectFilter
from rtp_ros.domains.tabletop.state.scene import (
    BOX,
    COLOURS,
    CUPBOARD,
    CYLINDER,
    ELSEWHERE,
    HAND,
    TABLE,
    SceneObject,
    Size,
    unnumbered,
)
from rtp_ros.learning.store import Store
from rtp_ros.llm.meaning import Meaning, shared
from rtp_ros.llm.settings import Model
from rtp_ros.loop.domain import FIRST_DOMAIN
from rtp_ros.loop.records import Experience
from rtp_ros.support.errors import UsageError
from rtp_ros.support.kinds import named_kinds

_LONGEST_EXAMPLE, _MOST_LISTED = 60, 12
_NEAR_MISS = 0.85
_LOOKS = (*COLOURS, BOX, CYLINDER)


@dataclass(frozen=True)
class Vocabulary:
    """The places and the things that a deployment can meet. With None, there may be any."""

    places: frozenset[str] | None = None
    things: frozenset[SceneObject] | None = None
    """Only their names and shapes count."""
    is_partial: bool = False
    """There may be named things besides, since no config says which there are."""

    @classmethod
    def of(cls, config: Config) -> Vocabulary:
        """Returns what the config says. An owner's perception may report any name or shape."""
        if not config.is_measured:
            return cls()
        rooms = config.home.rooms if config.home else ()
        places = [room.table for room in rooms] or [TABLE]
        places += (space.name for own in rooms or [config.workcell] for space in own.compartments)
        places += (drawer.name for drawer in config.workcell.drawers)
        things = [_thing(x.name, x.shape, x.colour) for x in config.workcell.labels]
        things += (_thing(name) for name in config.perception.names if config.perception.detector)
        is_open = config.perception.source != "camera"
        return cls(frozenset(places), None if is_open else frozenset(things))

    def extended_by(self, steps: Iterable[Experience]) -> Vocabulary:
        """Returns it with all that the steps saw, which may have been on other robots."""
        scenes = [step.situation.scene for step in steps]
        places, things = self.places, self.things
        if places is not None:
            places |= {place for scene in scenes for place in scene.places}
        if things is not None:
            seen = {(x.name, x.colour, x.shape) for scene in scenes for x in scene.objects}
            things |= {_thing(name, shape, colour) for name, colour, shape in seen}
        return replace(self, places=places, things=things)


def refusal(hypothesis: Hypothesis, vocabulary: Vocabulary, meaning: Meaning | None) -> str:
    """Returns why the lesson can apply to nothing, or an empty string if it can apply."""
    return (
        _of_the_place(hypothesis.manner.place, vocabulary.places)
        or _of_the_reference(hypothesis.manner.reference, vocabulary)
        or _of_the_sizes(hypothesis.things)
        or _of_the_names(hypothesis.things, vocabulary, meaning)
        or _of_the_kind(hypothesis, vocabulary, meaning)
    )


def checked_lessons(path: Path) -> LessonFile:
    """Reads a file of lessons, and raises a `UsageError` if one of the operator's is refused.

    No config is at hand, so the cell is known by the steps that are stored beside the file.
    """
    file, steps = read_lessons(path), []
    if (path.parent / "learned.sqlite").exists():
        with Store(path.parent, writing=False) as store:
            steps = store.experiences() if store.model.domain == FIRST_DOMAIN else []
    vocabulary = Vocabulary(frozenset(), frozenset(), is_partial=True).extended_by(steps)
    for hypothesis in file.own:
        if why := refusal(hypothesis, vocabulary, shared(Model())):
            raise UsageError(f"{path}: lessons: '{hypothesis}' can apply to nothing: {why}")
    return file


def _of_the_place(place: str, places: frozenset[str] | None) -> str:
    if not place or place in {name.removeprefix("the ") for name in places or ()}:
        return ""
    if place in (CUPBOARD, HAND, ELSEWHERE) or not reads_as_one_name(place):
        return "name one compartment or table, or write only 'placed'"
    return f"no place is named {place!r:.60}; there is: {_listed(places)}" if places else ""


def _of_the_reference(name: str, vocabulary: Vocabulary) -> str:
    if not reads_as_one_name(name):
        return "name one thing, or write 'something'"
    if not name or vocabulary.things is None or vocabulary.is_partial:
        return ""
    names = {*(thing.name for thing in vocabulary.things), *(vocabulary.places or ())}
    is_a_look = set(name.split()) <= set(_LOOKS) and " " in name
    if is_a_look or name in {*names, *map(unnumbered, names)}:
        return ""
    return f"no thing is named {name!r:.60}{_names_in(vocabulary)}"


def _of_the_sizes(things: ObjectFilter) -> str:
    if tiny := [bound for bound in things.bounds if not (bound.over or bound.mm)]:
        return f"nothing is {tiny[0]}"
    for low, high in itertools.permutations(things.bounds, 2):
        is_no_longer = low.side == high.side or (low.side, high.side) == ("wide", "long")
        if is_no_longer and low.over and not high.over and low.mm >= high.mm:
            return f"nothing is both {low} and {high}"
    return ""


def _of_the_names(things: ObjectFilter, vocabulary: Vocabulary, meaning: Meaning | None) -> str:
    if long := [name for name in things.like if len(name) > _LONGEST_EXAMPLE]:
        return f"no name is as long as {long[0]!r:.60}"
    if vocabulary.things is None or vocabulary.is_partial:
        return ""
    names = {thing.name for thing in vocabulary.things}
    words = {*_LOOKS, *(word for name in names for word in name.split())}
    if things.word and things.word not in words and not things.word.isdecimal():
        return f"no name has the word {things.word!r:.60}{_names_in(vocabulary)}"
    if things.like and not meaning and not names & set(things.like):
        return "without `learning.meaning`, an example must be the name of a thing here"
    return ""


def _of_the_kind(hypothesis: Hypothesis, vocabulary: Vocabulary, meaning: Meaning | None) -> str:
    """Returns why the lesson's kind of thing can match nothing, or an empty string.

    A listed kind is taken before any such thing has come. Another word must name something.
    """
    kind, known = hypothesis.things.kind, vocabulary.things or frozenset()
    if kind in ("", *SHAPES) or (meaning and kind in named_kinds()):
        return ""
    if any(map(ObjectFilter(kind=kind).include, known)):
        return ""
    if close := difflib.get_close_matches(kind, (*SHAPES, "things"), 1, _NEAR_MISS):
        return f"did you mean {close[0]!r}?"
    if vocabulary.things is None:
        return ""
    if not meaning:
        return f"without `learning.meaning`, {kind!r:.60} must be a shape or a word of a name here"
    # Where nothing has a name, no word can match by its meaning, and the encoder stays unloaded.
    if vocabulary.is_partial or any(thing.has_own_name for thing in known):
        members = kinds_among(meaning, known).applied_to(hypothesis, given=True).things.members
        if members or Kinds(meaning, [kind]).of(kind):
            return ""
    close = difflib.get_close_matches(kind, named_kinds(), 1, _NEAR_MISS)
    hint = f"; did you mean {close[0]!r}?" if close else _names_in(vocabulary)
    return f"{kind!r:.60} is no kind, and matches no name{hint}"


def _thing(name: str, shape: str = "", colour: str = "") -> SceneObject:
    return SceneObject(name, colour, shape, Size(0.0, 0.0, 0.0))


def _names_in(vocabulary: Vocabulary) -> str:
    names = {thing.name for thing in vocabulary.things or () if thing.has_own_name}
    return f"; there is: {_listed(names)}" if names else ""


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return ", ".join(ordered[:_MOST_LISTED]) + ", ..." * (len(ordered) > _MOST_LISTED)
