"""The text domain, as the learner, the store and the commands find it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from rtp_ros.config.schema import Config
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.loop.domain import Domain
from rtp_ros.loop.records import Experience

if TYPE_CHECKING:
    from rtp_ros.domains.text.backends import TextBackend
    from rtp_ros.learning.learner import ReflectiveLearner


class Text(Domain):
    """Any environment whose tasks, observations and actions are strings."""

    name = "text"
    experience = Experience[TextSituation, str]

    def backend(self, config: Config) -> TextBackend:
        from rtp_ros.domains.text.backends import backend_for

        return backend_for(config)

    def learner(self, backend: TextBackend, folder: Path) -> ReflectiveLearner:
        from rtp_ros.domains.text.trainer import TextTrainer
        from rtp_ros.learning.learner import open_learner

        model = ModelId(backend.local.name, backend.local.fingerprint, self.name)
        return open_learner(
            Store(folder, model), lambda store: TextTrainer(backend, store), backend.config.learning
        )
