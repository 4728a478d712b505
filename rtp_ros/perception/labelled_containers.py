"""Finds by depth alone the containers that the owner has labelled, as geometric perception must."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rtp_ros.config.workcell import Label
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import CONTAINERS, HAND
from rtp_ros.perception.colours import name_colour
from rtp_ros.perception.containers import Opening, find_opening
from rtp_ros.perception.detection import Cloud, Found, FoundContainer
from rtp_ros.perception.frame import Points
from rtp_ros.perception.grouping import clusters
from rtp_ros.perception.table import over_table

_SIZE_ERROR_M, _OTHER_COLOUR_M = 0.025, 0.012
"""How far a rim may be from its label's size, and how much of that another colour uses up."""


def find_by_geometry(cloud: Cloud, expectation: Expectation) -> Found:
    """A `Finder` that uses depth and colour alone. Only labelled containers get an opening."""
    held = {item.name for item in expectation.objects if item.place == HAND}
    labels = [own for own in cloud.cell.labels if own.shape in CONTAINERS and own.name not in held]
    if not labels:
        return Found(cloud.detections())
    points, colours = cloud.leftovers(())
    searched = over_table(points, cloud.cell)
    found = list(_openings(cloud, points[searched], colours[searched], labels))
    containers = [
        FoundContainer(replace(opening.compartment(""), name=label.name), label.colour)
        for label, opening in found
    ]
    hollows = [(opening, own.space) for (_, opening), own in zip(found, containers, strict=True)]
    return Found(cloud.detections(hollows), containers)


def _openings(
    cloud: Cloud, points: Points, colours: NDArray[np.uint8], labels: list[Label]
) -> Iterator[tuple[Label, Opening]]:
    """Yields each container before those that stand in it, and takes its label off the list."""
    noise_m = cloud.table.noise_m
    for members in clusters(points):
        own, rgb = points[members], colours[members]
        if not (labels and (opening := find_opening(own, cloud.cell.table_z, noise_m, True))):
            continue
        held = opening.holds(own, noise_m)
        colour = name_colour(rgb[~held], cloud.table.gain(*opening.pose[:2]))
        misfits = [_misfit_m(label, opening, colour) for label in labels]
        if min(misfits) < _SIZE_ERROR_M:
            yield labels.pop(int(np.argmin(misfits))), opening
            yield from _openings(cloud, own[held], rgb[held], labels)


def _misfit_m(label: Label, opening: Opening, colour: str) -> float:
    sides: Sequence[float] = sorted(label.size[:2])
    misfit = max(abs(opening.rim.width - sides[0]), abs(opening.rim.length - sides[1]))
    # It may stand on a plate, so its rim may be higher than its label says, but not lower.
    return max(misfit, label.size[2] - opening.rim.z) + _OTHER_COLOUR_M * (colour != label.colour)
