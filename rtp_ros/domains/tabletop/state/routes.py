"""Distances between rooms, in doors."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Sequence

from rtp_ros.domains.tabletop.state.actions import Action, Go
from rtp_ros.domains.tabletop.state.scene import Scene

_FAILED_DOOR = 100
"""The length of a door that has failed: more than any way round, but not infinite."""


class Routes:
    """Shortest paths between rooms, which go round doors that have failed where they can."""

    def __init__(self, scene: Scene, failures: Sequence[Action] = ()) -> None:
        self._doors, self._failures = {room.name: room.doors for room in scene.rooms}, failures

    def distances(self, targets: Iterable[str]) -> dict[str, float]:
        """Returns the distance from each room to the nearest of the targets."""
        found, frontier = dict.fromkeys(self._doors, math.inf), [(0.0, room) for room in targets]
        while frontier:
            distance, room = heapq.heappop(frontier)
            if distance < found[room]:
                found[room] = distance
                for door in self._doors[room]:
                    heapq.heappush(frontier, (distance + self._length(Go(room, door)), door))
        return found

    def doors_left(self, trip: Go, targets: Iterable[str]) -> int | None:
        """Returns the doors left to the nearest target after a trip, or None if it is no nearer."""
        distances = self.distances(targets)
        left = distances[trip.room]
        on_the_way = left + self._length(trip) == distances[trip.origin] < math.inf
        return int(left % _FAILED_DOOR) if on_the_way else None

    def _length(self, trip: Go) -> int:
        return 1 + _FAILED_DOOR * self._failures.count(trip)
