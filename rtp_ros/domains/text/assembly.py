"""The text domain's parts in one process, as the library and the benchmarks use them."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Callable
from pathlib import Path

from rtp_ros.config.schema import Config
from rtp_ros.domains.text.domain import Text
from rtp_ros.domains.text.goal import TextAgent
from rtp_ros.domains.text.gym import GymEpisode
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.protocols import Policy, Reflector
from rtp_ros.loop.records import Feedback, Result, Task


class TextAssembly:
    """The models, the learner and its store, which serve one episode after another."""

    def __init__(
        self, config: Config, folder: Path | str | None = None, policy: Policy | None = None
    ) -> None:
        """Loads the models and opens the store. Without a `folder`, nothing outlasts `close`."""
        self.config, self._played, domain = config, 0, Text()
        with contextlib.ExitStack() as opened:
            self.backend = opened.enter_context(contextlib.closing(domain.backend(config)))
            folder = folder or opened.enter_context(tempfile.TemporaryDirectory())
            self.learner = opened.enter_context(domain.learner(self.backend, Path(folder)))
            self._policy = policy or self.backend.policy(config.planning)
            self.reflector: Reflector | None = self.backend.reflector()
            self.monitor = self.backend.monitor()
            self.close = opened.pop_all().close

    def play(
        self, game: GymEpisode, max_steps: int, on_feedback: Callable[[Feedback], None]
    ) -> Result:
        """Plays one episode. A step of a game costs little, so one that failed may be repeated."""
        parts = self._policy, self.monitor, self.reflector, self.learner
        agent = TextAgent(
            game, *parts, self.config.text, self.backend.transcript.take, retries=True
        )
        # Each episode samples differently, or an unlucky draw would come again and again.
        seed, self._played = hash((self.config.planning.seed, self._played)), self._played + 1
        planning = self.config.planning.model_copy(update={"seed": seed % 2**31})
        return Episode(agent, planning, on_feedback=on_feedback).run(Task(game.task, (), max_steps))
