"""Logs what every domain has: candidates, verdicts, lessons and the learning curve."""

from __future__ import annotations

import statistics
from collections import deque
from collections.abc import Callable
from typing import Any

import rerun as rr
from std_msgs.msg import Float64, String

from rtp_ros import msg
from rtp_ros.action import RunTask
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Phase, Step
from rtp_ros.ros import lesson_topic
from rtp_ros.ros.convert import from_message
from rtp_ros.ros.wiring import Wiring, latched
from rtp_ros.support.terminal import printable

Log = Callable[[str, Any], None]
"""Logs an archetype under an entity's path, at the present time."""

_RECENT_STEPS = 10


class Decisions:
    """Logs each decision. Text is logged as plain text, so it is never rendered as Markdown."""

    def __init__(self, wiring: Wiring, log: Log) -> None:
        self._log, self._failed = log, deque[bool](maxlen=_RECENT_STEPS)
        feedback = RunTask.Impl.FeedbackMessage
        wiring.subscribe(feedback, "run_task/_action/feedback", self._on_feedback, 100)
        wiring.subscribe(msg.Step, "steps", self._on_step, latched(50))
        wiring.subscribe(String, lesson_topic.TOPIC, self._on_lessons, latched())
        wiring.subscribe(Float64, "plot/loss", self._on_loss, latched())

    def _on_feedback(self, message: Any) -> None:
        if message.feedback.phase == Phase.EXECUTING:
            self._log("candidates", _document(_lines(from_message(message.feedback.step, Step))))

    def _on_step(self, message: msg.Step) -> None:
        step = from_message(message, Step)
        if not (verdict := step.verdict):
            return
        judged = f"{verdict.outcome} ({verdict.score:.0f}): {verdict.critique}"
        self._log("candidates", _document([*_lines(step), "", judged]))
        self._failed.append(failed := verdict.outcome in (Outcome.FAILED, Outcome.REFUSED))
        self._note(f"Step {step.index + 1}, {step.action}: {judged}", failed)
        for blamed in (own for own in step.hindsight if own.went_wrong):
            self._note(f"Hindsight on step {blamed.step + 1}: {blamed.critique}", True)
        chosen = next((c.score for c in step.candidates if c.action == step.action), None)
        for path, number in {
            "scores/expected": chosen,
            "scores/judged": verdict.score,
            "scores/percent_failed": 100 * statistics.fmean(self._failed),
            "training/adapter_version": step.adapter_version,
        }.items():
            if number is not None:
                self._log(f"learning/{path}", rr.Scalars(number))

    def _on_lessons(self, message: String) -> None:
        self._log("lessons", _document(message.data.splitlines() or ["No lessons yet."]))

    def _on_loss(self, message: Float64) -> None:
        self._log("learning/training/loss", rr.Scalars(message.data))

    def _note(self, text: str, is_bad: bool) -> None:
        self._log("verdicts", rr.TextLog(printable(text), level="WARN" if is_bad else "INFO"))


def _lines(step: Step) -> list[str]:
    lines = [f"Step {step.index + 1}, with adapters v{step.adapter_version}", ""]
    for candidate in step.candidates:
        score = "" if candidate.score is None else f"{candidate.score:3.0f}  "
        lines.append(f"{'>' if candidate.action == step.action else ' '} {score}{candidate.action}")
    return lines


def _document(lines: list[str]) -> rr.TextDocument:
    return rr.TextDocument(printable("\n".join(lines)), media_type="text/plain")
