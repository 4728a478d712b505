"""The topic `lessons`: those in force and the learner's open questions, one on each line."""

from __future__ import annotations

from std_msgs.msg import String

from rtp_ros.loop.records import Knowledge
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.wiring import Wiring, latched

TOPIC = "lessons"


class LessonPublisher:
    """Publishes the lessons and the open questions when they change."""

    def __init__(self, wiring: Wiring) -> None:
        self._publisher = wiring.publisher(String, TOPIC, latched())
        self._published: str | None = None

    def publish(self, known: Knowledge) -> None:
        """Takes the newest knowledge, which is usually the same as before."""
        lessons = (f"lesson: {lesson.claim}" for lesson in known.lessons)
        text = "\n".join([*lessons, *(f"question: {question}" for question in known.questions)])
        if text != self._published:
            self._published = text
            self._publisher.publish(String(data=text))


class LessonListener:
    """Tells which lines are new. Those that were there when it first heard the topic are not."""

    def __init__(self, wiring: Wiring) -> None:
        self._lines: list[str] = []
        self._told: set[str] | None = None
        wiring.subscribe(String, TOPIC, self._hear, latched())

    def news(self, wait_s: float = 0.0) -> list[str]:
        """Returns the lines that have appeared since the last call, and waits so long for one."""
        if wait_s:
            wait_until(lambda: set(self._lines) - (self._told or set()), wait_s)
        lines, told = self._lines, self._told
        if told is None:
            return []
        self._told = set(lines)
        return [line for line in lines if line not in told]

    def _hear(self, message: String) -> None:
        self._lines = message.data.splitlines()
        if self._told is None:
            self._told = set(self._lines)
