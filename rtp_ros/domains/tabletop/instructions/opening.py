"""Takes clauses such as "open the drawer" out of an instruction, and reads them as states."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.words import PUNCTUATION, split
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import AJAR, CLOSED, OPEN, Scene, thing_of
from rtp_ros.support.errors import ErrorCode, TaskError

_CLAUSE = re.compile(
    r"(?:^| [,.?]| and| then)(?: (?:and|then|first|finally|now|please|(?:can|could|would) you))*"
    r" (open|close|shut) (it|(?:the|my|that) [^,.?]+?)(?: (?:again|afterwards|please|for me))*"
    r"(?= [,.?]| and | then |$)"
)
_LEFT_OVER = re.compile(r"\b(?:open|close|shut) (?:it|the|my|that)\b")
_INTO_IT = re.compile(r" (?:(?:in|into|inside) (?:it|there)|inside(?= [,.?]| and | then |$))")
_CONNECTIVES = PUNCTUATION | lexicon.words("and then please thanks")


def without_states(words: Sequence[str], scene: Scene) -> tuple[list[str], list[Condition]]:
    """Returns the other words, and the state in which each thing that opens is to be left."""
    made = (*scene.states, *(offer.makes for offer in scene.offers))
    things = sorted({thing_of(state) for state in made if state.endswith((OPEN, CLOSED, AJAR))})
    said, states = f" {' '.join(words)}", dict[str, str]()

    def taken_out(clause: re.Match[str]) -> str:
        if clause[2] == "it":
            meant = [name for name in things if f" {name}" in said[: clause.start()]] or [*states]
        else:
            asked = set(clause[2].split()) - lexicon.PLACE_FILLERS
            meant = [name for name in things if asked == set(split(name))]
            meant = meant or [name for name in things if asked <= set(split(name))]
        if len(meant) != 1:
            why = f"{clause[2]!r} names no one thing that opens; there is: {', '.join(things)}"
            raise TaskError(ErrorCode.NOT_GROUNDED, why)
        states[meant[0]] = OPEN if clause[1] == "open" else CLOSED
        return ""

    rest = _CLAUSE.sub(taken_out, said) if things else said
    if things and (unread := _LEFT_OVER.search(rest)):
        why = f"it is unclear what is meant by {unread[0]!r} here; say it more plainly"
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, why)
    if not states:
        return list(words), []
    if len(states) == 1:
        rest = _INTO_IT.sub(f" in the {min(states)}", rest)
    others = split(rest)
    while others and others[0] in _CONNECTIVES:
        others.pop(0)
    return others, [Condition.of_state(f"{thing} {state}") for thing, state in states.items()]
