"""Chooses among the readings that a parse leaves open, where the parser is unsure of some links.

Readings that leave a word out or contradict themselves are dropped. Of the others, nearly all
must come to the same goal. One that does not fit the scene counts against the rest, so that a
request is never bent to what is there.
"""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from rtp_ros.domains.tabletop.instructions.accounting import check_words, refusal
from rtp_ros.domains.tabletop.instructions.parse import (
    DESTINATIONS,
    MANNERS,
    NOTED,
    STAY,
    Edge,
    Link,
    Node,
    Parse,
    Role,
)
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.support.errors import TaskError

_MOST_UNSURE, _MOST_READINGS, _UNLIKELY = 9, 40, 0.002
_LEAST_MASS, _AGREEING = 0.3, 0.7
"""The probability that the sound readings must have together, and the share that must agree."""
_EXCLUSIVE = (
    {Link.GOES, Link.MAY_GO, Link.AVOIDS, Link.AT, Link.EXCEPT, Link.ELSE, Link.THEN},
    {Link.IF, Link.UNLESS, Link.ELSE, Link.THEN},
)

Goal = list[Condition]


def likeliest_goal(
    parse: Parse, names: Collection[str], scene: Scene, ground: Callable[[Parse], Goal]
) -> Goal:
    """Returns the goal that the sound readings agree on, or raises what they agree on."""
    masses: dict[object, float] = defaultdict(float)
    outcomes: dict[object, tuple[Parse, Goal | TaskError]] = {}
    for chance, reading in _readings(parse):
        try:
            check_words(reading, names)
        except TaskError:
            continue
        if _is_sound(reading):
            try:
                goal = ground(reading)
                outcome: Goal | TaskError = goal
                key: object = frozenset(replace(c, after=()) for c in goal if _matters(c, scene))
            except TaskError as error:
                outcome, key = error, error.code
            masses[key] += chance
            outcomes.setdefault(key, (reading, outcome))
    if (total := sum(masses.values())) < _LEAST_MASS:
        check_words(parse, names)
        ground(parse)  # a plain contradiction has a better message than the one below
        raise refusal(parse, range(len(parse.words)), is_vague=True)
    (best, mass), *others = sorted(masses.items(), key=lambda pair: -pair[1])
    reading, outcome = outcomes[best]
    if mass < _AGREEING * total:
        differing = set(reading.edges) ^ set(outcomes[others[0][0]][0].edges)
        positions = {at for edge in differing for at in (*edge.source.at, *edge.target.at)}
        raise refusal(parse, positions or range(len(parse.words)), is_vague=True)
    if isinstance(outcome, TaskError):
        raise outcome
    return outcome


def _matters(condition: Condition, scene: Scene) -> bool:
    return condition.negated or not condition.holds(scene)


def _readings(parse: Parse) -> Iterator[tuple[float, Parse]]:
    """Yields the likeliest sets of links, each with its probability."""
    chances = parse.chances
    spares = {edge.target for edge in parse.edges if edge.link == Link.ELSE}
    # A second choice is done when the first is, so its own turn says nothing new.
    telling = (e for e in chances if e.link != Link.THEN or not spares & {e.source, e.target})
    unsure = sorted(telling, key=lambda edge: abs(chances[edge] - 0.5))[:_MOST_UNSURE]

    def chance_of(taken: tuple[bool, ...]) -> float:
        pairs = zip(unsure, taken, strict=True)
        return math.prod(chances[edge] if is_in else 1 - chances[edge] for edge, is_in in pairs)

    ways = sorted(itertools.product((False, True), repeat=len(unsure)), key=chance_of, reverse=True)
    for taken in itertools.takewhile(lambda way: chance_of(way) > _UNLIKELY, ways[:_MOST_READINGS]):
        changed = dict(zip(unsure, map(float, taken), strict=True))
        yield chance_of(taken), replace(parse, chances={**chances, **changed})


def _is_sound(parse: Parse) -> bool:
    """Returns whether the links could be those of any sentence."""
    edges = set(parse.edges)
    for source, link, target in edges:
        between = {own.link for own in edges if (own.source, own.target) == (source, target)}
        is_mutual = link in (Link.THEN, Link.ELSE) and Edge(target, link, source) in edges
        if is_mutual or any(len(between & group) > 1 for group in _EXCLUSIVE):
            return False
        is_followed = Edge(target, Link.ELSE, source) in edges and link == Link.THEN
        if is_followed or (link in (Link.THEN, Link.IF) and not _has_a_part(parse, source)):
            return False
    for node in parse.sources(Link.GOES, Link.HOW):
        goes, how = parse.targets(node, Link.GOES), parse.targets(node, Link.HOW)
        certain = [
            own for own in goes if own != STAY and not parse.targets(own, Link.IF, Link.UNLESS)
        ]
        is_torn = len(certain) + bool(parse.targets(node, Link.MAY_GO)) > 1
        if is_torn or {MANNERS[Role.GENTLY], MANNERS[Role.FIRMLY]} <= set(how):
            return False
    withdrawn = {edge.source for edge in edges if edge.target == NOTED}
    if any(edge.link == Link.GOES and edge.target in withdrawn for edge in edges):
        return False
    described = {edge.target for edge in edges if edge.link not in (Link.THEN, Link.CONTENTS)}
    asked = parse.sources(*DESTINATIONS)
    return bool(asked) and all(node in described or node in asked for node in parse.nodes)


def _has_a_part(parse: Parse, node: Node) -> bool:
    return any(node in (e.source, e.target) for e in parse.edges if e.link in DESTINATIONS)
