"""Says why joint states that do come are of no use."""

from __future__ import annotations

import math
import posixpath
import time
from collections import deque
from typing import NamedTuple

from rtp_ros.config.arm import Arm
from rtp_ros.ros.finding import Finding
from rtp_ros.ros.wiring import Wiring

RIVAL_S = 2.5
"""Two publishers are detected if they take turns twice within this time. A restart is only one
turn."""
_APART_RAD, _APART_SHARE = 0.1, 0.25
"""Readings further apart than this disagree: of an arm's joint, and of the fingers' travel."""
_RECENT_S = 0.6
"""A driver that sent its last reading twice, and then died, is not blamed for its stamps."""
_SUBJECT = "joint states"


class _Turn(NamedTuple):
    time_s: float
    before: float
    after: float


class JointFaults:
    """Notes ignored readings, and publishers that take turns at one joint.

    Publishers may share a topic so long as each has joints of its own, as an arm and a hand do.
    """

    def __init__(self, wiring: Wiring, arm: Arm) -> None:
        self._wiring = wiring
        self._tolerances = dict.fromkeys(arm.joints, _APART_RAD)
        travel = abs(arm.gripper.open - arm.gripper.closed)
        self._tolerances[arm.gripper.joint] = _APART_SHARE * travel
        self._ignored: dict[str, tuple[float, Finding]] = {}
        self._last: dict[str, tuple[str, int | None, float]] = {}
        self._turns = {joint: deque[_Turn](maxlen=2) for joint in self._tolerances}

    def note_reading(self, topic: str, joint: str, position: float, sequence: int | None) -> None:
        """Notes a reading, and whether it seems to be from another publisher than the last.

        Each publisher numbers its messages. Where the middleware gives no numbers, a jump in
        position is the sign.
        """
        self._ignored.pop(joint, None)
        last, self._last[joint] = self._last.get(joint), (topic, sequence, position)
        if last and last[0] == topic and joint in self._tolerances:
            _, earlier, before = last
            numbered = sequence is not None and earlier is not None and sequence <= earlier
            if numbered or (sequence is None and self._disagree(joint, before, position)):
                self._turns[joint].append(_Turn(time.monotonic(), before, position))

    def note_repeated_stamp(self, topic: str, joint: str, stamp_s: float) -> None:
        """Notes a reading that was ignored as one that is sent again."""
        text = f"{joint} keeps coming on {topic} with one stamp, {stamp_s:.3f}, and so is not new"
        remedy = "Have the driver stamp each message with the time of its reading, or with zero."
        self._ignored[joint] = time.monotonic(), Finding(_SUBJECT, text, remedy)

    def note_no_number(self, topic: str, joint: str) -> None:
        """Notes a reading that was ignored since its position is not finite."""
        text = f"the position of {joint} on {topic} is not a number"
        remedy = "Activate its hardware interface: ros2_control sends NaN until it has read one."
        self._ignored[joint] = time.monotonic(), Finding(_SUBJECT, text, remedy)

    def why_ignored(self, joint: str) -> Finding | None:
        """Returns why the joint's latest readings were ignored, if any were."""
        time_s, finding = self._ignored.get(joint, (-math.inf, None))
        return finding if time_s > time.monotonic() - _RECENT_S else None

    def rival(self, only_disagreeing: bool = False) -> Finding | None:
        """Returns the finding on a joint that two publishers are sending, if there is one."""
        since_s = time.monotonic() - RIVAL_S
        recent = {
            joint: turns
            for joint in self._tolerances
            if len(turns := list(self._turns[joint])) == 2 and turns[0].time_s > since_s
        }
        apart = [j for j, own in recent.items() if all(self._disagree(j, *t[1:]) for t in own)]
        for joint in apart if apart or only_disagreeing else recent:
            topic, (_, before, after) = self._last[joint][0], recent[joint][-1]
            if len(publishers := self._wiring.publishers_of(topic)) > 1:
                nodes = sorted({posixpath.join(p.node_namespace, p.node_name) for p in publishers})
                text = (
                    f"more than one publisher sends {joint} on {topic}, as {before:.3f} and as "
                    f"{after:.3f}; the topic is published by {', '.join(nodes)}"
                )
                remedy = "End all but the driver's. A stray joint_state_publisher is the usual one."
                return Finding(_SUBJECT, text, remedy)
        return None

    def _disagree(self, joint: str, one: float, other: float) -> bool:
        return abs(math.remainder(one - other, math.tau)) > self._tolerances[joint]
