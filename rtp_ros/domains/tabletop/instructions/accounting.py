"""The one check on a parse: every word is accounted for, or the request is refused.

A word is accounted for if it is in a noun phrase that a link uses, if the links hold what its role
calls for, or if the model is sure that it changes nothing. Grounding does the same for the words
within each phrase.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.parse import (
    KEYWORDS,
    MANNERS,
    NOTED,
    STAY,
    Edge,
    Link,
    Parse,
    Role,
)
from rtp_ros.domains.tabletop.instructions.prepositions import LOOSE
from rtp_ros.domains.tabletop.instructions.words import PUNCTUATION
from rtp_ros.support.errors import ErrorCode, TaskError

CUES = {
    Role.NEGATION: lexicon.NEGATIONS,
    Role.CONDITION: lexicon.CONDITIONALS,
    Role.ORDER: lexicon.SEQUENCERS,
}
LIKELY, SURE = 0.5, 0.9
"""How probable it must be that a word is accounted for: any word, and one that often matters."""
_SUSPECT = 0.25
"""A word within a noun phrase is refused if it is unknown with this probability."""

_LINKS = {
    Role.NEGATION: {Link.AVOIDS, Link.EXCEPT, Link.ELSE, Link.UNLESS},
    Role.CONDITION: {Link.IF, Link.UNLESS, Link.ELSE},
    Role.ORDER: {Link.THEN},
}


def roles_in_effect(edges: Iterable[Edge]) -> list[Role]:
    """Returns the roles whose words these links account for."""
    links, targets = {edge.link for edge in edges}, {edge.target for edge in edges}
    found = [role for role, own in _LINKS.items() if own & links]
    found += [Role.NEGATION] * bool(targets & {STAY, NOTED})
    return found + [role for role, keyword in MANNERS.items() if keyword in targets]


def check_words(parse: Parse, names: Collection[str]) -> None:
    """Raises NOT_UNDERSTOOD with the words that the links leave out. `names` are the scene's."""
    edges = parse.edges
    in_effect = roles_in_effect(edges)
    targets = {edge.target for edge in edges}
    linked = {at for edge in edges for at in (*edge.source.at, *edge.target.at)}
    leads = {at for node in targets for at in node.lead}
    matters = {at for node in parse.nodes if node.relation not in LOOSE for at in node.lead}
    is_about_all = parse.sources(Link.GOES) == [KEYWORDS["everything"]]
    weighty = lexicon.SPATIAL.union(names, lexicon.COLOUR_WORDS, *CUES.values())

    def is_accounted(at: int, word: str) -> bool:
        chances = parse.roles[at]
        if word in PUNCTUATION or at in leads or any(word in CUES.get(r, ()) for r in in_effect):
            return chances.get(Role.UNKNOWN, 0) < LIKELY or word in PUNCTUATION
        if at in linked:
            return chances.get(Role.UNKNOWN, 0) < _SUSPECT
        # "It" means one thing, so it cannot be dropped from a reading that moves everything.
        if word == "it" and is_about_all and "all" not in parse.words:
            return False
        if word in lexicon.NEGATIONS and at + 1 in linked:
            return False
        if word == "from" and at + 1 in leads | linked:
            return True
        is_verb = word == "can" and parse.words[at - 1] not in lexicon.ARTICLES
        needed = (
            SURE if at in matters or (lexicon.stems(word) & weighty and not is_verb) else LIKELY
        )
        return sum(chances.get(role, 0) for role in (Role.PLAIN, *in_effect)) >= needed

    unknown = (at for at, own in enumerate(parse.roles) if own.get(Role.UNKNOWN, 0) >= LIKELY)
    odd = {at for at in unknown if parse.words[at] not in PUNCTUATION}
    if left := odd or {at for at, w in enumerate(parse.words) if edges and not is_accounted(at, w)}:
        raise refusal(parse, left)


def refusal(parse: Parse, positions: Collection[int], is_vague: bool = False) -> TaskError:
    """Returns the error that names the words at these positions."""
    runs = itertools.groupby(enumerate(parse.words), lambda pair: pair[0] in positions)
    said = (" ".join(word for _, word in run).strip(" ,.?") for is_odd, run in runs if is_odd)
    quoted = " and ".join(dict.fromkeys(repr(words) for words in said if words))
    why = "it is unclear what to do with" if is_vague else "the robot does not understand"
    return TaskError(ErrorCode.NOT_UNDERSTOOD, f"{why} {quoted} here, so nothing was done")
