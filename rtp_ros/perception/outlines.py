"""Shares the pixels that stand on the table out among things.

The segmenter proposes outlines from colour alone, and depth decides among them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from rtp_ros.perception.frame import Points
from rtp_ros.perception.relief import Mask, Relief, around, box_of, grown
from rtp_ros.perception.segmenter import Prompt, Proposal, Segmenter

_PIXEL_M, _MOST_PIXELS, _MARGIN_M = 0.001, 400_000, 0.025
"""The segmenter is shown the table at this scale, as far as the image is no larger for it."""
_MOST_PROMPTS, _PROMPTS_APART_M = (30, 10), 0.015
_THINNEST_M, _SMALLEST_M2 = 0.003, 2e-4
_VOXEL_M = 0.008
_STANDING, _COHESIVE, _UNCLAIMED = 0.4, 0.88, 0.6
"""Shares of an outline that must be above the table, in one piece, and not yet another's."""
_MEASURED = 0.75
"""With less of its depth measured, the holes alone may leave a thing in pieces."""
_LIKELY, _STABLE, _CLEAN = 0.1, 0.6, 0.8


@dataclass(frozen=True)
class _Candidate:
    mask: Mask
    area: int
    is_solid: bool
    """Whether depth agrees that this is one thing."""
    quality: float
    stability: float

    @property
    def is_good(self) -> bool:
        # The model's own quality is low wherever a point could mean a part as well as the whole.
        return self.is_solid and self.quality > _LIKELY and self.stability > _STABLE

    @property
    def worth(self) -> float:
        return self.area * self.stability**2


def find_outlines(relief: Relief, wanted: Mask, others: Mask, segmenter: Segmenter) -> list[Mask]:
    """Returns a mask for each thing that some `wanted` pixels show. No two masks overlap, and
    none is of the `others`, which are already known."""
    pixel_m = relief.pixel_m(relief.standing)
    wanted = grown(grown(wanted, -(thin := max(1, round(_THINNEST_M / pixel_m)))), thin)
    if not wanted.any():
        return []
    window = around(box_of(wanted), round(_MARGIN_M / pixel_m))
    patch = relief.within(window)
    zoom = min(pixel_m / _PIXEL_M, math.sqrt(_MOST_PIXELS / patch.standing.size))
    prompt = segmenter.encode(patch.frame.rgb, zoom)
    left, taken, masks = wanted[window].copy(), others[window].copy(), []
    for most in _MOST_PROMPTS:  # the second round tries again where the first found nothing
        pool = list(itertools.islice(_candidates(patch, left, prompt, pixel_m), 3 * most))
        for own in _chosen(patch, pool, prompt, taken):
            if own.sum() * pixel_m**2 > _SMALLEST_M2:
                masks.append(np.zeros_like(wanted))
                masks[-1][window] = own
        left &= ~grown(taken, 2 * thin)
    return masks


def _candidates(
    patch: Relief, untried: Mask, prompt: Prompt, pixel_m: float
) -> Iterator[_Candidate]:
    """Prompts at the point that lies deepest in what no good outline covers, again and again."""
    left = untried.copy()
    while True:
        depth = cv2.distanceTransform(np.pad(left, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        _, deepest, _, (column, row) = cv2.minMaxLoc(depth)
        if deepest < max(2, _THINNEST_M / pixel_m):
            return
        found = [_judged(patch, own) for own in prompt((column, row))]
        yield from found
        if good := [own for own in found if own.is_good]:
            left &= ~grown(max(good, key=lambda own: own.worth).mask, 2)
        radius = max(1.5 * deepest, _PROMPTS_APART_M / pixel_m)
        cv2.circle(left.view(np.uint8), (column, row), round(radius), 0, -1)
        cv2.circle(untried.view(np.uint8), (column, row), round(deepest / 2), 0, -1)


def _chosen(patch: Relief, pool: list[_Candidate], prompt: Prompt, taken: Mask) -> Iterator[Mask]:
    """Takes the largest outlines first. Each is drawn again from its box, which gives a cleaner
    edge than a point does; but from a box alone the model would join any two things."""
    for own in sorted(pool, key=lambda own: (not own.is_good, -own.worth)):
        if own.is_solid and (free := own.mask & ~taken).sum() > _UNCLAIMED * own.area:
            again = _judged(patch, prompt(box_of(_without_specks(free)))[0])
            if is_clean := again.is_solid and min(again.stability, again.quality) > _CLEAN:
                free = again.mask & ~taken
            if free.sum() > _UNCLAIMED * again.area if is_clean else own.stability > _CLEAN:
                taken |= free
                yield _without_specks(free)


def _judged(patch: Relief, proposal: Proposal) -> _Candidate:
    mask = _without_specks(proposal.mask)
    area, standing = np.count_nonzero(mask), np.count_nonzero(mask & patch.standing)
    measured = np.count_nonzero(mask & (patch.known | patch.standing))
    is_solid = standing > _STANDING * max(measured, 0.3 * area)
    if is_solid and np.count_nonzero(mask & patch.known) > _MEASURED * area:
        is_solid = _cohesion(patch.core(mask)) > _COHESIVE
    return _Candidate(mask, int(area), bool(is_solid), proposal.quality, proposal.stability)


def _without_specks(mask: Mask) -> Mask:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(own) for own in contours]
    specks = [own for own, area in zip(contours, areas, strict=True) if area < 0.08 * max(areas)]
    return np.asarray(cv2.fillPoly(mask.astype(np.uint8), specks, 0)).view(bool)


def _cohesion(points: Points) -> float:
    """Returns the share of the points that are in their largest connected piece."""
    if not len(points):
        return 1.0
    voxels = tuple(((points - points.min(axis=0)) / _VOXEL_M).astype(np.intp).T)
    grid = np.zeros([axis.max() + 1 for axis in voxels], bool)
    grid[voxels] = True
    labels, _ = ndimage.label(grid, np.ones((3, 3, 3)))
    return float(np.bincount(labels[voxels]).max() / len(points))
