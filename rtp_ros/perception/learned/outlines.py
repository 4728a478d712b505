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

from rtp_ros.perception.containers import find_opening
from rtp_ros.perception.learned.segmenter import Prompt, Proposal, Segmenter
from rtp_ros.perception.learned.solids import cohesion, is_convex
from rtp_ros.perception.relief import Mask, Relief, Window, around, box_of, grown

_PIXEL_M, _MOST_PIXELS, _MARGIN_M = 0.001, 400_000, 0.04
"""The segmenter is shown the table at this scale, as far as the image is no larger for it."""
_MOST_PROMPTS, _PROMPTS_APART_M = (30, 10), 0.015
_THINNEST_M, _SMALLEST_M2 = 0.003, 2e-4
_WORTH_SPLITTING = 0.4
_STANDING, _COHESIVE, _UNCLAIMED = 0.4, 0.88, 0.6
"""Shares of an outline that must be above the table, in one piece, and not yet another's."""
_MEASURED = 0.75
"""With less of its depth measured, the holes alone may leave a thing in pieces."""
_RIM = 0.15
"""The least share of a container's outline that is above the table."""
_LIKELY, _STABLE, _SURE, _CLEAN = 0.1, 0.6, 0.75, 0.8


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
    def stands_alone(self) -> bool:
        """Whether it is to be believed although its box gives no clean outline."""
        return self.stability > _CLEAN or (self.is_good and self.quality > _SURE)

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
    windows, taken, masks = _windows(wanted, round(_MARGIN_M / pixel_m)), others.copy(), []
    area = sum(wanted[window].size for window in windows)
    zoom = min(pixel_m / _PIXEL_M, math.sqrt(_MOST_PIXELS / area))
    for window in windows:
        patch, left = relief.within(window), wanted[window] & ~taken[window]
        prompt = segmenter.encode(patch.frame.rgb, zoom)
        for most in _MOST_PROMPTS:  # the second round tries again where the first found nothing
            pool = list(itertools.islice(_candidates(patch, left, prompt, pixel_m), 3 * most))
            for own in _chosen(patch, pool, prompt, taken[window]):
                if own.sum() * pixel_m**2 > _SMALLEST_M2:
                    masks.append(np.zeros_like(wanted))
                    masks[-1][window] = own
            left &= ~grown(taken[window], 2 * thin)
    return masks


def _windows(wanted: Mask, margin: int) -> list[Window]:
    """Returns one window around everything, or one for each group if that is much less to see."""
    whole = around(box_of(wanted), margin)
    covered, count = grown(wanted, margin), 0
    while len(windows := ndimage.find_objects(ndimage.label(covered)[0])) != count:
        count = len(windows)
        for window in windows:
            covered[window] = True
    return windows if covered.sum() < _WORTH_SPLITTING * wanted[whole].size else [whole]


def _candidates(
    patch: Relief, untried: Mask, prompt: Prompt, pixel_m: float
) -> Iterator[_Candidate]:
    """Yields outlines, each time prompting deepest within what no good outline covers yet."""
    left, blobs, boxed = untried.copy(), ndimage.label(untried)[0], set()
    while True:
        depth = cv2.distanceTransform(np.pad(left, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        _, deepest, _, (column, row) = cv2.minMaxLoc(depth)
        if deepest < max(2, _THINNEST_M / pixel_m):
            return
        found = [_judged(patch, own) for own in prompt((column, row))]
        if not any(own.is_good and own.quality > _CLEAN for own in found):
            # Print on a packet makes the model outline parts of it, so a lone convex body is also
            # prompted with its box.
            blob = blobs == blobs[row, column]
            if blobs[row, column] not in boxed and is_convex(patch, blob, pixel_m):
                found += [_judged(patch, own) for own in prompt(box_of(blob))]
            boxed.add(blobs[row, column])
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
            if free.sum() > _UNCLAIMED * again.area if is_clean else own.stands_alone:
                taken |= free
                yield _without_specks(free)


def _judged(patch: Relief, proposal: Proposal) -> _Candidate:
    mask = _without_specks(proposal.mask)
    area, standing = np.count_nonzero(mask), np.count_nonzero(mask & patch.standing)
    measured = np.count_nonzero(mask & (patch.known | patch.standing))
    is_solid = standing > _STANDING * max(measured, 0.3 * area)
    if is_solid and np.count_nonzero(mask & patch.known) > _MEASURED * area:
        is_solid = cohesion(patch.core(mask)) > _COHESIVE
    # A container can fail that test: a plate's floor is as low as the table, and a bowl's near wall
    # hides what joins it to the far one.
    if not is_solid and proposal.stability > _CLEAN and standing > _RIM * area:
        is_solid = _is_one_container(patch, mask)
    return _Candidate(mask, int(area), bool(is_solid), proposal.quality, proposal.stability)


def _is_one_container(patch: Relief, mask: Mask) -> bool:
    """Whether the points have a level rim, and hardly any lie outside it or above it."""
    points = patch.points[grown(mask, -1) & patch.known]
    if (opening := find_opening(points, patch.table_z, patch.noise_m)) is None:
        return False
    return bool(opening.is_wall(points, patch.noise_m).mean() > _COHESIVE)


def _without_specks(mask: Mask) -> Mask:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(own) for own in contours]
    specks = [own for own, area in zip(contours, areas, strict=True) if area < 0.08 * max(areas)]
    return np.asarray(cv2.fillPoly(mask.astype(np.uint8), specks, 0)).view(bool)
