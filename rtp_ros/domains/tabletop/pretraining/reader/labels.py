"""Turns a reading, as the grammar writes it, into the roles and links that the parser is taught.

    reading := "refuse" | clause ((";" | "+") clause)*
    clause  := things ("+" things)* [">" [places] ["-" places]]
    things  := list ["@" places] ("|" list ["@" places])* ("-" list ["@" places])*

A clause says which things (`@`: now where, `-`: except which) are to go where (`-`: and where
not). `|` is "or else", and `+` is "and then". Any other link is written anywhere in the reading as
`[ reading LINK list ]`, and starts from each thing that the reading in the brackets moves.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from typing import NamedTuple

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.accounting import CUES, roles_in_effect
from rtp_ros.domains.tabletop.instructions.parse import (
    KEYWORDS,
    MANNERS,
    Edge,
    Link,
    Node,
    Phrase,
    Role,
    nodes_of,
)
from rtp_ros.domains.tabletop.instructions.prepositions import LOOSE
from rtp_ros.domains.tabletop.instructions.words import PUNCTUATION
from rtp_ros.domains.tabletop.pretraining.reader.grammar import Reading, Word

UNDERSTOOD = frozenset(Role) - {Role.UNKNOWN}
ANY = frozenset(Role)

_UNKNOWN_LISTS = lexicon.words(
    "harm chore when odd_place odd_way question inquiry statement other refusal no_errand "
    "idle_talk done_to unseen_state rare part harming"
)
"""In a refusal, these lists' own words are the ones that are not understood."""
_NEUTRAL = PUNCTUATION | lexicon.PRONOUNS | lexicon.words("the a an and then you please put i")
_ASIDES = lexicon.words("ask hello bye chat reason aside no_order about_fit someone quality")

_Span = tuple[Word, ...] | str
_Triple = tuple[_Span, Link, _Span]


class Example(NamedTuple):
    """A sentence with the roles that each word may have, and its links if they are known."""

    words: Phrase
    roles: Sequence[Collection[Role]]
    nodes: Sequence[Node] = ()
    edges: Collection[Edge] | None = None
    lines: Collection[str] = ()
    """The lines of the grammar from which it was made."""


def example_of(words: Sequence[Word], reading: Reading) -> Example | None:
    """Returns a sentence's training example, or None if two things in it have the same name."""
    said = tuple(word.text for word in words)
    if "refuse" in reading:
        odd = [w.heading in _UNKNOWN_LISTS and w.text not in _NEUTRAL for w in words]
        return Example(said, [{Role.UNKNOWN} if is_odd else UNDERSTOOD for is_odd in odd])
    triples: list[_Triple] = []
    subjects = _read(reading, triples)
    triples = [(one, link, _as_said(other, words, reading)) for one, link, other in triples]
    spans = {span for source, _, target in triples for span in (source, target)} | set(subjects)
    roles = [Role.PLAIN] * len(words)
    starts = {span: _mark(span, words, roles) for span in spans if not isinstance(span, str)}
    nodes = nodes_of(said, roles)

    def meant(span: _Span) -> list[Node]:
        if isinstance(span, str):
            return [KEYWORDS[span]]
        return [node for node in nodes if set(node.at) & set(starts[span])]

    edges = {
        Edge(a, link, b) for one, link, other in triples for a in meant(one) for b in meant(other)
    }
    if any(a == b and link not in (Link.CONTENTS, Link.IF, Link.UNLESS) for a, link, b in edges):
        return None
    for role, keyword in MANNERS.items():
        # A manner that the reading attaches to no particular thing applies to all of them.
        is_said = any(word.heading.startswith(role) for word in words)
        if is_said and not any(edge.target == keyword for edge in edges):
            edges |= {Edge(node, Link.HOW, keyword) for span in subjects for node in meant(span)}
    leads = {at for edge in edges if edge.target.relation not in LOOSE for at in edge.target.lead}
    cues = roles_in_effect(edges)
    for at, word in enumerate(words):
        manner = next((role for role in MANNERS if word.heading.startswith(role)), None)
        cue = next((role for role in cues if word.text in CUES.get(role, ())), None)
        if roles[at] == Role.PLAIN and word.text not in PUNCTUATION:
            cue = None if word.heading in _ASIDES else cue
            manner = None if word.text in _NEUTRAL or word.text == "is" else manner
            roles[at] = Role.PREPOSITION if at in leads else manner or cue or Role.PLAIN
    return Example(said, [{role} for role in roles], nodes, edges)


def _as_said(span: _Span, words: Sequence[Word], reading: Reading) -> _Span:
    """Returns the spoken "cupboard" or "table" for its keyword, so that it is a noun phrase."""
    said = (word for word in words if word.text == span and word not in reading)
    return next(((word,) for word in said if span in ("cupboard", "table")), span)


def _mark(span: Sequence[Word], words: Sequence[Word], roles: list[Role]) -> list[int]:
    """Marks each place where a phrase stands, with the articles before it, and returns them."""
    while len(span) > 1 and span[0].text in lexicon.ARTICLES:
        span = span[1:]
    starts = [at for at in range(len(words)) if tuple(words[at : at + len(span)]) == tuple(span)]
    if not starts:
        raise ValueError(f"{[w.text for w in span]} is not a phrase of {[w.text for w in words]}")
    for start in starts:
        first = start - (start > 0 and words[start - 1].text in lexicon.ARTICLES)
        roles[first : start + len(span)] = [Role.MORE] * (start + len(span) - first)
        roles[first] = Role.NAME
    return starts


def _read(reading: Reading, triples: list[_Triple]) -> list[_Span]:
    """Adds a reading's links to `triples`, and returns the things that its clauses are about."""
    while "]" in reading:
        end = reading.index("]")
        start = max(at for at in range(end) if reading[at] == "[")
        inner, reading = reading[start + 1 : end], reading[:start] + reading[end + 1 :]
        at = next(at for at, one in enumerate(inner) if isinstance(one, str) and one.isupper())
        link, targets = Link[str(inner[at])], _spans(inner[at + 1 :])
        triples += ((a, link, b) for a in _read(inner[:at], triples) for b in targets)
    subjects: list[_Span] = []
    for clause in _cut(reading, ";"):
        steps, earlier = [_cut(step, ">") for step in _cut(clause, "+")], list[_Span]()
        for at, (things, *_) in enumerate(steps):
            places = next((step[1] for step in steps[at:] if len(step) > 1), [])
            wanted, *avoided = _cut(places, "-")
            goes = Link.MAY_GO if "or" in wanted else Link.GOES
            own = _things(things, triples)
            triples += ((a, goes, b) for a in own for b in _spans(wanted))
            triples += ((a, Link.AVOIDS, b) for a in own for one in avoided for b in _spans(one))
            triples += ((a, Link.THEN, b) for a in earlier for b in own)
            earlier += own
        subjects += earlier
    return subjects


def _things(reading: Reading, triples: list[_Triple]) -> list[_Span]:
    """Returns the things in a list, and adds their links to `triples`.

    In `mug and tea | juice and jam`, the juice is the second choice for the tea alone.
    """
    wanted, *unwanted = _cut(reading, "-")
    things, chain = list[_Span](), list[_Span]()
    for choice in _cut(wanted, "|"):
        own = _located(choice, triples)
        triples += ((better, Link.ELSE, one) for better in chain for one in own[:1])
        chain = [*chain, *own] if len(own) == 1 else own[-1:]
        things += (one for one in own if one != "nothing")
    triples += (
        (a, Link.EXCEPT, b) for one in unwanted for b in _located(one, triples) for a in things
    )
    return things


def _located(reading: Reading, triples: list[_Triple]) -> list[_Span]:
    things, *where = map(_spans, _cut(reading, "@"))
    places = [place for own in where for place in own]
    if things == ["everything"] and places:
        triples += ((place, Link.CONTENTS, place) for place in places)
        return places
    triples += ((thing, Link.AT, place) for thing in things for place in places)
    return things


def _spans(reading: Reading) -> list[_Span]:
    spans: list[_Span] = []
    for is_said, run in itertools.groupby(reading, lambda one: isinstance(one, Word)):
        own = list(run)
        said = tuple(one for one in own if isinstance(one, Word))
        spans += [said] if is_said else [str(one) for one in own if one not in ("and", "or")]
    return spans


def _cut(reading: Reading, mark: str) -> list[Reading]:
    ends = [-1, *(at for at, one in enumerate(reading) if one == mark), len(reading)]
    return [reading[start + 1 : end] for start, end in itertools.pairwise(ends)]
