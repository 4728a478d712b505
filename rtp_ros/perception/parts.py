"""Tells from depth which outlines may be parts of one thing."""

from __future__ import annotations

import itertools

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.perception.relief import Mask, Relief, around, box_of, grown

_TOUCHING_M, _AFLOAT_M, _ADRIFT_M = 0.008, 0.025, 0.12
_SMALL_SHARE, _SMALL_M2 = 0.33, 0.0025
_SURROUNDED = 0.85
"""With more of its border on one other thing, it lies on that thing or in it."""


def with_small_parts_joined(relief: Relief, pieces: list[Mask]) -> list[Mask]:
    """Joins each cap, handle or other small part in mid-air to the piece that it touches most."""
    pieces, wholes = sorted(pieces, key=np.count_nonzero), list[Mask]()
    while pieces:
        part = pieces.pop(0)
        area = np.count_nonzero(part)
        if pieces and area * relief.pixel_m(part) ** 2 < _SMALL_M2:
            shares = [_contact(relief, part, other) for other in pieces]
            at = int(np.argmax(shares))
            is_small = area < _SMALL_SHARE * np.count_nonzero(pieces[at])
            if 0 < shares[at] < _SURROUNDED and is_small and _lowest_m(relief, part) > _AFLOAT_M:
                pieces[at] = pieces[at] | part
                pieces.sort(key=np.count_nonzero)
                continue
        wholes.append(part)
    return wholes[::-1]


def supported(relief: Relief, pieces: list[Mask], others: Mask) -> list[Mask]:
    """Leaves out what hangs in the air, as an arm does. A thing is supported if it reaches down
    near the table, or if something that is supported could be under it or hide its foot."""
    lowest = [_lowest_m(relief, own) for own in pieces]
    kept, firm = [], others.copy()
    for at in np.argsort(lowest).tolist():
        window = around(box_of(pieces[at]), 8)
        if lowest[at] < _ADRIFT_M or (grown(pieces[at][window], 8) & firm[window]).any():
            kept.append(at)
            firm |= pieces[at]
    return [pieces[at] for at in sorted(kept)]


def assemblies(relief: Relief, pieces: list[Mask]) -> list[list[int]]:
    """Groups the pieces that touch while one of them is in mid-air: a pile, or one odd shape."""
    afloat = [_lowest_m(relief, own) > _AFLOAT_M for own in pieces]
    links = np.zeros((len(pieces),) * 2, bool)
    for one, other in itertools.combinations(range(len(pieces)), 2):
        if afloat[one] or afloat[other]:
            links[one, other] = 0 < _contact(relief, pieces[other], pieces[one]) < _SURROUNDED
    count, labels = connected_components(links, directed=False) if pieces else (0, None)
    return [np.flatnonzero(labels == label).tolist() for label in range(count)]


def _lowest_m(relief: Relief, mask: Mask) -> float:
    points = relief.core(mask)
    if not len(points):
        return 0.0
    lowest = Pose(*np.median(points[:, :2], axis=0).tolist(), float(np.percentile(points[:, 2], 2)))
    floors = (space.pose.z for space in relief.shelves if space.encloses(lowest))
    return lowest.z - max(floors, default=relief.table_z)


def _contact(relief: Relief, part: Mask, other: Mask) -> float:
    """Returns the share of a part's border that is another's, or 0 if depth sets them apart."""
    window = around(box_of(part), 10)
    if not other[window].any():
        return 0.0
    patch, part, other = relief.within(window), part[window], other[window]
    near = [grown(a, 6) & grown(b, -2) & patch.known for a, b in ((part, other), (other, part))]
    if min(own.sum() for own in near) < 3:
        return 0.0
    gaps = KDTree(patch.points[near[0]]).query(patch.points[near[1]])[0]
    if np.percentile(gaps, 25) > _TOUCHING_M + 5 * patch.pixel_m(part):
        return 0.0
    return float(other[grown(part, 4) & ~grown(part, 3)].mean())
