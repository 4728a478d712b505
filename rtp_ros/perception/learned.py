"""Learned perception in a measured workcell: its sightings as detections and as places."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import Compartment, Pose, unnumbered
from rtp_ros.perception.appearance import appearance_of
from rtp_ros.perception.detection import Cloud, Detection, Found
from rtp_ros.perception.mentions import mentioned
from rtp_ros.perception.outside import plain_name
from rtp_ros.perception.recogniser import Recogniser
from rtp_ros.perception.sightings import Sighting, Sightings
from rtp_ros.perception.tracker import numbered

_RESTING_M = 0.02
_SAME_CONTAINER_M = 0.05


class LearnedFinder:
    """A `Finder`."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._vocabulary, self._sightings = recogniser.vocabulary, Sightings(recogniser)
        self._instruction, self._base_pose = "", Pose()
        self._containers: list[Compartment] = []

    def __call__(self, cloud: Cloud, expectation: Expectation) -> Found:
        if expectation.base_pose != self._base_pose:
            self._base_pose, self._containers = expectation.base_pose, []
            self._sightings.forget()
        if expectation.instruction != self._instruction:
            self._instruction = expectation.instruction
            self._vocabulary.look_for(mentioned(self._instruction, self._vocabulary.names))
            self._sightings.rename()
        seen = self._sightings.look(cloud.relief().with_faint_things(), not expectation.glimpse)
        things = [own for own in seen if own.opening is None]
        taken = {space.name for space in cloud.cell.spaces()}
        taken |= {item.name for item in (*expectation.objects, *expectation.elsewhere)}
        containers = self._named([own for own in seen if own.opening], taken)
        if not expectation.glimpse:
            self._containers = containers
        detections = []
        for own in things:
            if found := cloud.detection_of(own.points, own.colours, own.box, containers):
                name, appearance = plain_name(own.name), appearance_of(own.vector)
                detections.append(replace(found, name=name, appearance=appearance))
        asked = [plain_name(name) for name in self._vocabulary.asked]
        return Found(_stacked(detections), containers, asked)

    def _named(self, seen: Sequence[Sighting], taken: set[str]) -> list[Compartment]:
        """A container keeps its name while it stays where it was."""
        found, earlier, strangers = [], list(self._containers), []
        for own in seen:
            assert own.opening
            space = own.opening.compartment(plain_name(own.name) or "container")
            apart = [np.hypot(*np.subtract(old.pose[:2], space.pose[:2])) for old in earlier]
            if apart and min(apart) < _SAME_CONTAINER_M:
                old = earlier.pop(int(np.argmin(apart)))
                if unnumbered(old.name) == space.name:
                    found.append(replace(space, name=old.name))
                    continue
            strangers.append(space)
        for space in sorted(strangers, key=lambda space: space.pose.y):
            name = numbered(space.name, taken | {other.name for other in found})
            found.append(replace(space, name=name))
        return sorted(found, key=lambda space: space.name)


def _stacked(detections: list[Detection]) -> list[Detection]:
    """Has each thing that lies on another begin at that one's top."""

    def floor_z(upper: Detection) -> float:
        def carries(lower: Detection) -> bool:
            x, y = np.abs(lower.pose.to_local(upper.pose.x, upper.pose.y))
            top_z = lower.outline.top.z
            is_below = (
                top_z - _RESTING_M / 2 < upper.lowest_z and top_z < upper.outline.top.z - 0.004
            )
            return bool(is_below and x < lower.size.x / 2 and y < lower.size.y / 2)

        return max([upper.floor_z, *(d.outline.top.z for d in detections if carries(d))])

    return [replace(own, floor_z=floor_z(own)) for own in detections]
