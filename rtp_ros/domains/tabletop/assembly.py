"""The loop's parts in one process, as the library and the benchmarks use them."""

from __future__ import annotations

import contextlib
import tempfile
from pathlib import Path

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.backends.local import backend_for
from rtp_ros.domains.tabletop.chat.critic import with_critic
from rtp_ros.domains.tabletop.chat.monitor import monitor_for
from rtp_ros.domains.tabletop.dialogue import Dialogue
from rtp_ros.domains.tabletop.domain import Tabletop
from rtp_ros.domains.tabletop.models.pretrained import Pretrained
from rtp_ros.domains.tabletop.state.protocols import Robot
from rtp_ros.domains.tabletop.state.records import Limits
from rtp_ros.loop.protocols import Policy


class Assembly:
    """The models, the monitor and the learner, which serve one episode after another."""

    def __init__(
        self,
        config: Config,
        folder: Path | str | None = None,
        policy: Policy | None = None,
        pretrained: Pretrained | None = None,
    ) -> None:
        """Loads the models, and opens the learner's store in `folder`.

        Without a `folder`, nothing outlasts `close`. `pretrained` saves loading it again.
        """
        self.config = config
        with contextlib.ExitStack() as opened:
            backend = opened.enter_context(contextlib.closing(backend_for(config, pretrained)))
            folder = folder or opened.enter_context(tempfile.TemporaryDirectory())
            self.learner = opened.enter_context(Tabletop().learner(backend, Path(folder)))
            self._reader, self._policy = backend.reader(), policy or backend.policy(config.planning)
            self._reflector = with_critic(backend.reflector(), config)
            self._monitor, self._dialogue = monitor_for(config), Dialogue(Path(folder))
            self.close = opened.pop_all().close

    def agent(self, robot: Robot) -> Agent:
        """Returns an agent that drives this robot with the assembly's parts."""
        parts = self._reader, self._policy, self._monitor, self._reflector, self.learner
        picture = getattr(robot, "picture", bytes) if self.config.chat.vision else bytes
        limits = getattr(robot, "limits", Limits)
        return Agent(robot, *parts, limits=limits, picture=picture, dialogue=self._dialogue)
