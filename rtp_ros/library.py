"""The loop without ROS, and all that a plug-in needs. What `__all__` names is public.

with Reflection(policy=MyPlanner()) as reflection, simulate("world.yaml") as robot:
    result = reflection.run(robot, "Put everything away.")
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

from rtp_ros.bench.options import SuiteOptions
from rtp_ros.config.schema import Config, load_config
from rtp_ros.domains.tabletop.assembly import Assembly
from rtp_ros.domains.tabletop.backends.local import Backend
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.skills.stroke import Skill
from rtp_ros.domains.tabletop.state.actions import Action, Go, Grip, Pick, Place, Use
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.protocols import Robot
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import Compartment, Pose, Scene, SceneObject, Size
from rtp_ros.domains.text.assembly import TextAssembly
from rtp_ros.domains.text.domain import Text
from rtp_ros.domains.text.gym import GymEpisode
from rtp_ros.install.system import ensure_rendering
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.domain import FIRST_DOMAIN, domain_named
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.protocols import Policy
from rtp_ros.loop.records import Candidate, Feedback, Phase, Report, Result, Task
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.world import DEFAULT_WORLD, load_world
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

__all__ = [
    "Action", "Backend", "Cancel", "Candidate", "Cause", "Compartment", "Condition", "ErrorCode",
    "Feedback", "Go", "Grip", "Outcome", "Phase", "Pick", "Place", "Policy", "Pose", "Reflection",
    "Report", "Result", "Robot", "Scene", "SceneObject", "Situation", "Size", "Skill",
    "SuiteOptions", "TaskError", "UsageError", "Use", "load_config", "simulate",
    "well_formed_actions",
]  # fmt: skip


class Reflection:
    """Scores a planner's proposals, judges what comes of them, and learns from task to task."""

    def __init__(
        self,
        config: Config | None = None,
        *,
        policy: Policy | None = None,
        folder: Path | str | None = None,
        domain: str | None = None,
    ) -> None:
        """Loads the models. What is learned is kept in `folder`; with none, only until `close`.

        `domain` is `tabletop` for `run`, or `text` for `play`. By default it is the config's.
        """
        config = config or load_config()
        config = config.changed(domain=domain) if domain else config
        self._parts: Assembly | TextAssembly
        if (name := domain_named(config.domain).name) == Text.name:
            self._parts = TextAssembly(config, folder, policy)
        elif name == FIRST_DOMAIN:
            self._parts = Assembly(config, folder, policy)
        else:
            raise UsageError(f"Reflection serves the tabletop and text domains, and not {name}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the store and the models' back end."""
        self._parts.close()

    @property
    def lessons(self) -> list[str]:
        """The lessons in force, as sentences."""
        return [str(lesson.claim) for lesson in self._parts.learner.adopt().lessons]

    def run(
        self,
        robot: Robot,
        instruction: str = "",
        *,
        conditions: Sequence[str] = (),
        max_steps: int = 0,
        on_feedback: Callable[[Feedback], None] = lambda feedback: None,
    ) -> Result:
        """Carries out one task on a robot of the table-top domain."""
        if not isinstance(self._parts, Assembly):
            raise UsageError("run is for the tabletop domain; in the text domain, use play")
        agent, planning = self._parts.agent(robot), self._parts.config.planning
        episode = Episode(agent, planning, on_feedback=on_feedback)
        return episode.run(Task(instruction, tuple(conditions), max_steps))

    def play(
        self,
        env: Any,
        *,
        seed: int | None = None,
        max_steps: int = 0,
        on_feedback: Callable[[Feedback], None] = lambda feedback: None,
    ) -> Result:
        """Resets a Gymnasium environment of strings with this seed, and plays one episode."""
        if not isinstance(self._parts, TextAssembly):
            raise UsageError('play is for the text domain: Reflection(domain="text")')
        return self._parts.play(GymEpisode(env, seed), max_steps, on_feedback)


def simulate(world: Path | str = DEFAULT_WORLD, config: Config | None = None) -> SimulatedCell:
    """Returns a `Robot` in MuJoCo, for use in a `with` statement."""
    ensure_rendering()
    config = config or load_config()
    return SimulatedCell(load_world(Path(world), config.planning.seed), config)
