"""Finds by depth the things in a container, which a segmenter often outlines as a part of it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rtp_ros.perception.containers import Opening, find_opening
from rtp_ros.perception.grouping import group
from rtp_ros.perception.relief import Mask, Relief, around, box_of, grown

_SMALLEST_M2 = 3e-4
_OVER_FLOOR = 0.2
"""With a smaller share of its points over the floor, it is a bulge of the wall."""
_STEP_PIXELS, _STEP_M, _STEPPED = 5, 0.008, 0.25
_WALL_M, _ALONG_WALL, _SMALLEST_CONTAINER_M2 = 0.012, 0.9, 0.003


def with_walls_joined(relief: Relief, pieces: list[Mask]) -> list[Mask]:
    """Joins to a rim the pieces that lie wholly under it. The segmenter takes a basket's lining and
    its wicker for two things, and likewise a pot and its label."""
    pieces = sorted(pieces, key=np.count_nonzero, reverse=True)
    cores = [relief.core(own) for own in pieces]
    owners = list(range(len(pieces)))
    for at, own in enumerate(pieces):
        window = around(box_of(own), 6)
        near = grown(own[window], 6)
        touching = [n for n, x in enumerate(pieces) if n != at and (near & x[window]).any()]
        is_large = np.count_nonzero(own) * relief.pixel_m(own) ** 2 > _SMALLEST_CONTAINER_M2
        if owners[at] != at or not (touching and is_large):
            continue
        if opening := find_opening(
            relief.points[relief.surface(own)], relief.table_z, relief.noise_m
        ):
            for other in touching:
                is_under = cores[other][:, 2] < opening.pose.z + opening.clear.z
                is_along = np.abs(opening.inset(cores[other])) < _WALL_M + 2 * relief.noise_m
                if np.count_nonzero(is_under & is_along) > _ALONG_WALL * len(cores[other]):
                    owners = [at if owner == other else owner for owner in owners]
    groups = (
        [x for x, o in zip(pieces, owners, strict=True) if o == at] for at in sorted(set(owners))
    )
    return [np.any(own, axis=0) for own in groups]


def contents_of(relief: Relief, outline: Mask, claimed: Mask, is_named: bool) -> list[Mask]:
    """Returns a mask for each thing in the outlined one, unless its pixels are already `claimed`.

    With `is_named`, a model took the outlined thing for a container.
    """
    own = relief.points[relief.surface(outline) | (grown(outline, -2) & relief.table)]
    if (opening := find_opening(own, relief.table_z, relief.noise_m, is_named)) is None:
        return []
    return things_in(relief, opening, claimed)


def things_in(relief: Relief, opening: Opening, claimed: Mask) -> list[Mask]:
    """Returns a mask for each thing within an opening, unless its pixels are already `claimed`."""
    held = relief.standing & relief.known & ~grown(claimed, 3)
    held[held] = opening.holds(relief.points[held], relief.noise_m)
    floor = replace(opening.compartment(""), outer=None)
    pixels, pixel_m, masks = np.flatnonzero(held), relief.pixel_m(held), []
    for members in group(relief.points[held], relief.frame.rgb[held], max(1.2 * pixel_m, 0.0025)):
        mask = np.zeros_like(held)
        mask.flat[pixels[members]] = True
        # Stray depth makes thin streaks, and a thing has some breadth.
        is_broad = np.count_nonzero(grown(grown(mask, -2), 2)) * pixel_m**2 > _SMALLEST_M2
        over_floor = [floor.contains(x, y) for x, y, _ in relief.points[mask][::8].tolist()]
        if is_broad and np.mean(over_floor) > _OVER_FLOOR and _stands_out(relief, mask):
            masks.append(mask)
    return masks


def _stands_out(relief: Relief, mask: Mask) -> bool:
    """Whether depth steps back above it in the image. A fold of a lining runs on into the wall."""
    columns = np.flatnonzero(mask.any(axis=0))
    tops, depth = mask.argmax(axis=0)[columns], relief.frame.depth_m
    steps = depth[np.maximum(tops - _STEP_PIXELS, 0), columns] - depth[tops, columns]
    return bool(np.mean(steps > _STEP_M + 3 * relief.noise_m) > _STEPPED)
