"""The table-top domain, as the nodes and the commands that start them find it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rtp_ros.config.schema import Config
from rtp_ros.config.skills import concrete_skills
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.dialogue import Dialogue
from rtp_ros.domains.tabletop.skills.declared import offer_of
from rtp_ros.domains.tabletop.skills.registry import installed_verbs
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.records import Limits
from rtp_ros.install.system import ensure_rendering
from rtp_ros.loop.records import Step
from rtp_ros.ros.domain import RosDomain, RosEnvironment
from rtp_ros.ros.finding import Finding
from rtp_ros.ros.stack import ROBOT_NODES
from rtp_ros.ros.tabletop.arm_check import check_arm
from rtp_ros.ros.tabletop.context import CONTEXT
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import home_folder

if TYPE_CHECKING:
    from rtp_ros.ros.nodes.base import StackNode
    from rtp_ros.ros.nodes.executor import ExecutorNode
    from rtp_ros.ros.nodes.peers import Peers


class TabletopRos(RosDomain):
    """An arm behind ros2_control's actions, and a perception node."""

    nodes = ROBOT_NODES

    @property
    def base_frame(self) -> str:
        """The arm's base frame."""
        return self.config.arm.base_frame

    def check(self) -> None:
        """Checks the arm's profile against its URDF, unless that comes on a topic."""
        if not self.config.arm.urdf_topic:
            check_arm(self.config)

    def prepare(self, world: Path | None) -> Config:
        """Returns the checked config, fitted to `world` for a simulation."""
        from rtp_ros.sim.handover import simulated_config

        config = self.config
        if world:
            config = simulated_config(config, world)
            ensure_rendering()
        elif not config.has_places:
            remedy = "docs/robot.md shows how. Or set perception.learned, which finds containers"
            raise UsageError(f"workcell.compartments: measure at least one; {remedy}")
        if world or not config.arm.urdf_topic:
            check_arm(config)
        installed_verbs()  # a broken plug-in is refused here, before any node starts
        return config

    def examine(self, namespace: str, wait_s: float) -> Iterator[Finding]:
        """Yields findings on the cell, and on the servers of any declared skills."""
        from rtp_ros.ros.skills.doctor import examine_servers
        from rtp_ros.ros.tabletop.doctor import examine

        yield from examine(self.config, namespace, wait_s)
        if self.config.skills:
            yield from examine_servers(self.config, namespace, wait_s)

    def environment(self, node: ExecutorNode) -> RosEnvironment:
        """Returns the environment that moves the arm."""
        from rtp_ros.ros.tabletop.environment import ArmEnvironment

        return ArmEnvironment(node)

    @functools.cached_property
    def _dialogue(self) -> Dialogue:
        return Dialogue(home_folder() / self.config.deployment)

    def agent(self, peers: Peers) -> Agent:
        """Returns a table-top agent whose parts are the other nodes."""

        def context() -> tuple[list[Condition], Limits]:
            text = peers.observed.context
            return CONTEXT.load(text) if text else ([], Limits())

        return Agent(
            environment=peers,
            reader=peers,
            policy=peers,
            monitor=peers,
            reflector=peers,
            learner=peers,
            rules=lambda: context()[0],
            limits=lambda: context()[1],
            picture=lambda: peers.observed.picture if self.config.chat.vision else b"",
            think_ahead=peers.expect,
            dialogue=self._dialogue,
            offers=tuple(
                offer_of(s.text, s.makes) for s in concrete_skills(self.config.skills).values()
            ),
        )

    def candidate_markers(self, node: StackNode) -> Callable[[Step, Any], Any]:
        """Returns the function that draws candidates as arrows."""
        from rtp_ros.ros.tabletop.arrows import Arrows

        return Arrows(node).draw
