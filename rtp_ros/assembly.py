"""The loop's parts in one process, as the library and the benchmarks use them."""

from __future__ import annotations

import contextlib
import tempfile
from pathlib import Path

from rtp_ros.backends.local import backend_for
from rtp_ros.chat.critic import with_critic
from rtp_ros.chat.monitor import monitor_for
from rtp_ros.config import Config
from rtp_ros.core.loop import Agent
from rtp_ros.core.protocols import Policy, Robot
from rtp_ros.core.records import Limits
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.models.pretrained import Pretrained


class Assembly:
    def __init__(
        self,
        config: Config,
        folder: Path | str | None = None,
        policy: Policy | None = None,
        pretrained: Pretrained | None = None,
    ) -> None:
        """Without a `folder`, nothing outlasts `close`. `pretrained` saves loading it again."""
        self.config = config
        with contextlib.ExitStack() as opened:
            backend = opened.enter_context(contextlib.closing(backend_for(config, pretrained)))
            folder = folder or opened.enter_context(tempfile.TemporaryDirectory())
            model = ModelId(backend.pretrained.model.name, backend.pretrained.model.fingerprint)
            store = opened.enter_context(Store(Path(folder), model))
            self.learner = ReflectiveLearner(backend, store, config.learning, config.planning.seed)
            self._reader, self._policy = backend.reader(), policy or backend.policy(config.planning)
            self._reflector = with_critic(backend.reflector(), config)
            self._monitor = monitor_for(config)
            self.close = opened.pop_all().close

    def agent(self, robot: Robot) -> Agent:
        parts = self._reader, self._policy, self._monitor, self._reflector, self.learner
        picture = getattr(robot, "picture", bytes) if self.config.chat.vision else bytes
        return Agent(robot, *parts, limits=getattr(robot, "limits", Limits), picture=picture)
