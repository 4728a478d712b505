"""Finds everything in the scene that a noun phrase fits, with the phrases that describe it.

A description that can be checked must hold. One that cannot, such as "wooden" or "by the window",
is accepted only where the rest of the phrase leaves no choice.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rtp_ros.domains.tabletop.instructions import geometry, lexicon, naming, places
from rtp_ros.domains.tabletop.instructions.descriptions import Description, describe, is_name
from rtp_ros.domains.tabletop.instructions.geometry import Things
from rtp_ros.domains.tabletop.instructions.naming import Matcher, name_words
from rtp_ros.domains.tabletop.instructions.parse import KEYWORDS, Link, Node, Parse, bare
from rtp_ros.domains.tabletop.instructions.prepositions import BETWEEN, LOOSE, OTHER, TOP, WITH
from rtp_ros.domains.tabletop.state.scene import ELSEWHERE, Scene, SceneObject

_STATES = [KEYWORDS[word] for word in ("open", "closed", "empty")]
_YOU = ("you", "robot", "base", "arm", "yourself")


@dataclass(frozen=True)
class Fit:
    """The things that fit a description, and its words that could not be checked."""

    things: Things
    unchecked: tuple[str, ...] = ()


class Finder:
    """Looks up the phrases of one parse in one scene."""

    def __init__(self, parse: Parse, scene: Scene, matcher: Matcher) -> None:
        self.parse, self.scene, self.matcher = parse, scene, matcher
        self.spaces = [
            replace(scene.find(own.name) or SceneObject(own.name, "", "", own.size), pose=own.pose)
            for own in scene.compartments
        ]
        """The compartments as things, so that they are described in the same ways."""
        named = [item for item in (*scene.objects, *self.spaces) if item.has_own_name]
        self.names = {name_words(item.name) for item in named if not places.is_label(item.name)}
        self._asking: list[Node] = []

    def describe(self, node: Node) -> list[Description]:
        """Returns a description for each thing in a phrase."""
        return describe(node.words, self.names)

    def named(self, part: Description, among: Things, by_meaning: bool = True) -> list[SceneObject]:
        """Returns what fits the name and the looks, by the most literal way that finds any."""
        if not part.name:  # a bowl that holds things is moved only if it is named
            among = [
                o for o in among if among is self.spaces or not self.scene.is_container(o.name)
            ]
        exact = naming.exactly(part, among)
        is_many = naming.is_plural(part, exact) or part.any
        if exact and not (is_many and _is_shape(part)):
            return exact
        found = naming.literally(part, among)
        if among is self.spaces:
            found = found or [space for space in among if _is_called(part, space)]
        if by_meaning and (not found or (naming.is_plural(part, found) and not _is_shape(part))):
            # What another phrase names outright is not what this one means.
            others = (one for node in self.parse.nodes for one in self.describe(node))
            claimed = [o for one in others if one != part for o in naming.exactly(one, among)]
            free = among if found or is_many else [item for item in among if item not in claimed]
            margin = 1.0 if is_many or part.count else naming.MARGIN
            unfound = [
                o
                for o in free
                if o not in found and (among is not self.spaces or not places.is_label(o.name))
            ]
            found += naming.by_meaning(part, unfound, self.matcher, margin=margin)
        return found or exact

    def narrowed(
        self, part: Description, found: Things, marks: Sequence[Node], strict: bool
    ) -> Fit:
        """Returns those of `found` that are where `marks` say, and have the size and position."""
        unchecked: list[str] = []
        for group in _groups(marks):
            kept = self._located(found, group, strict) if found else []
            unchecked += [" and ".join(map(str, group))] * (kept is None)
            found = found if kept is None else list(dict.fromkeys(kept))
        for word in part.unseen:
            kept = [item for item in found if word in name_words(item.name)]
            if word in KEYWORDS:
                kept = self._located(found, [KEYWORDS[word]], strict) or []
            found, unchecked = kept or found, unchecked + [word] * (not kept)
        if strict and not part.count:
            return Fit(found, (*unchecked, *filter(None, (part.size, part.position))))
        for word in filter(None, (part.size, part.position)):
            alike = [o for o in found if lexicon.plain(word) in map(lexicon.plain, o.name.split())]
            pick = geometry.by_size if word == part.size else geometry.by_position
            found = alike or (pick(word, found, part.count or 1) if len(found) > 1 else found)
        return Fit(found, tuple(unchecked))

    def fitting(self, node: Node, among: Things, by_meaning: bool = True) -> list[SceneObject]:
        """Returns all that a phrase may mean, without asking which."""
        found: list[SceneObject] = []
        marks = [] if node in self._asking else self.parse.targets(node, Link.AT)
        self._asking.append(node)
        for part in self.describe(node):
            named = self.named(part, among, by_meaning)
            found += self.narrowed(part, named, marks, naming.is_plural(part, named)).things
        self._asking.pop()
        return found

    def places(self, node: Node, by_meaning: bool = True) -> list[str]:
        """Returns all the places that a phrase may mean. Its landmarks are not looked at."""
        if not node.at and str(node) != "trash":
            return [str(node)]
        if found := places.places_named(node.words, self.scene):
            return found
        parts = self.describe(node)
        for meaning in (False, *[True] * (by_meaning and bare(node.words) != ("table",))):
            for part in (one for one in parts if not one.is_vague or one.other):
                own = places.places_named(part.words, self.scene) if len(parts) > 1 else []
                found += own or [space.name for space in self._spaces(part, meaning)]
            if found:
                return list(dict.fromkeys(found))
        return places.general_place(node.words, self.scene)

    def sources(self, node: Node) -> list[str]:
        """Like `places`, but a room stands for every place in it."""
        scene = self.scene
        if room := places.find_room(node.words, scene):
            return [place for place in scene.places if scene.room_of(place) == room.name]
        if self.fitting(node, scene.objects, False) and not self.places(node, False):
            return []
        return self.places(node)

    def _spaces(self, part: Description, by_meaning: bool) -> Things:
        name = [word for word in part.name if not lexicon.stems(word) & lexicon.BAYS]
        found = self.named(replace(part, name=name), self.spaces, by_meaning)
        if not name and not (part.size.endswith("est") or part.other or self.scene.containers):
            # "The big one" is the one that is named so, and is not found by measuring.
            word = lexicon.plain(part.size or part.position or part.colour)
            return [own for own in found if word in map(lexicon.plain, own.name.split())]
        opposed = lexicon.POSITION_WORDS.keys() - {part.position} if part.position else set()
        found = [own for own in found if opposed.isdisjoint(own.name.split())]
        return self.narrowed(part, found, (), False).things

    def _located(self, found: Things, group: list[Node], strict: bool) -> Things | None:
        scene, mark = self.scene, group[0]
        if mark in _STATES:
            if str(mark) == "empty":
                known = all(scene.compartment(item.name) for item in found)
                return [item for item in found if not scene.occupant(item.name)] if known else None
            told = [item for item in found if any(s.startswith(item.name) for s in scene.states)]
            return (
                [item for item in told if f"{item.name} {mark}" in scene.states] if told else None
            )
        if mark.relation in (*LOOSE, TOP) and mark.relation != WITH:
            where = [place for node in group for place in self.sources(node)]
            if where and all(item in scene.objects for item in found):
                return [
                    o for o in found if o.place == ELSEWHERE or places.is_in(o.place, where, scene)
                ]
            if rooms := [places.find_room(node.words, scene) for node in group] * bool(scene.rooms):
                return [o for o in found if scene.room(scene.room_of(o.name)) in rooms] or None
            if (side := _side(mark)) and geometry.are_posed(found):
                if side == "middle" and len(found) < 3:
                    return geometry.most_central(found, scene.objects or found)
                return geometry.by_position(side, found)
        marks = [item for node in group for item in self._landmarks(node)]
        if not marks or mark.relation == OTHER:
            return None
        if mark.relation == BETWEEN:
            return geometry.between(found, marks, strict)
        return geometry.related(found, mark.relation, marks, strict)

    def _landmarks(self, node: Node) -> Things:
        if bare(node.words)[-1] in _YOU:
            return [geometry.BASE]
        if all(part.is_vague for part in self.describe(node)) or _side(node):
            return []
        for meaning in (False, True):
            spaces = [space for space in self.spaces if space.name in self.places(node, meaning)]
            if found := self.fitting(node, self.scene.objects, meaning) or spaces:
                return found
        return []


def _groups(marks: Sequence[Node]) -> list[list[Node]]:
    """Keeps together the two ends of "between", and the places of "from the bin or the tray"."""
    groups: list[list[Node]] = []
    for mark in sorted(marks, key=lambda node: node.at):
        if groups and mark.at and groups[-1][0].at and not mark.relation:
            groups[-1].append(mark)
        else:
            groups.append([mark])
    return groups


def _side(node: Node) -> str:
    """Returns `left` for "on the far left", and `middle` for "from table center"."""
    idle = lexicon.ARTICLES | lexicon.words("side hand of table far")
    said = [word for word in node.words if word not in idle]
    return lexicon.POSITION_WORDS.get(said[0], "") if len(said) == 1 else ""


def _is_shape(part: Description) -> bool:
    return bool(part.name and lexicon.stems(part.name[-1]) & lexicon.SHAPE_NOUNS.keys())


def _is_called(part: Description, space: SceneObject) -> bool:
    """A place may be said more fully than it is named, as in "the kitchen sink"."""
    said = part.name[: part.name.index("of")] if "of" in part.name else part.name
    name = name_words(space.name)
    return naming.looks_so(part, space) and is_name(said[-len(name) :], name)
