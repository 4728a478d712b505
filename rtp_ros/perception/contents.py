"""Finds by depth the things in a container, which a segmenter often outlines as a part of it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rtp_ros.perception.containers import Opening, find_opening
from rtp_ros.perception.grouping import group
from rtp_ros.perception.relief import Mask, Relief, grown

_SMALLEST_M2 = 3e-4
_OVER_FLOOR = 0.2
"""With a smaller share of its points over the floor, it is a bulge of the wall."""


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
        if is_broad and np.mean(over_floor) > _OVER_FLOOR:
            masks.append(mask)
    return masks
