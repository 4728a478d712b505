"""One link of the TF tree, with its recent past if it moves."""

from __future__ import annotations

import bisect
import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from rtp_ros.perception.frame import Mount

_HISTORY_S, _STUCK_S = 10.0, 0.5
_MOST_POSTDATED_S = 2.0
_SAME_CLOCK_S = 2.0
"""Stamps whose lags differ by more than this are taken to come from different clocks."""


class Stamp(NamedTuple):
    """When an image was taken."""

    seconds: float
    lag_s: float
    """How far that clock is behind ours, with the time that a message takes."""


class Link:
    """The pose of a child frame in one parent. One thread may `add` while another reads."""

    def __init__(self, moves: bool) -> None:
        self.moves = moves
        self.known_until_s = 0.0
        """The steady time up to which a moving link is known."""
        self._lag_s = self._repeated_s = 0.0
        self._samples: deque[tuple[float, Mount]] = deque(maxlen=20_000)

    def add(self, stamp_s: float, pose: Mount, now_s: float, steady_s: float) -> None:
        """Notes a transform that was heard at that time of the wall clock and the steady one."""
        samples = self._samples
        newest_s = samples[-1][0] if samples else -math.inf
        if not self.moves or not stamp_s or stamp_s < newest_s - _SAME_CLOCK_S:
            self._samples = deque([(stamp_s, pose)], samples.maxlen)
        elif stamp_s <= newest_s:
            self._repeated_s = steady_s if stamp_s == newest_s else self._repeated_s
            return  # an old transform, sent again or overtaken
        else:
            samples.append((stamp_s, pose))
            while len(samples) > 2 and samples[1][0] < stamp_s - _HISTORY_S:
                samples.popleft()
        self._lag_s = now_s - stamp_s
        # AMCL dates its transform ahead, to say that it holds until the next scan.
        self.known_until_s = steady_s + self._ahead_s

    def is_stuck(self, steady_s: float) -> bool:
        """Returns whether it still comes, but for some time with one and the same stamp."""
        return self._repeated_s > max(self.known_until_s + _STUCK_S, steady_s - 2 * _STUCK_S)

    def pose(self, at: Stamp | None = None) -> Mount | None:
        """Returns the newest pose, or that at a stamp. None means that it is not known then.

        A stamp of another clock says nothing of this link's past, and so gets the newest.
        """
        newest_s, newest = self._samples[-1]
        if not (at and self.moves and newest_s) or abs(at.lag_s - self._lag_s) > _SAME_CLOCK_S:
            return newest
        samples = list(self._samples)
        after = bisect.bisect_left(samples, at.seconds, key=lambda sample: sample[0])
        if after == len(samples):
            return None
        end_s, end = samples[after]
        if after == 0:
            return end if end_s - at.seconds <= self._ahead_s else None
        start_s, start = samples[after - 1]
        share = (at.seconds - start_s) / (end_s - start_s)
        position = (1 - share) * np.array(start.position) + share * np.array(end.position)
        turn = Slerp([0, 1], Rotation.from_quat([start.orientation, end.orientation]))(share)
        return Mount(tuple(position.tolist()), tuple(turn.as_quat().tolist()))

    @property
    def _ahead_s(self) -> float:
        return -self._lag_s if 0 < -self._lag_s < _MOST_POSTDATED_S else 0.0


def mount_from(shift: Any, turn: Any) -> Mount:
    """Converts the two parts of a `Transform` or a `Pose`. An unset quaternion means no turn."""
    quaternion = turn.x, turn.y, turn.z, turn.w
    is_set = 0 < math.hypot(*quaternion) < math.inf
    return Mount((shift.x, shift.y, shift.z), quaternion if is_set else (0.0, 0.0, 0.0, 1.0))
