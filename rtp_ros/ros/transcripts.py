"""Carries each step's prompts and replies to clients, since the `Step` message cannot."""

from __future__ import annotations

from collections import deque
from dataclasses import replace

from std_msgs.msg import String

from rtp_ros.loop.codec import Json
from rtp_ros.loop.records import Exchange, Step
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.wiring import Wiring, latched

_TOPIC, _KEPT, _DELIVERY_S = "task_manager/transcripts", 20, 3.0
_JSON = Json(tuple[str, int, tuple[Exchange, ...]])


class TranscriptPublisher:
    """Publishes each step's transcript, in the task manager."""

    def __init__(self, wiring: Wiring) -> None:
        self._publisher = wiring.publisher(String, _TOPIC, latched(_KEPT))

    def publish(self, step: Step) -> None:
        """Publishes even an empty transcript, so that no client waits for one."""
        self._publisher.publish(
            String(data=_JSON.dump((step.episode_id, step.index, step.transcript)))
        )


class TranscriptListener:
    """Receives the steps' transcripts, in a client."""

    def __init__(self, wiring: Wiring) -> None:
        self._heard: deque[tuple[str, int, tuple[Exchange, ...]]] = deque(maxlen=10 * _KEPT)
        wiring.subscribe(String, _TOPIC, self._hear, latched(_KEPT))

    def completed(self, step: Step) -> Step:
        """Returns a finished step with its transcript, if that arrives."""

        def found() -> list[tuple[Exchange, ...]]:
            wanted = step.episode_id, step.index
            return [heard[2] for heard in list(self._heard) if heard[:2] == wanted]

        return replace(step, transcript=found()[0]) if wait_until(found, _DELIVERY_S) else step

    def _hear(self, message: String) -> None:
        self._heard.append(_JSON.load(message.data))
