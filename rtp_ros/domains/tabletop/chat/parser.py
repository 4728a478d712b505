"""A hosted chat model as the parser. Its reading is held to the same rule as the local one's."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from rtp_ros.domains.tabletop.instructions.accounting import SURE
from rtp_ros.domains.tabletop.instructions.parse import (
    KEYWORDS,
    Edge,
    Link,
    Node,
    Parse,
    Phrase,
    Role,
    nodes_of,
)
from rtp_ros.domains.tabletop.instructions.words import split
from rtp_ros.llm.chat import ChatModel, Question
from rtp_ros.support.errors import ErrorCode, TaskError

_MOST_LINES = 60
_LINKED = re.compile(rf"(.+?) ({'|'.join(link.name for link in Link)}) (.+)")
_TAGGED = re.compile(rf"({'|'.join(role.name for role in Role)}) (.+)")
_PROMPT = """\
A robot arm can put things in, on and beside others, push them, and open and close drawers. Parse
the request below as lines of two forms. Copy its words exactly, and account for every one.

`PHRASE LINK PHRASE` links two noun phrases, each without its preposition. The links are GOES (to
that place), MAY_GO (to one of several), AVOIDS, AT (is there now), EXCEPT, ELSE (the second will do
if the first is absent), THEN (the first is done earlier), IF and UNLESS (the second is there), HOW,
and CONTENTS (from a place to itself: what is in it is meant). A phrase that is only implied is a
keyword with a #: #everything GOES #cupboard for "tidy up"; X GOES #table, #trash, #here, #back,
#same, #stay, #swap, #open or #closed; X GOES #noted if X is withdrawn; X ELSE #nothing; X AT
#empty; X HOW #gently, #firmly, #pushing or #always.

`ROLE WORDS` covers all other words. The roles are PLAIN (verbs of putting, courtesies and asides),
NEGATION, CONDITION, ORDER, GENTLY, FIRMLY, PUSHING, ALWAYS, and UNKNOWN for what the arm cannot do.

For "please put the cup by the plate in the bin , carefully" the lines are:
PLAIN please put
the cup AT the plate
the cup GOES the bin
the cup HOW #gently
GENTLY carefully

The request: {}"""


class ChatParser:
    """A parser that asks a chat model for the links and roles, as lines of text."""

    def __init__(self, chat: ChatModel) -> None:
        self._chat = chat

    def parse(self, words: Phrase, named: Collection[int] = ()) -> Parse:
        """Returns the model's parse. A word that it passes over has no role, and is refused."""
        question = Question(_PROMPT.format(" ".join(words)))
        return parse_of(words, self._chat.suggest(question, _MOST_LINES, 0.0, 0))


def parse_of(words: Phrase, lines: Sequence[str]) -> Parse:
    """Returns the parse that the lines describe."""
    tags: dict[int, Role] = {}
    links = [match for line in lines if (match := _LINKED.fullmatch(line))]
    for match in filter(None, map(_TAGGED.fullmatch, lines)):
        tags |= {at: Role[match[1]] for own in _spans(match[2], words) for at in own}
    phrases = {side for match in links for side in (match[1], match[3]) if side[0] != "#"}
    for phrase in sorted(phrases, key=len):
        for own in _spans(phrase, words):
            tags |= dict.fromkeys(own, Role.MORE) | {own[0]: Role.NAME}
    nodes = nodes_of(words, [tags.get(at, Role.PLAIN) for at in range(len(words))])

    def meant(phrase: str) -> list[Node]:
        if phrase[1:] in KEYWORDS and phrase[0] == "#":
            return [KEYWORDS[phrase[1:]]]
        starts = {own[0] for own in _spans(phrase, words) if tags.get(own[0]) == Role.NAME}
        if not (found := [node for node in nodes if starts & set(node.at)]):
            why = f"the chat model's reading has {phrase!r}, which is not in the instruction"
            raise TaskError(ErrorCode.MODEL_UNUSABLE, why)
        return found

    edges = {Edge(a, Link[m[2]], b): 1.0 for m in links for a in meant(m[1]) for b in meant(m[3])}
    # A chat model's PLAIN gets less than full confidence, so that it cannot by itself make the
    # reader ignore a negation, a preposition or a thing in the scene.
    chances = {at: {role: SURE - 0.1 if role == Role.PLAIN else 1.0} for at, role in tags.items()}
    return Parse(words, [chances.get(at, {}) for at in range(len(words))], nodes, edges)


def _spans(text: str, words: Phrase) -> Iterator[range]:
    wanted = tuple(split(text))
    starts = (at for at in range(len(words)) if wanted and words[at : at + len(wanted)] == wanted)
    return (range(at, at + len(wanted)) for at in starts)
