"""Reads an instruction as goal conditions: a model parses it, and code checks and grounds that."""

from __future__ import annotations

import functools
from collections.abc import Callable

from rtp_ros.domains.tabletop.instructions import geometry, lexicon, naming
from rtp_ros.domains.tabletop.instructions.corrections import corrected
from rtp_ros.domains.tabletop.instructions.descriptions import positions_of
from rtp_ros.domains.tabletop.instructions.finder import Finder
from rtp_ros.domains.tabletop.instructions.geometry import Things
from rtp_ros.domains.tabletop.instructions.grounding import ground
from rtp_ros.domains.tabletop.instructions.parse import (
    DESTINATIONS,
    SAME,
    Link,
    Node,
    Parse,
    Parser,
    Phrase,
    Role,
)
from rtp_ros.domains.tabletop.instructions.readings import likeliest_goal
from rtp_ros.domains.tabletop.instructions.selection import Answer, Selector
from rtp_ros.domains.tabletop.instructions.spelling import repair
from rtp_ros.domains.tabletop.instructions.states import with_stand_ins
from rtp_ros.domains.tabletop.instructions.words import PUNCTUATION, split
from rtp_ros.domains.tabletop.skills.declared import condition_of
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import Offer, Scene
from rtp_ros.support.errors import ErrorCode, TaskError

MAX_CHARACTERS = 1000
_YES = lexicon.words("yes yeah yep y ok okay sure correct exactly please that one")
_ALIKE = 0.7
"""An instruction that is this like a skill's words is asked about, if it is not understood."""


class InstructionReader:
    """Keeps no state: what was said before comes with the scene."""

    def __init__(
        self, parser: Parser, matcher: naming.Matcher, is_word: Callable[[str], bool]
    ) -> None:
        self._matcher, self._is_word = matcher, is_word
        # In a home, an instruction is read again after each room.
        self._parse = functools.lru_cache(256)(parser.parse)

    def read(self, instruction: str, scene: Scene) -> list[Condition]:
        """Returns at least one condition that the instruction asks for, or raises a `TaskError`."""
        if not instruction.strip():
            raise TaskError(ErrorCode.INVALID_GOAL, "the instruction is empty")
        if len(instruction) > MAX_CHARACTERS:
            why = (
                f"the instruction has {len(instruction)} characters; the limit is {MAX_CHARACTERS}"
            )
            raise TaskError(ErrorCode.INVALID_GOAL, why)
        *said, latest = *scene.conversation.unanswered, instruction
        answers: list[Answer] = []
        while said and (answer := self._as_answer(self._words(latest, scene), scene)):
            answers, latest = [answer, *answers], said.pop()
        words, skills = with_stand_ins(self._words(latest, scene), scene.offers)
        if not words:
            raise TaskError(ErrorCode.NOT_UNDERSTOOD, "the instruction has no words")
        finder = self._finder(words, scene)

        def goal_of(parse: Parse) -> list[Condition]:
            return ground(Selector(Finder(parse, scene, self._matcher), answers), skills)

        names = (*finder.names, *(naming.name_words(space.name) for space in finder.spaces))
        try:
            return likeliest_goal(corrected(finder), {n[-1] for n in names if n}, scene, goal_of)
        except TaskError as refusal:
            is_unknown = refusal.code == ErrorCode.NOT_UNDERSTOOD and not skills
            if not (offer := self._skill_like(latest, scene) if is_unknown else None):
                raise
        if not (answers and answers[-1]([geometry.BASE])):
            raise TaskError(ErrorCode.NOT_GROUNDED, f"Do you mean {offer.words!r}?")
        return [condition_of(offer, scene)]

    def _words(self, text: str, scene: Scene) -> Phrase:
        names = [*(o.name for o in scene.objects), *scene.places, *(o.words for o in scene.offers)]
        known = {word for name in names for word in split(name)}
        return repair(split(text), known, self._is_word, bool(scene.unsearched))

    def _finder(self, words: Phrase, scene: Scene) -> Finder:
        # An object's name of one word may be a verb, as in "light the candle".
        things = (name for item in scene.objects if len(name := naming.name_words(item.name)) > 1)
        named = frozenset(positions_of([*things, *map(naming.name_words, scene.places)], words))
        return Finder(self._parse(words, named), scene, self._matcher)

    def _as_answer(self, words: Phrase, scene: Scene) -> Answer | None:
        """Returns how the words pick among choices, unless they are an instruction of their own."""
        words = tuple(word for word in words if word not in PUNCTUATION)
        if not words:
            return None
        if set(words) <= _YES and words[0] != "that":
            return lambda choices: choices if len(choices) == 1 else ()
        finder = self._finder(words, scene)
        parse = finder.parse
        asked = (edge for edge in parse.edges if edge.link in DESTINATIONS)
        is_plain = set(words) <= lexicon.KNOWN.union(*finder.names) - {"in", "on", "away", "back"}
        is_own = parse.has(Role.UNKNOWN) or any(SAME not in edge for edge in asked)
        if is_own and not (is_plain and len(parse.nodes) <= 1):
            return None
        if words[0] in lexicon.NEGATIONS and not parse.nodes:
            return None
        node = parse.nodes[0] if parse.nodes else Node(words, at=(0,))
        return functools.partial(_picked, node, finder)

    def _skill_like(self, text: str, scene: Scene) -> Offer | None:
        words = [offer.words for offer in scene.offers]
        if not words or lexicon.NEGATIONS & set(split(text)):
            return None
        likeness, at = max((own, at) for at, own in enumerate(self._matcher.likeness(text, words)))
        return scene.offers[at] if likeness >= _ALIKE else None


def _picked(node: Node, finder: Finder, choices: Things) -> Things:
    part = finder.describe(node)[0]
    if part.index and not part.name:  # "the second"
        return choices[part.index - 1 : part.index]
    if part.is_vague and not finder.parse.targets(node, Link.AT):
        return choices if part.every else choices[:1] if part.any else ()
    named = [own for own in choices if own.name in finder.places(node, by_meaning=False)]
    picked = named or finder.fitting(node, choices)
    return picked if len(picked) < len(choices) or part.every or len(choices) == 1 else ()
