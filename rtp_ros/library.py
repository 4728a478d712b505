"""The loop without ROS, and all that a plug-in needs. What `__all__` names is public.

with Reflection(policy=MyPlanner()) as reflection, simulate("world.yaml") as robot:
    result = reflection.run(robot, "Put everything away.")
"""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

from rtp_ros.backends.local import Backend, backend_for
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.chat.critic import with_critic
from rtp_ros.chat.monitor import monitor_for
from rtp_ros.config import Config, load_config
from rtp_ros.core.actions import Action, Go, Grip, Pick, Place, Use, well_formed_actions
from rtp_ros.core.conditions import Condition
from rtp_ros.core.errors import ErrorCode, TaskError, UsageError
from rtp_ros.core.loop import Agent, Episode
from rtp_ros.core.outcomes import Cause, Outcome
from rtp_ros.core.protocols import Cancel, Policy, Robot
from rtp_ros.core.records import Candidate, Feedback, Limits, Phase, Report, Result, Situation, Task
from rtp_ros.core.scene import Compartment, Pose, Scene, SceneObject, Size
from rtp_ros.core.skills import Skill
from rtp_ros.install.system import ensure_rendering
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.models.pretrained import Pretrained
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
        _loaded: Pretrained | None = None,
    ) -> None:
        """What is learned is kept in `folder`; with none, only until `close`."""
        config = self._config = config or load_config()
        with contextlib.ExitStack() as opened:
            backend = opened.enter_context(contextlib.closing(backend_for(config, _loaded)))
            folder = folder or opened.enter_context(tempfile.TemporaryDirectory())
            model = backend.pretrained.model
            store = opened.enter_context(
                Store(Path(folder), ModelId(model.name, model.fingerprint))
            )
            self._learner = ReflectiveLearner(backend, store, config.learning, config.planning.seed)
            self._reader, self._policy = backend.reader(), policy or backend.policy(config.planning)
            self._reflector = with_critic(backend.reflector(), config)
            self._monitor = monitor_for(config)
            self.close = opened.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def lessons(self) -> list[str]:
        return [str(lesson.claim) for lesson in self._learner.adopt().lessons]

    def run(
        self,
        robot: Robot,
        instruction: str = "",
        *,
        conditions: Sequence[str] = (),
        max_steps: int = 0,
        on_feedback: Callable[[Feedback], None] = lambda feedback: None,
    ) -> Result:
        episode = Episode(self._agent(robot), self._config.planning, on_feedback=on_feedback)
        return episode.run(Task(instruction, tuple(conditions), max_steps))

    def _agent(self, robot: Robot) -> Agent:
        parts = self._reader, self._policy, self._monitor, self._reflector, self._learner
        picture = getattr(robot, "picture", bytes) if self._config.chat.vision else bytes
        return Agent(robot, *parts, limits=getattr(robot, "limits", Limits), picture=picture)


def simulate(world: Path | str = DEFAULT_WORLD, config: Config | None = None) -> SimulatedCell:
    """A `Robot` in MuJoCo, for a `with` statement."""
    ensure_rendering()
    config = config or load_config()
    return SimulatedCell(load_world(Path(world), config.planning.seed), config)
