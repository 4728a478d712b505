"""Learned perception in a measured workcell: its sightings as detections and as places."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import (
    COLOURS,
    HAND,
    UNNAMED_CONTAINER,
    Pose,
    is_called,
)
from rtp_ros.perception.colours import name_colour
from rtp_ros.perception.detection import Cloud, Found, FoundContainer
from rtp_ros.perception.learned.appearance import appearance_of
from rtp_ros.perception.learned.assignment import assigned, guessed
from rtp_ros.perception.learned.footing import carries, with_covered_part
from rtp_ros.perception.learned.mentions import asserted, mentioned, said_to_carry
from rtp_ros.perception.learned.recogniser import Recogniser
from rtp_ros.perception.learned.sightings import Sighting, Sightings
from rtp_ros.perception.learned.solids import carried_at
from rtp_ros.perception.measuring import measure_body
from rtp_ros.perception.outside import plain_name
from rtp_ros.perception.tracker import numbered

_SAME_CONTAINER_M, _ALIKE = 0.05, 0.5


class LearnedFinder:
    """A `Finder` that uses learned perception, and names things by the instruction's words."""

    def __init__(self, recogniser: Recogniser, guesses: bool = False) -> None:
        """Starts with nothing seen.

        With `guesses`, what an instruction says is there is always found.
        """
        self._vocabulary, self._sightings = recogniser.vocabulary, Sightings(recogniser)
        self._instruction, self._base_pose = "", Pose()
        self._guesses = guesses
        self._mentioned: list[str] = []
        self._asserted: list[str] = []

    def __call__(self, cloud: Cloud, expectation: Expectation) -> Found:
        """Returns the things and the containers in a cloud, named to suit the instruction."""
        if expectation.base_pose != self._base_pose:
            self._base_pose = expectation.base_pose
            self._sightings.forget()
        if expectation.glimpse and self._sightings.is_empty:
            # The arm only needs a way to its look pose, and outlining everything takes seconds.
            return Found(cloud.detections())
        if expectation.instruction != self._instruction:
            self._attend(expectation.instruction, bool(cloud.cell.spaces() or cloud.cell.drawers))
        seen = self._sightings.look(cloud.relief().with_faint_things(), not expectation.glimpse)
        openings, noise_m = [own.opening for own in seen if own.opening], cloud.table.noise_m
        seen = [
            x for x in seen if x.opening or not any(o.is_side(x.points, noise_m) for o in openings)
        ]
        taken = {space.name for space in (*cloud.cell.spaces(), *cloud.drawers.spaces)}
        taken |= {item.name for item in (*expectation.objects, *expectation.elsewhere)}
        taken |= {space.name for space in expectation.containers}
        names, guesses = self._names(seen, taken, noise_m)
        seen = [replace(own, name=name) for own, name in zip(seen, names, strict=True)]
        things = [own for own in seen if own.opening is None]
        containers = _named([own for own in seen if own.opening], expectation, taken, guesses)
        spaces = [own.space for own in containers]
        wholes = (with_covered_part(own.points, openings, noise_m) for own in things)
        outlines = [measure_body(points, noise_m, cloud.cell.table_z) for points in wholes]
        detections = []
        for own, outline in zip(things, outlines, strict=True):
            base_z = carried_at(outline, float(np.percentile(own.points[:, 2], 2)), outlines)
            measured = outline, own.points, own.colours, own.box
            if found := cloud.detection_of(*measured, spaces, base_z):
                name, appearance = plain_name(own.name), appearance_of(own.vector)
                detections.append(replace(found, name=name, appearance=appearance))
        asked = [plain_name(name) for name in (*self._vocabulary.asked, *self._asserted)]
        return Found(detections, containers, asked, guesses)

    def _attend(self, instruction: str, is_furnished: bool) -> None:
        self._instruction = instruction
        self._asserted = asserted(instruction, is_furnished) if self._guesses else []
        phrases = mentioned(instruction, self._vocabulary.names, is_furnished)
        self._mentioned = [phrase for phrase in phrases if phrase not in self._asserted]
        self._vocabulary.look_for(self._mentioned)
        self._sightings.rename()

    def _names(
        self, seen: Sequence[Sighting], taken: set[str], noise_m: float
    ) -> tuple[list[str], list[str]]:
        """Returns a name for each thing, and those of the names that are guesses."""
        vectors, vocabulary = [own.vector for own in seen], self._vocabulary
        names = list(map(_name_by_shape, seen))
        names = assigned(vocabulary, self._mentioned, [*zip(names, vectors, strict=True)], taken)
        wanted = [p for p in self._asserted if not any(is_called(x, p) for x in (*names, *taken))]
        in_use = (*vocabulary.asked, *self._asserted)
        free = [at for at, name in enumerate(names) if not any(is_called(name, p) for p in in_use)]
        bases = set(said_to_carry(self._instruction, self._asserted)) & set(wanted)
        borne_out = [
            (row, phrase)
            for (row, at), phrase in itertools.product(enumerate(free), bases)
            if any(x.opening and carries(seen[at].points, x.opening, noise_m) for x in seen)
        ]
        guesses = guessed(vocabulary, wanted, [(names[at], vectors[at]) for at in free], borne_out)
        for at, guess in zip(free, guesses, strict=True):
            names[at] = guess or names[at]
        return names, [plain_name(guess) for guess in guesses if guess]


def _name_by_shape(own: Sighting) -> str:
    return own.opening.compartment(own.name or UNNAMED_CONTAINER).name if own.opening else own.name


def _expected(expectation: Expectation) -> dict[str, Pose]:
    """Returns where each container may be: where it was seen, or where the arm has put it."""
    poses = {space.name: space.pose for space in expectation.containers}
    return poses | {o.name: o.pose for o in expectation.objects if o.place != HAND}


def _named(
    seen: Sequence[Sighting], expectation: Expectation, taken: set[str], guesses: Sequence[str]
) -> list[FoundContainer]:
    """Names each container by its colour and kind. One that is where it was left keeps its name."""
    expected, looks = _expected(expectation), {o.name: o.appearance for o in expectation.objects}
    found: dict[str, FoundContainer] = {}
    strangers = []
    for own in seen:
        assert own.opening
        space = own.opening.compartment(plain_name(own.name) or UNNAMED_CONTAINER)
        container = FoundContainer(space, name_colour(own.colours), appearance_of(own.vector))
        near = (
            name
            for name, pose in expected.items()
            if math.dist(pose[:2], space.pose[:2]) < _SAME_CONTAINER_M
        )
        alike = {
            x for x, old in looks.items() if old and np.dot(old, container.appearance) > _ALIKE
        }
        alike = set() if space.name in guesses else alike
        same = (x for x in near if x not in found and (is_called(x, space.name) or x in alike))
        if old := next(same, None):
            found[old] = container
        else:
            strangers.append(container)
    for new in sorted(strangers, key=lambda own: own.space.pose.y):
        kind = new.space.name
        is_whole = kind in guesses or set(kind.split()) & set(COLOURS)
        name = kind if is_whole else f"{new.colour} {kind}"
        found[numbered(name, {*taken, *found})] = new
    return [
        own._replace(space=replace(own.space, name=name)) for name, own in sorted(found.items())
    ]
