"""Reads what is to be opened or closed, and finds the words of declared skills in a sentence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from rtp_ros.domains.tabletop.instructions import lexicon, naming
from rtp_ros.domains.tabletop.instructions.demands import Demand
from rtp_ros.domains.tabletop.instructions.parse import KEYWORDS, Link, Node, Phrase, bare
from rtp_ros.domains.tabletop.instructions.selection import Selector
from rtp_ros.domains.tabletop.instructions.words import split
from rtp_ros.domains.tabletop.skills.declared import condition_of
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import (
    AJAR,
    CLOSED,
    OPEN,
    Offer,
    SceneObject,
    Size,
    thing_of,
)
from rtp_ros.support.errors import ErrorCode, TaskError

STATES = {KEYWORDS[OPEN]: OPEN, KEYWORDS[CLOSED]: CLOSED}
_STAND_INS = ("gate", "window", "hatch", "door", "lid")


def with_stand_ins(words: Phrase, offers: Sequence[Offer]) -> tuple[Phrase, dict[str, Offer]]:
    """Replaces each skill's words by "open the gate" or the like, which the parser knows.

    What is said around them, such as an order or a negation, is then read as for any other verb.
    """
    skills: dict[str, Offer] = {}
    free = (word for word in _STAND_INS if word not in words)
    for offer in sorted(offers, key=lambda offer: -len(offer.words)):
        wanted = [word for word in split(offer.words) if word not in lexicon.ARTICLES]
        said = [(at, word) for at, word in enumerate(words) if word not in lexicon.ARTICLES]
        runs = (said[start : start + len(wanted)] for start in range(len(said)))
        run = next((own for own in runs if [word for _, word in own] == wanted), None)
        if run and (name := next(free, None)):
            words = (*words[: run[0][0]], OPEN, "the", name, *words[run[-1][0] + 1 :])
            skills[name] = offer
    return words, skills


def state_demand(node: Node, selector: Selector, skills: Mapping[str, Offer]) -> Demand:
    """Returns the demand that a thing is left open or closed, or that a skill is carried out."""
    finder, scene = selector.finder, selector.finder.scene
    goes = finder.parse.targets(node, Link.GOES)
    if len(goes) > 1:
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, f"it is unclear what to do with {str(node)!r}")
    if (offer := skills.get(bare(node.words)[-1])) and STATES[goes[0]] == OPEN:
        made = [condition_of(offer, scene)]
        return Demand(node, wanted=[made], conditions=made)
    states = (*scene.states, *(offer.makes for offer in scene.offers))
    names = sorted({thing_of(state) for state in states if state.endswith((OPEN, CLOSED, AJAR))})
    spaces = {space.name: space for space in finder.spaces}
    things = [spaces.get(name) or SceneObject(name, "", "", Size(0, 0, 0)) for name in names]
    part = finder.describe(node)[0]
    found = [own for own in things if own.name in finder.places(node)] or finder.fitting(
        node, things
    )
    if not found:
        why = f"{str(node)!r} names nothing that opens; there is: {', '.join(names) or 'nothing'}"
        raise TaskError(ErrorCode.NOT_GROUNDED, why)
    if len(found) > 1 and not naming.is_plural(part, found):
        found = found[:1] if part.any else selector.one_of(str(node), found)
    made = [Condition.of_state(f"{own.name} {STATES[goes[0]]}") for own in found]
    return Demand(node, wanted=[made], conditions=made)
