"""Fits an upright box or cylinder to an object's points."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from rtp_ros.domains.tabletop.state.scene import BOX, CYLINDER, Pose, Size
from rtp_ros.perception.frame import Points

_TOP_BAND_M, _PEAK_M = 0.004, 0.002
_FLAT_SHARE = 0.55
_BEYOND_MM, _BEYOND_POINTS = 1.5, 8
_ROUND = 0.21
_BULGE_M = 0.006
_OVAL_SHARE, _OVAL_SPREAD = 0.86, 1.25
_LARGE_MM2, _FURNITURE_MM2 = 1200, 30_000
_CELL_MM = 6
_SECTORS, _ROUND_SECTORS = 24, 9
_ELEVATIONS = np.radians(np.arange(0, 91, 5))
_ARC_STEPS = 7
"""The fewest elevations to which an arc is fitted."""
_END_MM, _ARC_FIT_MM, _ARC_GAP_MM = 35, 0.8, 2.0
_MOST_UNSEEN, _ABOVE_FLOOR = 0.2, 0.6
"""As shares of an arc's radius: the most that is added, and the least height of its centre."""


@dataclass(frozen=True)
class Outline:
    """A fitted shape, top and footprint. Its height depends on what the object stands on."""

    shape: str
    top: Pose
    sides: tuple[float, float]

    def size(self, underside_z: float) -> Size:
        """Returns its extents, given the height of its underside."""
        return Size(*self.sides, self.top.z - underside_z)


def measure(points: Points, noise_m: float, floor_z: float) -> Outline:
    """Returns the outline of all the points, or of a flat top or a rim where that is as large.
    Under a round top or rim a handle is left out, since a hand grips the body. The thing stands
    on `floor_z`, or on something above it."""
    heights, band = np.sort(points[:, 2])[::-1], _TOP_BAND_M + noise_m
    peak, high = (heights[min(len(heights), max(6, n)) - 1] for n in (0, len(heights) // 50))
    top_z = float(np.median(heights[heights > high - band]))
    outline = _footprint(points, top_z, noise_m, floor_z)
    if peak > top_z + _PEAK_M + 3 * noise_m:  # a ridge or a stem has few points
        return replace(outline, top=outline.top._replace(z=float(peak - noise_m)))
    return outline


def measure_body(points: Points, noise_m: float, floor_z: float) -> Outline:
    """Like `measure`, but for furniture it takes only what lies under the level top.

    One box around a cabinet and its open drawer would keep the hand from what is in the drawer.
    """
    outline = measure(points, noise_m, floor_z)
    face = 1000 * points[np.abs(points[:, 2] - outline.top.z) < _TOP_BAND_M + noise_m, :2]
    if outline.shape != BOX or len(face) < len(points) / 8 or _area(face) < _FURNITURE_MM2:
        return outline
    cells = tuple(((face - face.min(axis=0)) / _CELL_MM).astype(np.intp).T)
    filled = np.zeros([axis.max() + 1 for axis in cells], bool)
    filled[cells] = True
    broad = ndimage.binary_dilation(ndimage.binary_opening(filled, np.ones((4, 4))), iterations=2)
    face = face[broad[cells]]  # without the edge of a drawer, which may be as high
    return _oblong(face, outline.top.z) if len(face) and _area(face) > _FURNITURE_MM2 else outline


def is_broad(points: Points) -> bool:
    """Returns whether points cover as much of the table as a small piece of furniture does."""
    return len(points) > 0 and _area(1000 * points[:, :2]) > _FURNITURE_MM2


def _footprint(points: Points, top_z: float, noise_m: float, floor_z: float) -> Outline:
    heights, band = points[:, 2], _TOP_BAND_M + noise_m
    rises = 1000 * (heights - floor_z)
    whole = np.ascontiguousarray(points[:, :2] * 1000)
    face = np.ascontiguousarray(whole[np.abs(heights - top_z) < band])
    if _area(face) >= _FLAT_SHARE * _area(whole):
        if _is_disc(face):
            # An apple's flat top is much narrower than its body.
            disc = _disc(face, top_z)
            body = _turned(whole, rises, cv2.minEnclosingCircle(face)[0], top_z)
            return body if body and body.sides[0] > disc.sides[0] + _BULGE_M else disc
        if not _reaches_beyond(face, whole, noise_m):
            return _oblong(face, top_z)
    elif turned := _turned(whole, rises, cv2.minEnclosingCircle(face)[0], top_z):
        return turned
    return _completed(_oblong(whole, top_z), points, rises)


def _reaches_beyond(face: Points, whole: Points, noise_m: float) -> bool:
    """Whether more than a few points lie further out than the top does, and than noise would."""
    centre, sides, degrees = cv2.minAreaRect(face)
    local = (whole - centre) @ np.array([1, 1j]) * np.exp(-1j * math.radians(degrees))
    beyond = np.maximum(abs(local.real) - sides[0] / 2, abs(local.imag) - sides[1] / 2)
    return bool(np.count_nonzero(beyond > _BEYOND_MM + 2000 * noise_m) >= _BEYOND_POINTS)


def _completed(box: Outline, points: Points, rises: Points) -> Outline:
    """Moves each side of a box out to where a surface that curves out of sight would be widest."""
    along = box.top.to_local(points[:, 0], points[:, 1])  # type: ignore[arg-type]
    (left, right), (near, far) = (
        [_unseen_mm(np.asarray(1000 * sign * own), rises) / 1000 for sign in (-1, 1)]
        for own in along
    )
    x, y = box.top.to_base((right - left) / 2, (far - near) / 2)
    sides = box.sides[0] + left + right, box.sides[1] + near + far
    return Outline(BOX, box.top._replace(x=x, y=y), sides)


def _unseen_mm(outward: Points, rises: Points) -> float:
    """Returns how much further out a profile goes than is seen, if it ends as an arc of a circle.

    A depth camera loses a surface well before it is edge-on. How far a circle reaches in the
    direction at an elevation e is r + x cos e + z sin e, so the fit is linear.
    """
    profile = np.c_[outward, rises][outward > outward.max() - _END_MM].astype(np.float32)
    hull = cv2.convexHull(profile)[:, 0].astype(float)
    directions = np.c_[np.cos(_ELEVATIONS), np.sin(_ELEVATIONS)]
    reaches, (end, top) = (hull @ directions.T).max(axis=0), hull[hull.argmax(axis=0)]
    past_end, past_top = (reaches - directions @ own > _ARC_FIT_MM / 2 for own in (end, top))
    on_arc = np.convolve(past_end & past_top, np.ones(3), "same") > 0
    directions, reaches = directions[on_arc], reaches[on_arc]
    if len(reaches) < _ARC_STEPS:
        return 0.0
    terms = np.c_[np.ones(len(reaches)), directions]
    radius, x, z = fit = np.linalg.lstsq(terms, reaches, rcond=None)[0]
    if np.abs(terms @ fit - reaches).max() > _ARC_FIT_MM or z > end[1]:
        return 0.0
    if not 0 < _ABOVE_FLOOR * radius < z:  # the circle of a taper would sink into the floor
        return 0.0
    # The hull of a step, such as a carton's cap and its shoulder, is also much like an arc.
    gaps = KDTree(profile, balanced_tree=False).query((x, z) + radius * directions[1:-1])[0]
    if gaps.max() > _ARC_GAP_MM:
        return 0.0
    return float(np.clip(x + radius - end[0], 0, _MOST_UNSEEN * radius))


def _disc(face: Points, top_z: float) -> Outline:
    (x, y), radius = cv2.minEnclosingCircle(face)
    return Outline(CYLINDER, Pose(x / 1000, y / 1000, top_z), (radius / 500, radius / 500))


def _oblong(face: Points, top_z: float) -> Outline:
    (x, y), (side_x, side_y), degrees = cv2.minAreaRect(face)
    if _area(face) < _OVAL_SHARE * side_x * side_y:
        # All rectangles around an oval have much the same area, so its own axes are steadier.
        spreads, axes = np.linalg.eigh(np.cov(face.T))
        if spreads[1] > _OVAL_SPREAD * spreads[0]:
            low, high = (face @ axes).min(axis=0), (face @ axes).max(axis=0)
            (x, y), (side_x, side_y) = (axes @ (low + high) / 2).tolist(), (high - low).tolist()
            degrees = math.degrees(math.atan2(axes[1, 0], axes[0, 0]))
    pose = Pose(x / 1000, y / 1000, top_z, math.radians(degrees))
    return Outline(BOX, pose, (max(side_x, 1) / 1000, max(side_y, 1) / 1000))


def _turned(whole: Points, rises: Points, axis: Sequence[float], top_z: float) -> Outline | None:
    """Fits a cylinder about `axis`, if the points reach equally far all round, as a bottle's do."""
    offsets = (whole - axis) @ np.array([1, 1j])
    sectors = (np.angle(offsets) * _SECTORS / math.tau // 1).astype(int) % _SECTORS
    radii = np.zeros(_SECTORS)
    np.maximum.at(radii, sectors, np.abs(offsets))
    full = radii > 0.86 * radii.max()
    if "1" * _ROUND_SECTORS not in "".join("01"[int(is_full)] for is_full in full) * 2:
        return None
    diameter = (float(np.median(radii[full])) + _unseen_mm(np.abs(offsets), rises)) / 500
    return Outline(CYLINDER, Pose(axis[0] / 1000, axis[1] / 1000, top_z), (diameter, diameter))


def _is_disc(face: Points) -> bool:
    """Returns whether a top face is round.

    A disc has no second angular harmonic, as oblongs do, and no fourth, as squares do (0.43).

    These use every point, so they hold for faces a dozen pixels across, where an outline does not.
    A large face may be a mere rim, so there the outline is used.
    """
    if (area := _area(face)) > _LARGE_MM2:
        return bool(area > 0.79 * math.pi * cv2.minEnclosingCircle(face)[1] ** 2)
    offsets = (face - face.mean(axis=0)) @ np.array([1, 1j])
    return all(abs((offsets**n).sum()) < _ROUND * (abs(offsets) ** n).sum() for n in (2, 4))


def _area(face: Points) -> float:
    return float(cv2.contourArea(cv2.convexHull(face)))
