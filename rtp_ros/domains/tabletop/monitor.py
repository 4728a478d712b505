"""The external reflector: judges a step from what the gripper felt and the camera saw."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.hindsight import revise
from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.skills.verdicts import failure, is_same_spot, unknown
from rtp_ros.domains.tabletop.state.actions import subject_of
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Attempt, Verdict


class PlainMonitor:
    """A stateless monitor in plain code. What counts as success is left to the action's verb."""

    def judge(self, attempt: Attempt) -> Verdict:
        """Returns a verdict on one step."""
        verdict = _judge_action(attempt)
        if verdict.feasibility == 0:
            verdict = verb_of(attempt.action).generalise(attempt.action, verdict)
        disturbed = _disturbed_objects(attempt)
        if disturbed and verdict.outcome.is_lesson and verdict.outcome != Outcome.REFUSED:
            critique = f"{verdict.critique} It disturbed {', '.join(disturbed)}."
            return replace(verdict, critique=critique, score=verdict.score / 2, safety=0.0)
        return verdict

    def review(self, trace: Sequence[Attempt]) -> list[Verdict]:
        """Returns a verdict on each step, in the light of the later ones."""
        return revise(trace, [self.judge(attempt) for attempt in trace])


def _judge_action(attempt: Attempt) -> Verdict:
    action, report, name = attempt.action, attempt.report, subject_of(attempt.action)
    if not report.outcome.is_lesson:
        return Verdict(attempt.index, report.outcome, report.cause, report.detail, 0.0)
    if report.outcome == Outcome.REFUSED:
        return failure(attempt, report.cause, f"Not tried: {report.detail}.", Outcome.REFUSED)
    before, after = attempt.situation.scene.find(name), attempt.after.find(name)
    if before and after and after.broken and not before.broken:
        return failure(attempt, Cause.BROKE, f"The {name} broke.")
    if report.outcome == Outcome.FAILED:
        return failure(attempt, report.cause, f"{report.detail[:1].upper()}{report.detail[1:]}.")
    if name and (before is None or after is None):
        return unknown(attempt, f"The {name} is nowhere to be seen.")
    return verb_of(action).check(action, attempt)


def _disturbed_objects(attempt: Attempt) -> list[str]:
    action, scene = attempt.action, attempt.situation.scene
    carried = {item.name for item in verb_of(action).carried(action, scene)}
    pushed = [
        space.name
        for space in scene.containers
        if (now := attempt.after.compartment(space.name)) and not is_same_spot(space, now)
    ]
    moved = [
        before.name
        for before in scene.objects
        if (after := attempt.after.find(before.name))
        and (after.place != before.place or not is_same_spot(before, after))
    ]
    return [
        name
        for name in dict.fromkeys((*pushed, *moved))
        if name not in carried and not verb_of(action).may_move(action, name)
    ]
