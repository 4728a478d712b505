"""Distances between rooms, in doors."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Sequence

from rtp_ros.domains.tabletop.state.actions import Action, Go
from rtp_ros.domains.tabletop.state.scene import Scene

_FAILED_DOOR = 100
"""Any way round is shorter, but where there is none, the door is still the way."""


class Routes:
    def __init__(self, scene: Scene, failures: Sequence[Action] = ()) -> None:
        self._doors, self._failures = {room.name: room.doors for room in scene.rooms}, failures

    def distances(self, targets: Iterable[str]) -> dict[str, float]:
        """From each room to the nearest of some."""
        found, frontier = dict.fromkeys(self._doors, math.inf), [(0.0, room) for room in targets]
        while frontier:
            distance, room = heapq.heappop(frontier)
            if distance < found[room]:
                found[room] = distance
                for door in self._doors[room]:
                    heapq.heappush(frontier, (distance + self._length(Go(room, door)), door))
        return found

    def doors_left(self, trip: Go, targets: Iterable[str]) -> int | None:
        """After a trip, to the nearest of some rooms. None if the trip leads no nearer to one."""
        distances = self.distances(targets)
        left = distances[trip.room]
        on_the_way = left + self._length(trip) == distances[trip.origin] < math.inf
        return int(left % _FAILED_DOOR) if on_the_way else None

    def _length(self, trip: Go) -> int:
        return 1 + _FAILED_DOOR * self._failures.count(trip)
