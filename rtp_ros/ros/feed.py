"""A subscription to a sensor's topic, which knows how new its last message is."""

from __future__ import annotations

import time
from collections import deque
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from rtp_ros.ros.convert import stamp_s
from rtp_ros.ros.tf_link import Stamp
from rtp_ros.ros.wiring import Wiring

_LONGEST_LAG_S, _USUAL_LAG_S, _SLOWEST_DETECTOR_S = 2.0, 0.3, 10.0
_STUCK_S = 0.6


class Feed:
    """The newest message on a topic, taken with whatever reliability its publisher offers."""

    def __init__(self, wiring: Wiring, kind: Any, topic: str, source: Feed | None = None) -> None:
        """Subscribes as soon as the topic has a publisher.

        `source` has the images that these messages are made from, and stamped like.
        """
        self.topic, self._source = topic, source
        self.latest: Any = None
        self._wiring, self._kind, self._reliability = wiring, kind, None
        self._lags: deque[float] = deque(maxlen=30)
        self._heard_s = self._restamped_s = 0.0
        self._subscription = Wiring(wiring.node)
        wiring.callback(self._subscription.close)
        wiring.timer(0.5, self._match_publishers)

    @property
    def may_lose_images(self) -> bool:
        """Whether it takes images by best effort, which can lose most large ones."""
        return self._kind is Image and self._reliability == ReliabilityPolicy.BEST_EFFORT

    @property
    def lag_s(self) -> float:
        """How far its clock is behind ours, at most. A slow detector is not a clock that is off."""
        own = min(self._lags, default=0.0)
        if self._source and -_USUAL_LAG_S < own - self._source.lag_s < _SLOWEST_DETECTOR_S:
            return self._source.lag_s
        return own

    @property
    def is_stuck(self) -> bool:
        """Whether messages still come, but for some time with one and the same stamp."""
        is_stamped = self.latest is not None and stamp_s(self.latest.header) != 0
        return is_stamped and self._heard_s > max(self._restamped_s + _STUCK_S, time.time() - 2)

    def stamp(self, header: Header) -> Stamp | None:
        """Returns the time of one of its messages, unless that is not set."""
        return Stamp(stamp_s(header), self.lag_s) if stamp_s(header) else None

    def is_after(self, asked_s: float) -> bool:
        """Returns whether the latest message was made after this wall-clock time.

        Its stamps are trusted only as far as its clock agrees with ours.
        """
        message, lag = self.latest, self.lag_s
        if message is None or not (stamp := stamp_s(message.header)):
            return message is not None and self._heard_s > asked_s + _USUAL_LAG_S
        return stamp >= asked_s - (0.0 if 0 <= lag < _LONGEST_LAG_S else lag - _USUAL_LAG_S)

    def _match_publishers(self) -> None:
        """Subscribes reliably, or by best effort if that is all that some publisher offers."""
        offered = {p.qos_profile.reliability for p in self._wiring.publishers_of(self.topic)}
        best_effort = ReliabilityPolicy.BEST_EFFORT
        wanted = best_effort if best_effort in offered else ReliabilityPolicy.RELIABLE
        if offered and wanted != self._reliability:
            self._reliability = wanted
            self._subscription.close()
            qos = QoSProfile(depth=1, reliability=wanted)
            self._subscription.subscribe(self._kind, self.topic, self._keep, qos)

    def _keep(self, message: Any) -> None:
        if self.latest and stamp_s(message.header) < stamp_s(self.latest.header):
            self._lags.clear()  # its clock was set back
        self._heard_s = time.time()
        if self.latest is None or message.header.stamp != self.latest.header.stamp:
            self._restamped_s = self._heard_s
        self._lags.append(self._heard_s - stamp_s(message.header))
        self.latest = message
