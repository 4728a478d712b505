"""The default back end, transformers in this process, which the others build on."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.models.policy import ModelPolicy
from rtp_ros.domains.tabletop.models.pretrained import Pretrained
from rtp_ros.domains.tabletop.models.reflector import ModelReflector
from rtp_ros.domains.tabletop.models.starting import Starting
from rtp_ros.domains.tabletop.state.protocols import Reader
from rtp_ros.llm.lines import Scorer
from rtp_ros.loop.protocols import Policy, Reflector
from rtp_ros.loop.settings import Planning
from rtp_ros.support import plugins


class Backend:
    """Makes the parts that decide. A plug-in overrides `reader`, `policy` and `reflector`."""

    proposes_cheaply = True
    """Whether it may be asked about a situation that is only expected, to warm its caches."""

    def __init__(self, config: Config) -> None:
        self.config = config

    def reader(self) -> Reader:
        return self.pretrained.reader

    def policy(self, planning: Planning) -> Policy:
        """Called for each decision, since the settings may change."""
        return ModelPolicy(self.scorer, planning)

    def reflector(self) -> Reflector:
        return ModelReflector(self.starting.prior, self.scorer)

    def use(self, weights: bytes) -> None:
        """Puts learned adapters in force."""
        self.pretrained.set_weights(weights)

    def vet(self, lines: Sequence[str]) -> str | None:
        """What speaks against serving the weights that `pretrained` has now, if anything."""
        return None

    def close(self) -> None:
        """Gives up whatever it holds elsewhere."""

    @functools.cached_property
    def pretrained(self) -> Pretrained:
        return Pretrained(self.config.model)

    @functools.cached_property
    def starting(self) -> Starting:
        return self.pretrained.starting

    @functools.cached_property
    def scorer(self) -> Scorer:
        return self.pretrained.scorer


def backend_for(config: Config, pretrained: Pretrained | None = None) -> Backend:
    """`pretrained` saves loading the model again."""
    backend: Backend = plugins.load(plugins.BACKENDS, config.model.backend)(config)
    if pretrained:
        backend.pretrained = pretrained
    return backend
