"""The default back end, transformers in this process, which the others build on."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from pathlib import Path

from rtp_ros.config.schema import Config
from rtp_ros.domains.text.action_head import ROLE, ActionHead
from rtp_ros.domains.text.backends.chat_roles import ChatCritic, ChatMonitor
from rtp_ros.domains.text.monitor import ModelJudge, TextMonitor
from rtp_ros.domains.text.policy import TextPolicy
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.domains.text.reflector import TextReflector
from rtp_ros.domains.text.starting import origin_of, starting_adapter
from rtp_ros.domains.text.transcript import Transcript
from rtp_ros.learning import head
from rtp_ros.llm import meaning
from rtp_ros.llm.chat import ChatModel
from rtp_ros.llm.chat_choice import chat_model
from rtp_ros.llm.download import ensure_model
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.local_text_model import LocalTextModel
from rtp_ros.llm.text_model import TextModel
from rtp_ros.loop.protocols import Monitor, Policy, Reflector
from rtp_ros.loop.settings import Planning


class TextBackend:
    """The back end in which one local model, loaded on first use, plays all three roles."""

    def __init__(self, config: Config) -> None:
        self.config, self.transcript = config, Transcript()
        self.action_head = ActionHead(meaning.shared(config.model, config.learning.meaning))

    def policy(self, planning: Planning) -> Policy:
        """Returns the policy. It is called for each decision, since the settings may change."""
        return TextPolicy(self.model, self.action_head, planning, self.transcript)

    def reflector(self) -> Reflector:
        """Returns the internal reflector."""
        written = self.config.text.critiques
        if not self.config.chat.critiques or written == "none":
            return TextReflector(self.model, self.action_head, written, self.transcript)
        learned = TextReflector(self.model, self.action_head, "none", self.transcript)
        return ChatCritic(learned, self.chat, written == "chosen", self.transcript)

    def monitor(self) -> Monitor:
        """Returns the external reflector."""
        window = self.config.planning.hindsight_every
        if self.config.chat.judges:
            return ChatMonitor(self.chat, window, self.transcript)
        return TextMonitor(ModelJudge(self.model, self.transcript), window)

    def use(self, weights: bytes) -> None:
        """Puts the learned head and adapters in force."""
        heads, adapters = head.loaded(weights, [ROLE])
        self._use_adapters(adapters)
        self.action_head.head = heads[ROLE]

    def vet(self, weights: bytes, steps: Sequence[tuple[TextSituation, str]] = ()) -> str | None:
        """Returns a reason not to serve these adapters, or None. This back end never has one."""
        return None

    def close(self) -> None:
        """Releases what the back end holds outside this process. This one holds nothing."""

    @property
    def model(self) -> TextModel:
        """The model that decides."""
        return self.local

    @functools.cached_property
    def local(self) -> LocalTextModel:
        """The model in this process, from whose states the learner trains."""
        return LocalTextModel(self._base, self.starting)

    @functools.cached_property
    def chat(self) -> ChatModel:
        """The frozen model that `chat.name` names."""
        if not self.config.chat.url:
            ensure_model(self.config.chat.name)
        return chat_model(self.config.chat, self.config.model)

    @functools.cached_property
    def starting(self) -> Path | None:
        """The folder of the starting adapter, if the model has one."""
        return starting_adapter(self.config.model, self._fingerprint())

    @functools.cached_property
    def origin(self) -> str:
        """The name of the prompts and the starting adapter."""
        return f"{origin_of(self.starting)}, {meaning.origin(self.config.learning.meaning)}"

    def _use_adapters(self, adapters: bytes) -> None:
        self.model.use(adapters)

    def _fingerprint(self) -> str:
        return self._base.fingerprint

    @functools.cached_property
    def _base(self) -> LanguageModel:
        settings = self.config.model
        ensure_model(settings.name)
        return LanguageModel(settings.name, settings.device, settings.threads, half=True)
