"""A dry run: every step is planned and shown, in a scene that is only imagined."""

from __future__ import annotations

from collections.abc import Callable

from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.records import Limits
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.executor import Executor
from rtp_ros.robot.paths import NoPath
from rtp_ros.robot.reaching import ArmReach

PLANNED = Report(Outcome.UNKNOWN, Cause.NONE, "Planned, but not carried out.")


class DryRun:
    """A `Robot` that looks once, and keeps no means of moving."""

    def __init__(
        self, real: Executor, show: Callable[[str, list[Array]], None], cancel: Cancel
    ) -> None:
        self._planner, self.oversight, self._show = real.planner, real.oversight, show
        self._view, self._grasp = real.look(cancel), real.hand.grasp()

    def observe(self, cancel: Cancel) -> Scene:
        """Returns the imagined scene."""
        return self._view.scene

    def limits(self) -> Limits:
        """Returns what the arm could not reach or hold in the imagined scene."""
        return self._planner.limits(self._view)

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        """Plans and shows the action, and imagines that it worked. Nothing moves."""
        if objection := self.oversight.objection(action, self._grasp, scene):
            return objection
        start = self._planner.paths.home(self._grasp.tilt if self._grasp else 0.0)
        self._planner.paths.search.begin(cancel)
        try:
            plan = ArmReach(self._planner, self._view, self._grasp, start, cancel).plan(action)
        except NoPath as problem:
            return Report(Outcome.REFUSED, problem.cause, str(problem))
        if objection := self.oversight.objection(action, self._grasp, scene, plan):
            return objection
        self._show(str(action), self._planner.blended(plan, self._view).path())
        self._view, self._grasp = self._planner.outcome(plan, self._view)
        return PLANNED
