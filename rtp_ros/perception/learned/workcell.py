"""Learned perception in a measured workcell: its sightings as detections and as places."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import (
    COLOURS,
    HAND,
    UNNAMED_CONTAINER,
    Pose,
    is_called,
)
from rtp_ros.perception.colours import name_colour
from rtp_ros.perception.detection import Cloud, Detection, Found, FoundContainer
from rtp_ros.perception.learned.appearance import appearance_of
from rtp_ros.perception.learned.assignment import assigned
from rtp_ros.perception.learned.mentions import mentioned
from rtp_ros.perception.learned.recogniser import Recogniser
from rtp_ros.perception.learned.sightings import Sighting, Sightings
from rtp_ros.perception.learned.solids import carried_at
from rtp_ros.perception.outside import plain_name
from rtp_ros.perception.tracker import numbered

_SAME_CONTAINER_M = 0.05


class LearnedFinder:
    """A `Finder`."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._vocabulary, self._sightings = recogniser.vocabulary, Sightings(recogniser)
        self._instruction, self._base_pose = "", Pose()
        self._mentioned: list[str] = []

    def __call__(self, cloud: Cloud, expectation: Expectation) -> Found:
        if expectation.base_pose != self._base_pose:
            self._base_pose = expectation.base_pose
            self._sightings.forget()
        if expectation.instruction != self._instruction:
            self._instruction = expectation.instruction
            self._mentioned = mentioned(self._instruction, self._vocabulary.names)
            self._vocabulary.look_for(self._mentioned)
            self._sightings.rename()
        seen = self._sightings.look(cloud.relief().with_faint_things(), not expectation.glimpse)
        taken = {space.name for space in (*cloud.cell.spaces(), *cloud.drawers.spaces)}
        taken |= {item.name for item in (*expectation.objects, *expectation.elsewhere)}
        named = [(own.name, own.vector) for own in seen]
        names = assigned(self._vocabulary, self._mentioned, named, taken)
        seen = [replace(own, name=name) for own, name in zip(seen, names, strict=True)]
        things = [own for own in seen if own.opening is None]
        containers = _named([own for own in seen if own.opening], _expected(expectation), taken)
        spaces = [own.space for own in containers]
        detections = []
        for own in things:
            if found := cloud.detection_of(own.points, own.colours, own.box, spaces):
                name, appearance = plain_name(own.name), appearance_of(own.vector)
                detections.append(replace(found, name=name, appearance=appearance))
        asked = [plain_name(name) for name in self._vocabulary.asked]
        return Found(_stacked(detections), containers, asked)


def _expected(expectation: Expectation) -> dict[str, Pose]:
    """Returns where each container may be: where it was seen, or where the arm has put it."""
    poses = {space.name: space.pose for space in expectation.containers}
    return poses | {o.name: o.pose for o in expectation.objects if o.place != HAND}


def _named(
    seen: Sequence[Sighting], expected: dict[str, Pose], taken: set[str]
) -> list[FoundContainer]:
    """Names each container by its colour and kind. One that is where it was left keeps its name."""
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
        if old := next((x for x in near if x not in found and is_called(x, space.name)), None):
            found[old] = container
        else:
            strangers.append(container)
    for new in sorted(strangers, key=lambda own: own.space.pose.y):
        kind = new.space.name
        name = kind if set(kind.split()) & set(COLOURS) else f"{new.colour} {kind}"
        found[numbered(name, {*taken, *found})] = new
    return [
        own._replace(space=replace(own.space, name=name)) for name, own in sorted(found.items())
    ]


def _stacked(detections: list[Detection]) -> list[Detection]:
    outlines = [own.outline for own in detections]
    return [
        replace(own, floor_z=max(own.floor_z, carried_at(own.outline, own.lowest_z, outlines)))
        for own in detections
    ]
