"""What a model makes of a sentence: a role for each word, and links between its noun phrases.

"Put the cup by the plate in the bin, gently" has three phrases, and the links
`the cup AT the plate`, `the cup GOES the bin` and `the cup HOW gently`. A keyword stands for what
the words only imply: "tidy up" is `everything GOES cupboard`.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import NamedTuple, Protocol

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.prepositions import IN, LOOSE, preposition
from rtp_ros.domains.tabletop.state.relations import ON

Phrase = tuple[str, ...]
_PART = re.compile(r"\b(?:the )?(?:(?:back|seat|end|edge|tank|bottom|inside) )+of$")


class Role(StrEnum):
    """What a word does in a request."""

    PLAIN = auto()
    """A verb of putting, an article, a courtesy or an aside: nothing that the links do not say."""
    NAME = auto()
    """The first word of a noun phrase."""
    MORE = auto()
    """A later one."""
    PREPOSITION = auto()
    NEGATION = auto()
    CONDITION = auto()
    ORDER = auto()
    GENTLY = auto()
    FIRMLY = auto()
    PUSHING = auto()
    ALWAYS = auto()
    UNKNOWN = auto()
    """It asks for something that no link can say."""


class Link(StrEnum):
    """How one phrase bears on another."""

    GOES = auto()
    MAY_GO = auto()
    """To any one of several places."""
    AVOIDS = auto()
    AT = auto()
    """Where it is now, by which it is told from others."""
    EXCEPT = auto()
    ELSE = auto()
    """The second will do if the first is absent."""
    THEN = auto()
    IF = auto()
    UNLESS = auto()
    HOW = auto()
    CONTENTS = auto()
    """From a place to itself: what is in it is meant."""


@dataclass(frozen=True)
class Node:
    """A noun phrase with all its repetitions, or a keyword."""

    words: Phrase
    relation: str = ""
    """Of the preposition before it."""
    at: tuple[int, ...] = ()
    """The positions of its words in the sentence. A keyword has none."""
    lead: tuple[int, ...] = ()
    """The positions of that preposition's."""

    def __str__(self) -> str:
        return " ".join(self.words)


KEYWORDS = {
    word: Node((word,))
    for word in (
        "everything", "rest", "moved", "robot", "same", "nothing", "cupboard", "table", "hand",
        "trash", "here", "back", "vacated", "stay", "swap", "noted", "open", "closed", "empty",
        "gently", "firmly", "pushing", "always",
    )
}  # fmt: skip
MOVED, ROBOT, SAME, NOTHING, HERE, BACK, VACATED, STAY, SWAP, NOTED = (
    KEYWORDS[word]
    for word in [
        "moved",
        "robot",
        "same",
        "nothing",
        "here",
        "back",
        "vacated",
        "stay",
        "swap",
        "noted",
    ]
)
MANNERS = {role: KEYWORDS[role] for role in (Role.GENTLY, Role.FIRMLY, Role.PUSHING, Role.ALWAYS)}
DESTINATIONS = (Link.GOES, Link.MAY_GO, Link.AVOIDS)


class Edge(NamedTuple):
    """One link."""

    source: Node
    link: Link
    target: Node


@dataclass(frozen=True)
class Parse:
    """A sentence with the probability of each role of each word, and of each likely link."""

    words: Phrase
    roles: Sequence[Mapping[Role, float]]
    nodes: Sequence[Node]
    chances: Mapping[Edge, float]

    @functools.cached_property
    def edges(self) -> list[Edge]:
        """The links that are more likely than not."""
        return [edge for edge, chance in self.chances.items() if chance > 0.5]

    def targets(self, source: Node, *links: Link) -> list[Node]:
        """Returns what a node links to in these ways."""
        return [*dict.fromkeys(e.target for e in self.edges if e[0] == source and e.link in links)]

    def sources(self, *links: Link) -> list[Node]:
        """Returns the nodes that have such a link, in the order in which they are said."""
        found = dict.fromkeys(edge.source for edge in self.edges if edge.link in links)
        return sorted(found, key=lambda node: node.at or (len(self.words),))

    def has(self, role: Role) -> bool:
        """Returns whether any word has this role."""
        return any(chances.get(role, 0) > 0.5 for chances in self.roles)


class Parser(Protocol):
    """A model that parses sentences."""

    def parse(self, words: Phrase, named: Collection[int] = ()) -> Parse:
        """`named` are the positions of words in the scene's names, as in "the sliced bread"."""


def nodes_of(words: Sequence[str], roles: Sequence[Role]) -> list[Node]:
    """Returns the noun phrases that the roles mark. One that is said again is the same node."""
    spans: list[list[int]] = []
    for at, role in enumerate(roles):
        if role == Role.MORE and spans and spans[-1][-1] == at - 1:
            spans[-1].append(at)
        elif role in (Role.NAME, Role.MORE):
            spans.append([at])
    nodes: list[Node] = []
    # A lone article belongs to a preposition, as in "to the left of".
    for span in _with_parts(words, [own for own in spans if words[own[-1]] != "the"]):
        start = max((node.at[-1] + 1 for node in nodes), default=0)
        relation, length = preposition(words[start : span[0]])
        lead = tuple(range(span[0] - length, span[0]))
        new = Node(tuple(words[at] for at in span), relation, tuple(span), lead)
        if old := next((node for node in nodes if _is_repeated(node, new)), None):
            relation = min(old.relation, relation, key=(*LOOSE, relation).index)
            whole = replace(old, relation=relation, at=old.at + new.at, lead=old.lead + lead)
            nodes[nodes.index(old)] = whole
        else:
            nodes.append(new)
    return nodes


def bare(words: Phrase) -> Phrase:
    """Returns a phrase without its leading articles."""
    while len(words) > 1 and words[0] in lexicon.ARTICLES:
        words = words[1:]
    return words


def _with_parts(words: Sequence[str], spans: Sequence[list[int]]) -> list[list[int]]:
    """Joins the likes of "the back of" to the phrase after them, unless they are a preposition."""
    joined: list[list[int]] = []
    for span in spans:
        before = words[: span[0]]
        if (part := _PART.search(" ".join(before))) and not preposition(before)[0]:
            span = [*range(span[0] - len(part[0].split()), span[0]), *span]
        joined = [*(own for own in joined if own[-1] < span[0]), span]
    return joined


def _is_repeated(old: Node, new: Node) -> bool:
    first, relations = new.words[0], {old.relation, new.relation}
    is_new = (
        first in ("a", "an", "another") or lexicon.number(first) or str(new) in lexicon.PRONOUNS
    )
    agree = len(relations) == 1 or (relations <= set(LOOSE) and relations != {IN, ON})
    return bare(old.words) == bare(new.words) and agree and not is_new
