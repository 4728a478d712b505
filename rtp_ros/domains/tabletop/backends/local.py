"""The default back end, transformers in this process, which the others build on."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.models.learned import ROLES, Learned
from rtp_ros.domains.tabletop.models.policy import ModelPolicy
from rtp_ros.domains.tabletop.models.reflector import ModelReflector
from rtp_ros.domains.tabletop.models.starting import Starting
from rtp_ros.domains.tabletop.state.protocols import Reader
from rtp_ros.learning import head
from rtp_ros.llm import meaning
from rtp_ros.llm.fingerprint import stored_fingerprint
from rtp_ros.llm.lines import Scorer
from rtp_ros.loop.protocols import Policy, Reflector
from rtp_ros.loop.settings import Planning
from rtp_ros.support import plugins

# Only the planner runs models, so the other nodes save memory by not importing transformers.
if TYPE_CHECKING:
    from rtp_ros.domains.tabletop.models.pretrained import Pretrained


class Backend:
    """Makes the parts that decide. A plug-in overrides `reader`, `policy` and `reflector`."""

    proposes_cheaply = True
    """Whether it may be asked about a situation that is only expected, to warm its caches."""

    def __init__(self, config: Config) -> None:
        self.config = config

    def reader(self) -> Reader:
        """Returns the instruction reader."""
        from rtp_ros.domains.tabletop.backends.reader import reader_for

        return reader_for(self.config)

    def policy(self, planning: Planning) -> Policy:
        """Returns the policy. It is called for each decision, since the settings may change."""
        return ModelPolicy(self.scorer, planning, self.learned)

    def reflector(self) -> Reflector:
        """Returns the internal reflector."""
        return ModelReflector(self.starting.prior, self.scorer, self.learned)

    def use(self, weights: bytes) -> None:
        """Puts learned heads in force."""
        self.learned.heads = head.loaded(weights, ROLES)[0]

    def close(self) -> None:
        """Releases anything that it holds outside this process, such as adapters on a server."""

    @property
    def origin(self) -> str:
        """An id of the starting adapters and meaning encoder that the learned heads depend on."""
        return f"{self.starting.origin}, {meaning.origin(self.config.learning.meaning)}"

    @functools.cached_property
    def learned(self) -> Learned:
        """The heads that are learned at test time."""
        encoder = meaning.shared(self.config.model, self.config.learning.meaning)
        return Learned(encoder, self.starting.heads)

    @functools.cached_property
    def pretrained(self) -> Pretrained:
        """The model, which is loaded when it is first asked for."""
        from rtp_ros.domains.tabletop.models.pretrained import Pretrained

        return Pretrained(self.config.model)

    @functools.cached_property
    def fingerprint(self) -> str:
        """The model's fingerprint, for which most models need not be loaded."""
        return stored_fingerprint(self.config.model.name) or self.pretrained.model.fingerprint

    @functools.cached_property
    def starting(self) -> Starting:
        """The model's starting adapters."""
        return Starting(self.config.model, self.fingerprint)

    @functools.cached_property
    def scorer(self) -> Scorer:
        """What runs the model for the policy and the reflector."""
        return self.pretrained.scorer


def backend_for(config: Config, pretrained: Pretrained | None = None) -> Backend:
    """Returns the back end that the config names. `pretrained` saves loading the model again."""
    backend: Backend = plugins.load(plugins.BACKENDS, config.model.backend)(config)
    if pretrained:
        backend.pretrained, backend.fingerprint = pretrained, pretrained.model.fingerprint
    return backend
