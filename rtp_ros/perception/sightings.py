"""Keeps what learned perception has seen, so that a later look examines only what has changed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from rtp_ros.perception.containers import Opening, find_opening
from rtp_ros.perception.embedder import Vectors
from rtp_ros.perception.frame import Points
from rtp_ros.perception.recogniser import Recogniser, Thing
from rtp_ros.perception.relief import Box, Mask, Relief, box_of, grown
from rtp_ros.perception.vocabulary import built_in_names

_SAME_M, _SAME_SIGMAS, _SAME_COLOUR = 0.004, 3, 60
_CHANGE_M = 0.003
"""Half the width of the narrowest change that is more than noise along an edge."""
_SEEN_THROUGH_M, _GONE_SHARE = 0.012, 0.12
_SAME_THING_SHARE = 0.7
_NEW, _UNEXPLAINED = -2, -1
_STRIDE = 2


@dataclass(frozen=True, eq=False)
class Sighting:
    """One thing, as it was last outlined."""

    name: str
    vector: Vectors
    box: Box
    points: Points
    colours: NDArray[np.uint8]
    opening: Opening | None


def sighting_of(thing: Thing, relief: Relief) -> Sighting:
    own = relief.surface(thing.mask)
    is_container = any(
        f" {thing.naming.name}".endswith(f" {x}") for x in built_in_names().containers
    )
    whole = relief.points[own | (grown(thing.mask, -2) & relief.table)]
    opening = find_opening(whole, relief.table_z, relief.noise_m, is_container)
    seen = relief.points[own], relief.frame.rgb[own]
    return Sighting(thing.naming.name, thing.vector, box_of(thing.mask), *seen, opening)


class Sightings:
    """Looks are compared as points in the base frame, so the camera may move between them."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self.forget()

    def forget(self) -> None:
        """Has the next look examine everything."""
        self._seen: list[Sighting] = []
        self._unexplained = np.empty((0, 3), np.float32), np.empty((0, 3), np.uint8)

    def look(self, relief: Relief, remember: bool = True) -> list[Sighting]:
        """Returns what is there now. That includes what something else has merely hidden."""
        owners = self._owners(relief)
        thin = max(1, round(_CHANGE_M / relief.pixel_m(relief.standing)))
        changed = grown(grown(relief.standing & (owners == _NEW), -thin), thin)
        stale = set(np.unique(owners[grown(changed, 2 * thin)]).tolist())
        stale |= {at for at, old in enumerate(self._seen) if _is_gone(old, relief)}
        again = np.isin(owners, [at for at in stale if at >= 0])
        kept = [at for at in range(len(self._seen)) if at not in stale]
        others = np.isin(owners, kept)

        def same_as(mask: Mask) -> Sighting | None:
            counts = np.bincount(owners[mask & relief.standing & relief.known] - _NEW, minlength=3)
            at = int(counts[-_NEW:].argmax())
            whole = max(counts.sum(), np.count_nonzero(owners == at), 1)
            return self._seen[at] if counts[at - _NEW] > _SAME_THING_SHARE * whole else None

        def vector_of(mask: Mask) -> Vectors | None:
            return old.vector if (old := same_as(mask)) else None

        seen, explained = [self._seen[at] for at in kept], others.copy()
        for thing in self._recogniser.find(relief, changed | again, others, vector_of):
            new = sighting_of(thing, relief)
            if old := same_as(thing.mask):  # a bowl's rim may now be hidden by what is in it
                new = replace(new, opening=old.opening or new.opening)
            seen.append(new)
            explained |= thing.mask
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
        owners = np.full(relief.standing.shape, _NEW)
        clouds = [self._unexplained, *((old.points, old.colours) for old in self._seen)]
        points, colours = (np.concatenate(own)[::_STRIDE] for own in zip(*clouds, strict=True))
        if not len(points):
            return owners
        numbers = np.repeat(np.arange(len(clouds)) - 1, [len(own) for own, _ in clouds])[::_STRIDE]
        now = relief.standing & relief.known
        tree = KDTree(points, balanced_tree=False, compact_nodes=False)
        reach = _SAME_M + _SAME_SIGMAS * relief.noise_m
        nearest = tree.query(relief.points[now], distance_upper_bound=reach)[1]
        same, nearest = nearest < len(points), nearest % len(points)
        same &= np.abs(colours[nearest] - relief.frame.rgb[now].astype(int)).max(1) < _SAME_COLOUR
        owners[relief.standing & ~relief.known] = _UNEXPLAINED
        owners[now] = np.where(same, numbers[nearest], _NEW)
        return owners


def _is_gone(old: Sighting, relief: Relief) -> bool:
    """Whether the camera sees through a part of where it was. The table's points give the error
    of the calibration, which was taken out of the thing's."""
    sample = old.points[:: max(1, len(old.points) // 400)].astype(float)
    sample[:, 2] += relief.levelled_m
    through = relief.frame.nearer_than(sample) < -_SEEN_THROUGH_M - _SAME_SIGMAS * relief.noise_m
    return bool(through.mean() > _GONE_SHARE)
