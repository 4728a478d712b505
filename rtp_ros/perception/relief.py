"""What depth alone says of each pixel: whether something stands there."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from rtp_ros.domains.tabletop.state.scene import Compartment
from rtp_ros.perception.frame import Frame, Points

Mask = NDArray[np.bool_]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels. The last two are inclusive."""
Window = tuple[slice, slice]

_FAINTEST_M, _FAINT_SIGMAS, _CONTRAST = 0.0025, 1.5, 45
_COARSE, _NEARBY_SHARE = 8, 0.04
_THIN_POINTS = 6


@dataclass(frozen=True)
class Relief:
    """A frame, with each pixel's point and whether it is on the table or stands above it."""

    frame: Frame
    points: Points
    """One for each pixel, with z up. NaN where there is no reading."""
    standing: Mask
    """Pixels that rise above the table, and are neither furniture nor the arm."""
    table: Mask
    """Pixels that show the table, or something too flat to be told from it by depth."""
    table_z: float
    noise_m: float
    shelves: tuple[Compartment, ...] = ()
    """The measured compartments, on whose floors things may stand too."""

    @functools.cached_property
    def known(self) -> Mask:
        """The pixels that have a depth reading."""
        return np.isfinite(self.points[..., 2])

    def within(self, window: Window) -> Relief:
        """Returns a part of the image. Its frame's intrinsics are not to be used."""
        frame = replace(self.frame, rgb=self.frame.rgb[window], depth_m=self.frame.depth_m[window])
        points, standing, table = self.points[window], self.standing[window], self.table[window]
        return replace(self, frame=frame, points=points, standing=standing, table=table)

    def core(self, mask: Mask) -> Points:
        """Returns the points that stand in a mask, without its edge, where depth is smeared."""
        window = around(box_of(mask), 2)
        usable = self.standing[window] & self.known[window]
        inner = grown(mask[window], -2) & usable
        return self.points[window][inner if inner.sum() > 20 else mask[window] & usable]

    def surface(self, mask: Mask) -> Mask:
        """Returns the pixels of a mask that are on its thing, and not smeared off its edge. A part
        that is too thin to have an inside is kept where its points lie close together."""
        window, own = around(box_of(mask), 2), mask & self.standing & self.known
        inside = grown(mask[window], -2)
        if (edge := own[window] & ~inside).any():
            pixel_m, points = self.pixel_m(own), self.points[window][edge]
            apart = KDTree(self.core(mask), balanced_tree=False).query(points)[0]
            kept = apart < 4 * pixel_m + 2 * self.noise_m
            thin = ~kept & ~grown(inside, 2)[edge]
            spread = KDTree(points, balanced_tree=False).query(points[thin], [_THIN_POINTS])[0]
            kept[thin] = spread[:, 0] < 2.5 * pixel_m + self.noise_m
            own[window][edge] = kept
        return own

    def pixel_m(self, mask: Mask) -> float:
        """Returns the width of a pixel, at the median depth of some that stand."""
        depths = self.frame.depth_m[mask & self.known]
        # A pixel that dropped out has a point from its neighbours, but a depth of zero.
        return float((np.median(depths) if len(depths) else 0) or 1) / self.frame.intrinsics.fx

    def with_faint_things(self) -> Relief:
        """Returns it with flat things added to `standing`, such as a pen or a black cable.

        Those are pixels whose colour is not the table's, and whose depth is slightly raised or
        missing.
        """
        if not self.table.any():
            return self
        height, rgb = self.points[..., 2] - self.table_z, self.frame.rgb
        hull = cv2.convexHull(cv2.findNonZero(self.table.view(np.uint8)))
        within = cv2.fillConvexPoly(np.zeros(height.shape, np.uint8), hull, 1).view(bool)
        raised = self.table & (height > max(_FAINTEST_M, _FAINT_SIGMAS * self.noise_m))
        rows, columns = np.nonzero(raised | (within & np.isnan(height)))
        bare = (self.table & ~raised)[::_COARSE, ::_COARSE].astype(np.float32)
        total, weight = (
            cv2.GaussianBlur(own, (0, 0), _NEARBY_SHARE * bare.shape[1])
            for own in (rgb[::_COARSE, ::_COARSE] * bare[..., None], bare)
        )
        near = rows // _COARSE, columns // _COARSE
        usual = total[near] / np.maximum(weight[near], 1e-3)[:, None]
        differs = np.abs(rgb[rows, columns] - usual).max(axis=1) > _CONTRAST
        standing = self.standing.copy()
        standing[rows, columns] |= differs & (weight[near] > 0.2)
        return replace(self, standing=standing)


def box_of(mask: Mask) -> Box:
    """Returns the tightest box around a mask."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return left, top, left + width - 1, top + height - 1


def around(box: Box, margin: int) -> Window:
    """Returns the rows and columns of a box with a margin, cut at the image's top and left."""
    left, top, right, bottom = box
    return (
        slice(max(top - margin, 0), bottom + 1 + margin),
        slice(max(left - margin, 0), right + 1 + margin),
    )


def grown(mask: Mask, pixels: int) -> Mask:
    """Returns the mask dilated, or for a negative number eroded."""
    change: Any = cv2.dilate if pixels > 0 else cv2.erode
    kernel = np.ones((2 * abs(pixels) + 1,) * 2, np.uint8)
    return np.asarray(change(np.ascontiguousarray(mask).view(np.uint8), kernel)).view(bool)
