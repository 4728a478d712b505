"""What a domain registers in the entry-point group `rtp_ros.ros_domains`, to run in the nodes.

Commands import this before ROS is set up, so whatever needs rclpy is imported on use.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from rtp_ros.config.schema import Config
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.protocols import Agent
from rtp_ros.loop.records import Report, Step
from rtp_ros.ros.finding import Finding
from rtp_ros.ros.stack import LOOP_NODES
from rtp_ros.support import plugins
from rtp_ros.support.errors import UsageError

if TYPE_CHECKING:
    from rtp_ros.ros.nodes.base import StackNode
    from rtp_ros.ros.nodes.executor import ExecutorNode
    from rtp_ros.ros.nodes.peers import Peers


class Observed(NamedTuple):
    """An observation, and what travels with it from the executor to the task manager."""

    observation: Any
    context: str = ""
    """JSON for the domain's agent."""
    picture: bytes = b""
    """A JPEG."""


class RosEnvironment(ABC):
    """The world, as the executor node reaches it. It is made when that node is configured.

    `dry_run_id` is empty, or names the dry run in which nothing may move.
    """

    @property
    def is_simulated(self) -> bool:
        """Whether its drivers are known to be a simulation's."""
        return False

    def waiting_for(self) -> list[str]:
        """Returns what must appear before the executor can work."""
        return []

    def offer(self) -> None:
        """A hook that is called when the executor first activates."""
        return

    def health(self) -> str:
        """Returns what is amiss, if anything."""
        return ""

    def attend(self, instruction: str) -> None:
        """A hook that gets the words of the goal under way, before each look and each action."""
        return

    @abstractmethod
    def observe(self, dry_run_id: str, cancel: Cancel) -> Observed:
        """Returns how things stand now."""

    @abstractmethod
    def execute(self, action: Any, observation: Any, dry_run_id: str, cancel: Cancel) -> Report:
        """Carries out an action, once the node's `confirm` has allowed it."""


class RosDomain(ABC):
    """The part of a domain that knows ROS. It has the name of the domain."""

    nodes: ClassVar[tuple[str, ...]] = LOOP_NODES
    """Those that a robot runs, in the order of starting."""

    def __init__(self, config: Config) -> None:
        self.config = config

    @property
    def base_frame(self) -> str:
        """The frame in which the reflection is shown."""
        return "map"

    @abstractmethod
    def check(self) -> None:
        """Raises a `UsageError` for whatever is wrong with the config, beyond its schema."""

    def prepare(self, world: Path | None) -> Config:
        """Returns the config that the nodes run on: for a simulation of `world`, or for a robot."""
        if world:
            remedy = "start it with: rtp up robot --config FILE"
            raise UsageError(f"domain: {self.config.domain} has no simulation; {remedy}")
        self.check()
        return self.config

    @abstractmethod
    def examine(self, namespace: str, wait_s: float) -> Iterator[Finding]:
        """Yields the doctor's findings. It must move nothing."""

    @abstractmethod
    def environment(self, node: ExecutorNode) -> RosEnvironment:
        """Returns what the executor serves."""

    @abstractmethod
    def agent(self, peers: Peers) -> Agent:
        """Returns the loop's agent for one goal. `peers` plays each of its parts."""

    def candidate_markers(self, node: StackNode) -> Callable[[Step, Any], Any] | None:
        """Returns what draws a step's candidates on an observation, as a `MarkerArray`."""
        return None


def ros_domain(config: Config) -> RosDomain:
    """Returns the ROS side of the config's domain."""
    if config.domain not in (known := plugins.names(plugins.ROS_DOMAINS)):
        remedy = f"those that do: {', '.join(known)}"
        raise UsageError(f"domain: {config.domain} does not run in the nodes; {remedy}")
    domain = plugins.load(plugins.ROS_DOMAINS, config.domain)(config)
    if not isinstance(domain, RosDomain):
        raise UsageError(f"{config.domain!r} of the {plugins.ROS_DOMAINS} is no RosDomain")
    return domain
