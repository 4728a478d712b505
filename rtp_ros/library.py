"""The loop without ROS, and all that a plug-in needs. What `__all__` names is public.

with Reflection(policy=MyPlanner()) as reflection, simulate("world.yaml") as robot:
    result = reflection.run(robot, "Put everything away.")
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from rtp_ros.assembly import Assembly
from rtp_ros.backends.local import Backend
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.config import Config, load_config
from rtp_ros.core.actions import Action, Go, Grip, Pick, Place, Use, well_formed_actions
from rtp_ros.core.conditions import Condition
from rtp_ros.core.errors import ErrorCode, TaskError, UsageError
from rtp_ros.core.loop import Episode
from rtp_ros.core.outcomes import Cause, Outcome
from rtp_ros.core.protocols import Cancel, Policy, Robot
from rtp_ros.core.records import Candidate, Feedback, Phase, Report, Result, Situation, Task
from rtp_ros.core.scene import Compartment, Pose, Scene, SceneObject, Size
from rtp_ros.core.skills import Skill
from rtp_ros.install.system import ensure_rendering
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.world import DEFAULT_WORLD, load_world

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
    ) -> None:
        """What is learned is kept in `folder`; with none, only until `close`."""
        self._parts = Assembly(config or load_config(), folder, policy)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._parts.close()

    @property
    def lessons(self) -> list[str]:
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
        agent, planning = self._parts.agent(robot), self._parts.config.planning
        episode = Episode(agent, planning, on_feedback=on_feedback)
        return episode.run(Task(instruction, tuple(conditions), max_steps))


def simulate(world: Path | str = DEFAULT_WORLD, config: Config | None = None) -> SimulatedCell:
    """A `Robot` in MuJoCo, for a `with` statement."""
    ensure_rendering()
    config = config or load_config()
    return SimulatedCell(load_world(Path(world), config.planning.seed), config)
