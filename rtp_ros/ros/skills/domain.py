"""The domain of declared skills, as the nodes and the commands that start them find it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rtp_ros.config.skills import concrete_skills
from rtp_ros.domains.text.goal import TextAgent
from rtp_ros.domains.text.records import DONE
from rtp_ros.domains.text.skills import SkillsGoal
from rtp_ros.ros.domain import RosDomain, RosEnvironment
from rtp_ros.ros.finding import Finding
from rtp_ros.support.errors import UsageError

if TYPE_CHECKING:
    from rtp_ros.ros.nodes.executor import ExecutorNode
    from rtp_ros.ros.nodes.peers import Peers


class SkillsRos(RosDomain):
    """The text domain's models on a robot that is reached only by its actions and services."""

    def check(self) -> None:
        """Raises a `UsageError` if there is no skill, or if the skills leave no room for `done`."""
        config, actions = self.config, concrete_skills(self.config.skills)
        if not actions:
            raise UsageError("skills: declare at least one; docs/skills.md shows how")
        if DONE in map(str.casefold, actions):
            why = "is how the model says that a task is done"
            raise UsageError(f"skills: {DONE!r} {why}; give that skill other words")
        if not config.goal_check and len(actions) == config.text.max_actions:
            count = f"with {DONE!r} there are {len(actions) + 1} actions"
            raise UsageError(f"skills: {count}, and text.max_actions is {len(actions)}")

    def examine(self, namespace: str, wait_s: float) -> Iterator[Finding]:
        """Yields findings on the skills' servers, the observation and the model."""
        from rtp_ros.ros.skills.doctor import check_model, examine_servers

        self.check()
        yield from examine_servers(self.config, namespace, wait_s)
        yield check_model(self.config)

    def environment(self, node: ExecutorNode) -> RosEnvironment:
        """Checks the config, and returns the environment that calls its skills."""
        from rtp_ros.ros.skills.environment import SkillsEnvironment

        self.check()
        return SkillsEnvironment(node.wiring, node.config, node.confirm)

    def agent(self, peers: Peers) -> TextAgent:
        """Returns a text agent whose parts are the other nodes."""
        parts = peers, peers, peers, peers, peers
        return TextAgent(*parts, self.config.text, peers.take_transcript, goal_class=SkillsGoal)
