"""Tells from depth which outlines may be parts of one thing."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.perception.relief import Mask, Relief, around, box_of, grown

_TOUCHING_M, _AFLOAT_M, _ADRIFT_M = 0.008, 0.025, 0.12
_SMALL_SHARE, _SMALL_M2 = 0.33, 0.0025
_SLENDER_M, _FEWEST_LEFT, _SPILLED, _HIDDEN = 0.012, 30, 0.5, 0.4
_SURROUNDED = 0.85
"""With more of its border on one other thing, it lies on that thing or in it."""
_CHORD_M, _CREASE_M, _STEEPEST = 0.024, 0.002, 1.2
_SMOOTH, _LONG_SEAM, _COMPACT = 0.7, 0.2, 0.88


class _Seam(NamedTuple):
    share: float = 0.0
    """Of a piece's border that is another's, or 0 if depth sets them apart."""
    smoothness: float = 0.0
    """The share of the seam at which they form one surface."""


def with_parts_joined(relief: Relief, pieces: list[Mask]) -> list[Mask]:
    """Returns the pieces with each part joined to the piece that it touches most.

    Two are joined if either is in mid-air and they form one surface, or if one is a cap, a handle
    or another small part in mid-air.
    """
    pieces, wholes = sorted(pieces, key=np.count_nonzero), list[Mask]()
    while pieces:
        part = pieces.pop(0)
        seams = [_seam(relief, part, other) for other in pieces]
        for at in sorted(range(len(pieces)), key=lambda at: -seams[at].share):
            if seams[at].share and _is_part(relief, part, pieces[at], seams[at]):
                pieces[at] = pieces[at] | part
                pieces.sort(key=np.count_nonzero)
                break
        else:
            wholes.append(part)
    return wholes[::-1]


def _is_part(relief: Relief, part: Mask, whole: Mask, seam: _Seam) -> bool:
    area, floats = np.count_nonzero(part), _lowest_m(relief, part) > _AFLOAT_M
    if seam.smoothness > _SMOOTH and seam.share > _LONG_SEAM:
        return floats or seam.share > _SURROUNDED or _lowest_m(relief, whole) > _AFLOAT_M
    is_tiny = area * relief.pixel_m(part) ** 2 < _SMALL_M2
    is_small = area < _SMALL_SHARE * np.count_nonzero(whole) / (1 if is_tiny else 2)
    return bool(is_small and floats and seam.share < _SURROUNDED)


def supported(relief: Relief, pieces: list[Mask], others: Mask) -> list[Mask]:
    """Returns the pieces without those that hang in the air, as an arm does.

    A thing is supported if it reaches down near the table, if the table under it is hidden, as a
    tall box hides it from above, or if something that is supported could be under it.
    """
    lowest = [_lowest_m(relief, own) for own in pieces]
    kept, firm = [], others.copy()
    for at in np.argsort(lowest).tolist():
        window = around(box_of(pieces[at]), 8)
        leans = (grown(pieces[at][window], 8) & firm[window]).any()
        if lowest[at] < _ADRIFT_M or leans or _hides_its_foot(relief, pieces[at]):
            kept.append(at)
            firm |= pieces[at]
    return [pieces[at] for at in sorted(kept)]


def _hides_its_foot(relief: Relief, mask: Mask) -> bool:
    feet = relief.core(mask)[::8].astype(float)
    feet[:, 2] = relief.table_z
    return bool(np.mean(relief.frame.nearer_than(feet) > _AFLOAT_M) > _HIDDEN)


def with_leftovers(relief: Relief, pieces: list[Mask], others: Mask) -> list[Mask]:
    """Adds to each piece the handle, shaft or cap that the segmenter left out.

    That is whatever sticks out of it, has no outline, and is too slender or too high to be a thing
    by itself.
    """
    left = relief.standing & relief.known & ~np.any([others, *pieces], axis=0)
    left &= relief.points[..., 2] > relief.table_z + _TOUCHING_M
    blobs, pieces = ndimage.label(grown(grown(left, -1), 1))[0], [own.copy() for own in pieces]
    for number, tight in enumerate(ndimage.find_objects(blobs), 1):
        if np.count_nonzero(blobs[tight] == number) < _FEWEST_LEFT:
            continue
        window = around((tight[1].start, tight[0].start, tight[1].stop, tight[0].stop), 6)
        patch, blob = relief.within(window), blobs[window] == number
        if len(owners := [own for own in pieces if _touches(patch, blob, own[window])]) != 1:
            continue
        owner, pixel_m = owners[0], patch.pixel_m(blob)
        # A real camera's depth spills over every edge, and so lies along the outline.
        sticks_out = grown(owner[window], round(_TOUCHING_M / pixel_m))[blob].mean() < _SPILLED
        is_slender = ndimage.distance_transform_edt(blob).max() * pixel_m < _SLENDER_M
        is_minor = blob.sum() < np.count_nonzero(owner) and (is_slender or is_afloat(patch, blob))
        if sticks_out and is_minor:
            owner[window] |= blob | (grown(blob, 2) & grown(owner[window], 2) & left[window])
    return pieces


def _touches(patch: Relief, one: Mask, other: Mask) -> bool:
    """Whether two masks meet, both in the image and as seen from above."""
    near = [
        patch.points[grown(a, 6) & b & patch.known, :2] for a, b in ((one, other), (other, one))
    ]
    return all(map(len, near)) and bool(KDTree(near[0]).query(near[1])[0].min() < _TOUCHING_M)


def are_side_by_side(relief: Relief, smaller: Mask, larger: Mask) -> bool:
    """Whether two pieces touch, and the smaller does not lie on the other or in it."""
    return 0 < _seam(relief, smaller, larger).share < _SURROUNDED


def is_afloat(relief: Relief, mask: Mask) -> bool:
    """Whether no part of a piece is seen near its floor."""
    return _lowest_m(relief, mask) > _AFLOAT_M


def is_upstanding(relief: Relief, mask: Mask) -> bool:
    """Whether a piece is seen from its floor to well above it, as a mere scrap seldom is."""
    top_m = np.percentile(relief.core(mask)[:, 2], 95) - relief.table_z
    return bool(_lowest_m(relief, mask) < _AFLOAT_M / 2 and top_m > _AFLOAT_M)


def is_ragged(mask: Mask) -> bool:
    """Whether an outline is far from convex."""
    hull = cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))
    return bool(np.count_nonzero(mask) < _COMPACT * cv2.contourArea(hull))


def is_limb(relief: Relief, mask: Mask) -> bool:
    """Whether a piece is in mid-air and has a ragged outline, unlike most things in a stack."""
    return is_ragged(mask) and _lowest_m(relief, mask) > _AFLOAT_M / 2


def _lowest_m(relief: Relief, mask: Mask) -> float:
    points = relief.core(mask)
    if not len(points):
        return 0.0
    x, y = np.median(points[:, :2], axis=0).tolist()
    lowest = Pose(x, y, float(np.percentile(points[:, 2], 6)))  # stray points lie lower still
    floors = (space.pose.z for space in relief.shelves if space.encloses(lowest))
    return lowest.z - max(floors, default=relief.table_z)


def _seam(relief: Relief, part: Mask, other: Mask) -> _Seam:
    window = around(box_of(part), 30)
    if not (grown(part[window], 6) & other[window]).any():
        return _Seam()
    patch, part, other = relief.within(window), part[window], other[window]
    near = [grown(a, 6) & grown(b, -2) & patch.known for a, b in ((part, other), (other, part))]
    if min(own.sum() for own in near) < 3:
        return _Seam()
    gaps = KDTree(patch.points[near[0]]).query(patch.points[near[1]])[0]
    if np.percentile(gaps, 25) > _TOUCHING_M + 5 * (pixel_m := patch.pixel_m(part)):
        return _Seam()
    share = float(other[grown(part, 4) & ~grown(part, 3)].mean())
    return _Seam(share, _smoothness(patch, part, other, pixel_m))


def _smoothness(patch: Relief, part: Mask, other: Mask, pixel_m: float) -> float:
    """Returns the share of the seam at which two pieces form one surface.

    Lays short chords across the seam. Where two things meet, a chord spans a step, or passes in
    front of a crease. On one surface, flat or convex, it does neither.
    """
    reach = min(25.0, max(4.0, _CHORD_M / 2 / pixel_m))
    side = cv2.GaussianBlur(other.astype(np.float32) - part, (0, 0), 3)
    middle = np.argwhere(grown(part, 2) & grown(other, 2))
    across = np.stack(np.gradient(side), axis=-1)[tuple(middle.T)]
    across *= reach / np.maximum(np.linalg.norm(across, axis=1, keepdims=True), 1e-6)
    last = np.array(part.shape) - 1
    start, at, end = (
        tuple(np.clip(middle + n * across, 0, last).astype(int).T) for n in (-1, 0, 1)
    )
    usable = part[start] & other[end] & patch.known[start] & patch.known[at] & patch.known[end]
    if usable.sum() < 10:
        return 0.0
    first, between, second = (patch.frame.depth_m[own][usable] for own in (start, at, end))
    is_step = np.abs(first - second) > _STEEPEST * 2 * reach * pixel_m
    is_crease = between - (first + second) / 2 > _CREASE_M
    return float(np.mean(~is_step & ~is_crease))
