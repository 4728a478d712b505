"""Lets the reader, which knows only places, read relations between things.

Each phrase such as "left of the bowl" is replaced by a compartment with a made-up name. The model
and the grounding treat that like any other, and the conditions on it are turned back afterwards.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.descriptions import describe
from rtp_ros.domains.tabletop.instructions.grounding import ground
from rtp_ros.domains.tabletop.instructions.places import find_places
from rtp_ros.domains.tabletop.instructions.selectors import STAY, Clause, Phrase
from rtp_ros.domains.tabletop.instructions.things import Context, find_things, matching
from rtp_ros.domains.tabletop.instructions.words import content
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.relations import NEXT_TO, ON, ORIGIN, is_related
from rtp_ros.domains.tabletop.state.scene import CONTAINERS, Compartment, Scene, SceneObject, Size
from rtp_ros.support.errors import ErrorCode, TaskError

_NAMES = ("alpha", "beta", "gamma", "delta", "omega", "sigma", "theta", "lambda")
_SIDE, _OFF = "(?:(?:to|on|at) the )?{}(?: hand)?(?: side)? of", "off"
_PHRASES = {
    "left of": _SIDE.format("left"),
    "right of": _SIDE.format("right"),
    "in front of": "(?:in|to the) front of",
    "behind": "behind",
    NEXT_TO: "(?:right )?(?:next to|beside|alongside|close to|near to|near|by)",
    ON: "(?:on|onto) (?:the )?top of|atop|on to|onto|upon|on",
    _OFF: "off of|off|from",
}
_IDIOMS = ("apart from", "aside from", "followed by", "preceded by", "leave behind")
_UP_TO = "(?:up )?(?:to|towards?|against)"
_WAYS = {"left": "left of", "right": "right of", "forward": "behind", "backward": "in front of"}
_WAY = re.compile(rf"(?:to (?:the|your) )?({'|'.join(_WAYS)})s?(?= [,.?]| and | then | please|$)")
_PUSHING, _STACKING = lexicon.words("push slide shove nudge"), lexicon.words("stack pile")
_VERBS = _PUSHING | _STACKING | lexicon.words("put place set move pick take bring leave")
_ENDS = lexicon.words(", . ? and or then but in into on onto to from")


class _Spot(NamedTuple):
    """A phrase that relates a thing to a reference."""

    relation: str
    reference: str
    said: Phrase
    pushed: bool = False


class Relating:
    """One instruction with its relations replaced. Without any, it stays exactly as it was."""

    def __init__(self, words: Sequence[str], scene: Scene) -> None:
        self._scene, self._spots = scene, dict[str, _Spot]()
        self.words: list[str] = []
        names = (name for name in _NAMES if name not in words and name not in scene.places)
        at, verb, verb_at = 0, "", 0
        while at < len(words):
            is_idiom = " ".join(words[max(at - 1, 0) : at + 1]) in _IDIOMS
            if is_idiom or (spot := _spot_at(words[at:], verb in _PUSHING, scene)) is None:
                if words[at] in _VERBS:
                    verb, verb_at = words[at], len(self.words)
                self.words.append(words[at])
                at += 1
                continue
            if (name := next(names, None)) is None or (verb in _PUSHING and spot.relation == ON):
                raise _unclear(spot)
            if verb in _PUSHING | _STACKING:
                self.words[verb_at] = "move" if verb in _PUSHING else "put"
            self._spots[name] = spot._replace(pushed=verb in _PUSHING)
            self.words += (*(("out", "of") if spot.relation == _OFF else ("in",)), "the")
            self.words += (name, "compartment")
            at += len(spot.said)
        self.words = _with_definite_places(self.words, scene)
        room = Size(1.0, 1.0, 1.0)
        spaces = (Compartment(name, room, several=True, room=scene.here) for name in self._spots)
        self.scene = replace(scene, compartments=(*scene.compartments, *spaces))
        """With the made-up compartments."""

    def ground(self, clauses: Sequence[Clause]) -> list[Condition]:
        """Returns the goal that a reading of `words` sets. No relation may have been dropped."""
        scene, shunned = self.scene, set[str]()
        for name, spot in self._spots.items():
            phrases = {(name,), (name, "compartment")}
            selectors = (s for c in clauses for s in (c.selector, *c.exceptions, *c.fallbacks))
            is_source = any(selector.source in phrases for selector in selectors)
            places = (tuple(word for word in c.place if word != STAY) for c in clauses)
            is_sought = spot.relation != _OFF and not phrases.isdisjoint(places)
            if any(clause.avoid in phrases for clause in clauses):
                shunned.add(name)
            elif not (is_source or is_sought):
                raise _unclear(spot)
            if is_source:
                there = (
                    replace(o, place=name) if self._is_at(o, spot) else o for o in scene.objects
                )
                scene = replace(scene, objects=tuple(there))
        goal = [
            self._restored(one)
            for one in ground(clauses, scene)
            if one.place not in self._spots or one.place in shunned or not one.negated
        ]
        # "Put all the boxes next to the red box" does not mean the red one.
        return [one for one in goal if one.subject != one.reference] or goal

    def _is_at(self, item: SceneObject, spot: _Spot) -> bool:
        relation = ON if spot.relation == _OFF else spot.relation
        return is_related(item, relation, spot.reference, self._scene)

    def _restored(self, condition: Condition) -> Condition:
        clears = tuple(place for place in condition.clears if place not in self._spots)
        condition = replace(condition, clears=clears)
        if (spot := self._spots.get(condition.place)) is None:
            return condition
        relation = ON if spot.relation == _OFF else spot.relation
        is_pushed = spot.pushed and not condition.negated and relation != ON
        return condition.relating(relation, spot.reference, is_pushed)


def _spot_at(words: Sequence[str], pushing: bool, scene: Scene) -> _Spot | None:
    """Returns the relation that these words begin with, if its reference is in the scene."""
    text = " ".join(words)
    if pushing and (way := _WAY.match(text)) and not _place((way[1],), scene):
        return _Spot(_WAYS[way[1]], ORIGIN, tuple(way[0].split()))
    for relation, pattern in (*_PHRASES.items(), *[(NEXT_TO, _UP_TO)] * pushing):
        if not (match := re.match(f"(?:{pattern}) ", text)):
            continue
        lead = match[0].split()
        rest = words[len(lead) :]
        # "On the tray" and "from the bin" are about places, which the model reads itself.
        of_a_place = (relation in (ON, _OFF) and "top" not in lead) or pattern == _UP_TO
        longest = next((n for n, word in enumerate(rest) if word in _ENDS), len(rest))
        for length in range(longest, 0, -1):
            phrase, said = tuple(content(list(rest[:length]))), (*lead, *rest[:length])
            # In a home, the model takes "beside it" for the place where the last thing went.
            if phrase in (("it",), ("them",)) and not (of_a_place or scene.rooms):
                raise _unclear(_Spot(relation, "", said))
            if place := _place(phrase, scene):
                if lead[0] in ("on", "at") and "side" in lead:  # it may mean within it
                    raise _unclear(_Spot(relation, place, said))
                is_taken = not of_a_place or (pattern == _UP_TO and scene.is_container(place))
                return _Spot(relation, place, said) if is_taken else None
            if name := _object(phrase, scene):
                # With nothing on it, "off" is another word: "drop off the tea".
                is_meant = relation != _OFF or any(
                    is_related(o, ON, name, scene) for o in scene.objects
                )
                return _Spot(relation, name, said) if is_meant else None
    return None


def _with_definite_places(words: list[str], scene: Scene) -> list[str]:
    """The model does not know "in a bowl", which is "in the bowl" where there is but one."""
    padded = ["", *words, ""]
    return [
        "the"
        if word == "a"
        and before in ("in", "into", "on")
        and after in CONTAINERS
        and _place((after,), scene)
        else word
        for before, word, after in zip(padded, words, padded[2:], strict=False)
    ]


def _place(phrase: Phrase, scene: Scene) -> str:
    """Returns the one compartment that a phrase names, if it does."""
    with contextlib.suppress(TaskError):
        if phrase and len(found := find_places(phrase, scene)) == 1 and scene.compartment(found[0]):
            return found[0]
    return ""


def _object(phrase: Phrase, scene: Scene) -> str:
    """Returns the one object that a phrase names, if it does. An ambiguous one is refused."""
    if not phrase or len(parts := describe(phrase, scene)) > 1:
        return ""
    part = parts[0]
    ends_well = part.has_head and phrase[-1] not in lexicon.FILLERS - {"can"} | lexicon.PRONOUNS
    if part.vague or part.plural or not ends_well or not matching(part, scene.objects):
        return ""
    return find_things(part, scene.objects, scene, Context())[0].name


def _unclear(spot: _Spot) -> TaskError:
    why = f"it is unclear what is meant by {' '.join(spot.said)!r} here; say it more plainly"
    return TaskError(ErrorCode.NOT_UNDERSTOOD, why)
