"""Keeps what learned perception has seen, so that a later look examines only what has changed."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from rtp_ros.perception.containers import Opening, find_opening
from rtp_ros.perception.frame import Points
from rtp_ros.perception.learned.embedder import Vectors
from rtp_ros.perception.learned.footing import footing_of
from rtp_ros.perception.learned.recogniser import Recogniser
from rtp_ros.perception.learned.solids import without_smear
from rtp_ros.perception.learned.wholes import Thing
from rtp_ros.perception.measuring import is_broad
from rtp_ros.perception.relief import Box, Mask, Relief, box_of, grown

_SAME_M, _SAME_SIGMAS, _SAME_COLOUR = 0.004, 3, 60
_CHANGE_M = 0.003
"""Half the width of the narrowest change that is more than noise along an edge."""
_SEEN_THROUGH_M, _GONE_SHARE = 0.006, 0.025
_COVERED_SHARE = {False: 0.5, True: 0.8}
"""How much of a thing may be covered before it counts as gone, by whether it takes things."""
_TOUCHING_M, _FEWEST_TOUCHING = 0.005, 30
_SAME_THING_SHARE, _STRAY_M = 0.7, 0.04
_NEW, _UNEXPLAINED = -2, -1
_STRIDE, _EDGE_PIXELS, _PROBES = 2, 2, 400


@dataclass(frozen=True, eq=False)
class Sighting:
    """One thing, as it was last outlined."""

    name: str
    vector: Vectors
    box: Box
    points: Points
    colours: NDArray[np.uint8]
    opening: Opening | None
    probes: Points
    """Some points from its middle as they were measured, before the table was levelled."""

    @functools.cached_property
    def takes_things(self) -> bool:
        """Whether it is a container, or as broad as furniture."""
        return bool(self.opening) or is_broad(self.points)


def sighting_of(thing: Thing, relief: Relief) -> Sighting:
    """Returns an outlined thing's cleaned points, with its opening if it is a container."""
    footing = footing_of(relief, thing.mask)
    mask, foot_z = (footing.own, footing.z) if footing else (thing.mask, relief.table_z)
    own = _without_strays(relief, without_smear(relief, relief.surface(mask)))
    whole = relief.points[own | (grown(mask, -2) & relief.table)]
    opening = find_opening(whole, foot_z, relief.noise_m, thing.naming.is_container)
    seen = relief.points[own], relief.frame.rgb[own]
    middle = np.argwhere(grown(own, -_EDGE_PIXELS))
    probes = relief.frame.points_at(*middle[:: len(middle) // _PROBES + 1].T)
    return Sighting(thing.naming.name, thing.vector, box_of(thing.mask), *seen, opening, probes)


def _without_strays(relief: Relief, mask: Mask) -> Mask:
    """Drops what lies far from the rest: an outline may take in the edge of a thing before it."""
    if not len(places := relief.points[mask, :2]):
        return mask
    cells = tuple(((places - places.min(axis=0)) / _STRAY_M).astype(np.intp).T)
    filled = np.zeros([axis.max() + 1 for axis in cells], bool)
    filled[cells] = True
    groups, kept = ndimage.label(filled, np.ones((3, 3)))[0][cells], mask.copy()
    kept[mask] = groups == np.bincount(groups).argmax()
    return kept


class Sightings:
    """The things that were seen, kept from look to look.

    Looks are compared as points in the base frame, so the camera may move between them.
    """

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self.forget()

    @property
    def is_empty(self) -> bool:
        """Whether no thing is remembered."""
        return not self._seen

    def forget_one(self, sighting: Sighting) -> None:
        """Has the next look examine this thing as if it were new."""
        self._seen.remove(sighting)

    def forget(self) -> None:
        """Has the next look examine everything."""
        self._seen: list[Sighting] = []
        self._unexplained = np.empty((0, 3), np.float32), np.empty((0, 3), np.uint8)

    def look(self, relief: Relief, remember: bool = True) -> list[Sighting]:
        """Returns what is there now. That includes what something else has merely hidden."""
        owners = self._owners(relief)
        thin = max(1, round(_CHANGE_M / relief.pixel_m(relief.standing)))
        changed = grown(grown(relief.standing & (owners == _NEW), -thin), thin)
        stale = _touched(relief, changed, owners, 2 * thin)
        # Putting a thing in a container or on furniture only hides a part of it, so that is not
        # outlined again.
        stale -= {at for at, old in enumerate(self._seen) if old.takes_things}
        stale |= {at for at, old in enumerate(self._seen) if _is_gone(old, relief, changed)}
        again = np.isin(owners, list(stale))
        kept = [at for at in range(len(self._seen)) if at not in stale]
        others = np.isin(owners, kept)

        def vector_of(mask: Mask) -> Vectors | None:
            counts = np.bincount(owners[mask & relief.standing & relief.known] - _NEW, minlength=3)
            at = int(counts[-_NEW:].argmax())
            whole = max(counts.sum(), np.count_nonzero(owners == at), 1)
            return self._seen[at].vector if counts[at - _NEW] > _SAME_THING_SHARE * whole else None

        openings = [opening for at in kept if (opening := self._seen[at].opening)]
        things = self._recogniser.find(relief, changed | again, others, vector_of, openings)
        seen = [*(self._seen[at] for at in kept), *(sighting_of(x, relief) for x in things)]
        explained = np.any([others, *(thing.mask for thing in things)], axis=0)
        if remember:
            left = relief.standing & relief.known & ~explained
            self._seen = seen
            self._unexplained = relief.points[left], relief.frame.rgb[left]
        return seen

    def rename(self) -> None:
        """Names things anew, after the vocabulary has changed."""
        name = self._recogniser.vocabulary.name
        self._seen = [replace(old, name=name(old.vector).name) for old in self._seen]

    def _owners(self, relief: Relief) -> NDArray[np.intp]:
        """Returns for each pixel the number of the sighting that had such a point there."""
        clouds = [self._unexplained, *((old.points, old.colours) for old in self._seen)]
        points, colours = (np.concatenate(own)[::_STRIDE] for own in zip(*clouds, strict=True))
        if not len(points):
            return np.full(relief.standing.shape, _NEW)
        numbers = np.repeat(np.arange(len(clouds)) - 1, [len(own) for own, _ in clouds])[::_STRIDE]
        grid = relief.within((slice(None, None, _STRIDE),) * 2)
        now, owners = grid.standing & grid.known, np.full(grid.standing.shape, _UNEXPLAINED)
        tree = KDTree(points, balanced_tree=False, compact_nodes=False)
        reach = _SAME_M + _SAME_SIGMAS * relief.noise_m
        nearest = tree.query(grid.points[now], distance_upper_bound=reach)[1]
        same, nearest = nearest < len(points), nearest % len(points)
        same &= np.abs(colours[nearest] - grid.frame.rgb[now].astype(int)).max(1) < _SAME_COLOUR
        owners[now] = np.where(same, numbers[nearest], _NEW)
        height, width = relief.standing.shape
        return owners.repeat(_STRIDE, axis=0).repeat(_STRIDE, axis=1)[:height, :width]


def _touched(relief: Relief, changed: Mask, owners: NDArray[np.intp], pixels: int) -> set[int]:
    """Returns the sightings that touch what has changed, since that may be more of them."""
    new = changed & relief.known & ~grown(changed, -pixels)
    beside = grown(changed, pixels) & relief.known & (owners >= 0)
    if not (new.any() and beside.any()):
        return set()
    apart = KDTree(relief.points[new]).query(relief.points[beside])[0]
    touching = np.bincount(owners[beside], apart < _TOUCHING_M + _SAME_SIGMAS * relief.noise_m)
    return set(np.flatnonzero(touching > _FEWEST_TOUCHING).tolist())


def _is_gone(old: Sighting, relief: Relief, changed: Mask) -> bool:
    """Whether the camera sees through a part of where it was, or sees something new there."""
    if not len(probes := old.probes.astype(float)):
        return True
    beyond = -relief.frame.nearer_than(probes) > _SEEN_THROUGH_M + _SAME_SIGMAS * relief.noise_m
    columns, rows = np.minimum(relief.frame.pixels(probes), np.subtract(changed.shape[::-1], 1)).T
    covered = changed[rows, columns].mean()
    return bool(beyond.mean() > _GONE_SHARE or covered > _COVERED_SHARE[old.takes_things])
