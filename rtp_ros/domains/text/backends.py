"""Makes the three roles, for the back end that the config names."""

from __future__ import annotations

import functools
from pathlib import Path

from rtp_ros.config.schema import Config
from rtp_ros.domains.text.monitor import ModelJudge, TextMonitor
from rtp_ros.domains.text.policy import TextPolicy
from rtp_ros.domains.text.reflector import TextReflector
from rtp_ros.domains.text.starting import origin_of, starting_adapter
from rtp_ros.domains.text.transcript import Transcript
from rtp_ros.llm.download import ensure_model
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.local_text_model import LocalTextModel
from rtp_ros.llm.text_model import TextModel
from rtp_ros.loop.protocols import Monitor, Policy, Reflector
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import UsageError


class TextBackend:
    """One model in this process plays all three roles."""

    def __init__(self, config: Config) -> None:
        self.config, self.transcript = config, Transcript()

    def policy(self, planning: Planning) -> Policy:
        """Returns the policy. It is called for each decision, since the settings may change."""
        return TextPolicy(self.model, planning, self.transcript)

    def reflector(self) -> Reflector:
        """Returns the internal reflector."""
        return TextReflector(self.model, self.config.text.critiques, self.transcript)

    def monitor(self) -> Monitor:
        """Returns the external reflector."""
        judge = ModelJudge(self.model, self.transcript)
        return TextMonitor(judge, self.config.planning.hindsight_every)

    def use(self, weights: bytes) -> None:
        """Puts learned adapters in force."""
        self.model.use(weights)

    def vet(self, weights: bytes) -> str | None:
        """Returns what speaks against serving these adapters, if anything."""
        return None

    def close(self) -> None:
        """Gives up whatever it holds elsewhere."""

    @property
    def model(self) -> TextModel:
        """The model that decides."""
        return self.local

    @property
    def local(self) -> LocalTextModel:
        """The model in this process, from whose states the learner trains."""
        return self._loaded[0]

    @functools.cached_property
    def origin(self) -> str:
        """The name of the prompts and the starting adapter."""
        return origin_of(self._loaded[1])

    @functools.cached_property
    def _loaded(self) -> tuple[LocalTextModel, Path | None]:
        settings = self.config.model
        ensure_model(settings.name)
        model = LanguageModel(settings.name, settings.device, settings.threads, half=True)
        adapter = starting_adapter(settings, model.fingerprint)
        return LocalTextModel(model, adapter), adapter


_BACKENDS = {"local": TextBackend}


def backend_for(config: Config) -> TextBackend:
    """Returns the back end that `model.backend` names."""
    if (name := config.model.backend) not in _BACKENDS:
        known = ", ".join(_BACKENDS)
        raise UsageError(f"model.backend: {name!r} serves only the table-top; use one of {known}")
    return _BACKENDS[name](config)
