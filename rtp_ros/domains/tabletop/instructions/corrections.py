"""Decides from the scene what a correction in mid-sentence replaces."""

from __future__ import annotations

from dataclasses import replace

from rtp_ros.domains.tabletop.instructions.finder import Finder
from rtp_ros.domains.tabletop.instructions.parse import NOTED, Edge, Link, Parse
from rtp_ros.domains.tabletop.instructions.prepositions import IN, TO
from rtp_ros.domains.tabletop.state.relations import ON


def corrected(finder: Finder) -> Parse:
    """Returns the parse, with a closing correction that names a place taken as the destination.

    In "put the apple in the bin, I mean the bowl", the parser cannot know that no bowl is moved.
    """
    parse = finder.parse
    if len(parse.nodes) != 3:
        return parse
    thing, old, new = parse.nodes
    is_withdrawn = any(NOTED in parse.targets(node, Link.GOES) for node in (thing, old))
    is_place = finder.places(new, False) and not finder.fitting(new, finder.scene.objects, False)
    if not (is_withdrawn and is_place and old.relation in (IN, ON, TO) and not new.lead):
        return parse
    kept = {edge: chance for edge, chance in parse.chances.items() if edge.link == Link.HOW}
    meant = Edge(thing, Link.GOES, new), Edge(old, Link.GOES, NOTED)
    return replace(parse, chances=kept | dict.fromkeys(meant, 1.0))
