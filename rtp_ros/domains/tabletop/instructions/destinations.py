"""Reads a destination, with its preposition, as conditions that still lack their subject."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.instructions import lexicon, naming, places
from rtp_ros.domains.tabletop.instructions.descriptions import Description
from rtp_ros.domains.tabletop.instructions.finder import Finder
from rtp_ros.domains.tabletop.instructions.parse import HERE, Link, Node, bare
from rtp_ros.domains.tabletop.instructions.prepositions import IN, OF_A_GOAL, OTHER, TO, TOP, WITH
from rtp_ros.domains.tabletop.instructions.selection import Context, Selector
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.relations import BESIDE, NEXT_TO, ON, ORIGIN, is_flat
from rtp_ros.domains.tabletop.state.scene import CUPBOARD, ELSEWHERE, HAND, TABLE, is_table
from rtp_ros.support.errors import ErrorCode, TaskError

_WAYS = {"left": "left of", "right": "right of", "forward": "behind", "backward": "in front of"}
_WAYS |= {"back": "in front of"}


def beside(relation: str, reference: str) -> Condition:
    """Returns a relation to a thing, for any subject."""
    return Condition("", ELSEWHERE).relating(relation, reference)


def destinations(
    node: Node, selector: Selector, context: Context, pushed: bool = False
) -> list[Condition]:
    """Returns the conditions of which any one will do."""
    finder, relation = selector.finder, node.relation
    scene, said = finder.scene, _with_preposition(node, finder)
    if node == HERE:
        if not scene.rooms:
            why = "the arm cannot hand things over; say where to put it down"
            raise TaskError(ErrorCode.NOT_UNDERSTOOD, why)
        return [Condition("", room.table) for room in scene.rooms if room.name == scene.here]
    if way := _way(node, finder, pushed):
        return [beside(way, ORIGIN)]
    if relation not in OF_A_GOAL:
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, f"the arm cannot put a thing {said!r}")
    relation = NEXT_TO if pushed and relation == TO else relation
    if pushed and relation not in BESIDE:
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, f"the arm cannot push a thing {said!r}")
    if relation != IN and (name := _object(node, selector, context)):
        return [_at_object(name, relation, said, finder)]
    found = find_places(node, selector, context)
    marks = [mark for mark in finder.parse.targets(node, Link.AT) if mark.relation in BESIDE]
    if found == [TABLE] and marks:  # "on the table by the plate"
        return destinations(marks[0], selector, context, pushed)
    return [_at_place(place, relation, said, finder) for place in found]


def find_places(node: Node, selector: Selector, context: Context) -> list[str]:
    """Returns the one place that a phrase means, or all of them if the robot may choose."""
    finder, scene = selector.finder, selector.finder.scene
    marks = finder.parse.targets(node, Link.AT)
    if marks and places.find_room(marks[0].words, scene):  # "the table in the hall"
        name = bare(node.words)
        articles = node.words[: -len(name)]
        node, marks = replace(node, words=(*articles, *bare(marks[0].words), *name)), marks[1:]
    if not (found := finder.places(node)):
        part = finder.describe(node)[0]
        if finder.fitting(node, scene.objects, by_meaning=False):
            raise TaskError(ErrorCode.NOT_GROUNDED, f"the arm cannot put things into {str(node)!r}")
        if near := naming.by_meaning(part, finder.spaces, finder.matcher, naming.MAY_FIT):
            return [selector.one_of(str(node), near[:3])[0].name]
        names = ", ".join(scene.places[not scene.rooms :]) or "none"
        kind, said = "places" if scene.rooms else "compartments", " ".join(bare(node.words))
        why = f"there is no place called {said!r}; the {kind} are: {names}"
        raise TaskError(ErrorCode.NOT_GROUNDED, why)
    if marks and found == [CUPBOARD] and CUPBOARD not in node.words:  # "the one with the key"
        found = [space.name for space in finder.spaces]
    spaces = [space for space in finder.spaces if space.name in found]
    if len(spaces) < len(found):
        return found
    if not (
        spaces := list(finder.narrowed(Description(()), spaces, marks, len(spaces) == 1).things)
    ):
        why = f"{str(node)!r} is not where the words {str(marks[0])!r} say that it is"
        raise TaskError(ErrorCode.NOT_GROUNDED, why)
    if "other" in node.words:
        spaces = [own for own in spaces if all(own.name != o.place for o in context.previous)]
    is_free = (lexicon.INDEFINITES | lexicon.CONJUNCTIONS | {"one", "whichever"}) & {
        word for at, word in enumerate(node.words) if word != "one" or at == 0
    }
    if len(spaces) > 1 and not is_free and not naming.is_plural(finder.describe(node)[0], spaces):
        spaces = selector.one_of(str(node), spaces)
    return [space.name for space in spaces] or found


def _object(node: Node, selector: Selector, context: Context) -> str:
    """Returns the object that a phrase means, unless it rather means a place."""
    finder, scene = selector.finder, selector.finder.scene
    parts = finder.describe(node)
    if not node.at or places.places_named(node.words, scene):
        return ""
    is_compared = parts[0].size and not parts[0].name and node.relation not in (TO, "")
    if not (parts[0].is_pronoun or is_compared):
        has_place = finder.places(node, by_meaning=False)
        if has_place and not (parts[0].name and naming.exactly(parts[0], scene.objects)):
            return ""
        is_named = finder.fitting(node, scene.objects, by_meaning=False)
        if not is_named and (finder.places(node) or not finder.fitting(node, scene.objects)):
            return ""
    found = selector.select(node, finder.parse.targets(node, Link.AT), context).things
    return (
        (found if len(found) == 1 else selector.one_of(str(node), found))[0].name if found else ""
    )


def _at_object(name: str, relation: str, said: str, finder: Finder) -> Condition:
    scene = finder.scene
    if scene.compartment(name):
        return _at_place(name, relation, said, finder)
    if relation == WITH:
        item = scene.find(name)
        return Condition("", item.place) if item and item.stowed else beside(NEXT_TO, name)
    if relation not in (ON, TOP, *BESIDE):
        why = f"it is unclear whether {said!r} means on it or next to it"
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, why)
    return beside(relation if relation in BESIDE else ON, name)


def _at_place(place: str, relation: str, said: str, finder: Finder) -> Condition:
    scene, space = finder.scene, finder.scene.compartment(place)
    if place == HAND:
        raise TaskError(ErrorCode.NOT_UNDERSTOOD, "a task cannot end with an object in the hand")
    if relation in BESIDE:
        is_within = " side " in said and (
            said.startswith(("on ", "at ")) or _is_surface(place, finder)
        )
        if space is None or (is_within and space.several and not space.outer):
            raise TaskError(ErrorCode.NOT_UNDERSTOOD, f"it is unclear where {said!r} is")
        return beside(relation, place)
    shuts = any(state.startswith(f"{place} ") for state in scene.states) or "drawer" in place
    is_on_top = (relation == TOP or (relation == ON and shuts)) and not is_table(place)
    if is_on_top and not (space and (space.outer or _is_surface(place, finder))):
        why = f"the arm can put things in the {place}, but not on top of it"
        raise TaskError(ErrorCode.NOT_GROUNDED, why)
    return Condition("", place)


def _is_surface(place: str, finder: Finder) -> bool:
    space = finder.scene.compartment(place)
    return (
        bool(space and is_flat(space)) or finder.matcher.fits("surface", [place])[0] > naming.FITS
    )


def _way(node: Node, finder: Finder, pushed: bool) -> str:
    """Returns the side of its own spot that "to the left" or "away from you" means."""
    words = bare(node.words)
    if words == ("you",) and node.relation in (NEXT_TO, TO, OTHER):
        return "behind" if node.relation == OTHER else "in front of"
    is_place = not pushed and places.places_named(node.words, finder.scene)
    is_way = len(words) == 1 and node.relation in (TO, "") and not is_place
    return _WAYS.get(words[0].removesuffix("s"), "") if is_way else ""


def _with_preposition(node: Node, finder: Finder) -> str:
    lead: Sequence[int] = [at for at in node.lead if at < node.at[0]]
    return " ".join([*(finder.parse.words[at] for at in lead), *node.words])
