"""Carries out a declared skill under the same oversight as a motion of the arm."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from rtp_ros.domains.tabletop.skills.declared import Call
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.protocols import Robot
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report
from rtp_ros.robot.dry_run import PLANNED

Caller = Callable[[str, Cancel], Report]
"""Runs the declared action with these words. A fault or a cancel is raised as a `TaskError`."""


class WithDeclaredSkills:
    """A `Robot` that calls declared skills, and leaves every other action to the arm."""

    def __init__(
        self, robot: Robot, call: Caller | None, confirm: Callable[[str, Cancel], str]
    ) -> None:
        """Wraps the arm's robot.

        A dry run has no `call`. `confirm` returns once an action may begin, or with a change.
        """
        self._robot, self._call, self._confirm = robot, call, confirm

    def observe(self, cancel: Cancel) -> Scene:
        """Returns what the arm's camera sees."""
        return self._robot.observe(cancel)

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        """Carries out an action. A declared skill's own result is its report."""
        if not isinstance(action, Call):
            return self._robot.execute(action, scene, cancel)
        if self._call is None:
            return PLANNED
        if change := self._confirm(action.words, cancel):
            return Report(Outcome.UNKNOWN, Cause.SCENE_CHANGED, f"Not tried: {change}.")
        cancel.check()
        report = self._call(action.words, cancel)
        if report.outcome != Outcome.FAILED:
            return report
        detail = report.detail.strip().removesuffix(".")
        why = f"'{action}' failed" + f": {detail}" * bool(detail)
        # A failure needs a cause to be learned from.
        return replace(report, cause=report.cause or Cause.MISSED, detail=why)
