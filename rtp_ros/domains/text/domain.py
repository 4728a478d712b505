"""The text domain, as the learner, the store and the commands find it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from rtp_ros.config.schema import Config
from rtp_ros.domains.text.records import Observation, TextSituation
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.loop.codec import Codec
from rtp_ros.loop.domain import Domain
from rtp_ros.loop.records import Exchange, Experience
from rtp_ros.loop.roles import Roles

if TYPE_CHECKING:
    from rtp_ros.domains.text.backends import TextBackend
    from rtp_ros.learning.learner import ReflectiveLearner


class TextRoles(Roles):
    """The policy and both reflectors, all served by one back end that keeps their transcript."""

    @property
    def origin(self) -> str:
        """The back end's name for its prompts and starting adapter."""
        return str(self.backend.origin)

    def take_transcript(self) -> tuple[Exchange, ...]:
        """Returns the prompts and replies of all roles since the last call."""
        return tuple(self.backend.transcript.take())


class Text(Domain):
    """The domain of any environment whose tasks, observations and actions are strings."""

    name = "text"
    experience = Experience[TextSituation, str]
    codec = Codec(Observation, TextSituation, str)
    judges_with_model = True

    def backend(self, config: Config) -> TextBackend:
        """Returns the back end that `model.backend` names."""
        from rtp_ros.domains.text.backends import backend_for

        return backend_for(config)

    def roles(self, config: Config) -> Roles:
        """Returns the text domain's roles, whose back end is made on first use."""
        return TextRoles(config, self.backend)

    def learner(self, backend: TextBackend, folder: Path) -> ReflectiveLearner:
        """Opens the store in `folder`, and returns a learner for the head and the adapters."""
        from rtp_ros.domains.text.trainer import TextTrainer
        from rtp_ros.learning.learner import open_learner

        model = ModelId(backend.local.name, backend.local.fingerprint, self.name)
        return open_learner(
            Store(folder, model), lambda store: TextTrainer(backend, store), backend.config.learning
        )
