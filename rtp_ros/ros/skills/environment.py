"""The world of a config with `domain: skills`, within the executor node."""

from __future__ import annotations

from collections.abc import Callable

from rtp_ros.config.schema import Config
from rtp_ros.config.skills import concrete_skills
from rtp_ros.domains.text.records import DONE, Observation
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report
from rtp_ros.ros.domain import Observed, RosEnvironment
from rtp_ros.ros.skills.client import SkillClient
from rtp_ros.ros.skills.observer import Observer
from rtp_ros.ros.wiring import Wiring


class SkillsEnvironment(RosEnvironment):
    """Observes text and calls declared skills.

    It waits for no server: one that is absent is a fault of the step that needs it.
    """

    def __init__(
        self, wiring: Wiring, config: Config, confirm: Callable[[str, Cancel], object]
    ) -> None:
        """Makes the clients.

        `confirm` returns once an action may begin.
        """
        self._skills, self._confirm = concrete_skills(config.skills), confirm
        self._actions = (*self._skills, *([] if config.goal_check else [DONE]))
        self._client = SkillClient(wiring, config.skills)
        self._observer = Observer(wiring, config.observe, config.goal_check)

    def health(self) -> str:
        """Returns which skills have no server, or an empty string."""
        missing = self._client.missing()
        return f"nothing serves {', '.join(missing)}" if missing else ""

    def observe(self, dry_run_id: str, cancel: Cancel) -> Observed:
        """Returns the observed text, the skills on offer, and the goal check's answer."""
        text = self._observer.text(cancel)
        return Observed(Observation(text, self._actions, self._observer.is_done(cancel)))

    def execute(
        self, action: str, observation: Observation, dry_run_id: str, cancel: Cancel
    ) -> Report:
        """Calls the skill with these words once it is confirmed. A dry run calls none.

        The action is only a key to the declared skills, so no text of it reaches a request.
        """
        if action not in self._actions:
            return Report(Outcome.REFUSED, Cause.FORBIDDEN, "No skill has those words.")
        if dry_run_id:
            return Report(Outcome.UNKNOWN, detail="Chosen, but not carried out.")
        if action == DONE:
            return Report(Outcome.UNKNOWN, detail="Nothing checks whether the task is done.")
        self._confirm(action, cancel)
        return self._client.run(self._skills[action], cancel)
