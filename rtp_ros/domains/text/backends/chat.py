"""A frozen chat model proposes, while the small local reflector goes on learning."""

from __future__ import annotations

from rtp_ros.domains.text.backends.chat_roles import ChatPolicy
from rtp_ros.domains.text.backends.local import TextBackend
from rtp_ros.llm.checkpoint import Checkpoint
from rtp_ros.llm.text_model import TextModel
from rtp_ros.loop.protocols import Policy
from rtp_ros.loop.settings import Planning


class ChatBackend(TextBackend):
    """Proposes with the chat model, and loads the local one only when another role needs it."""

    _waiting: bytes | None = None
    """Adapters that came before any role needed the local model."""

    def policy(self, planning: Planning) -> Policy:
        """Returns a policy that asks the chat model."""
        return ChatPolicy(self.chat, planning, self.transcript)

    def _use_adapters(self, adapters: bytes) -> None:
        if "local" in vars(self):
            self.local.use(adapters)
            self._waiting = None
        else:
            self._waiting = adapters

    @property
    def model(self) -> TextModel:
        """The local model, loaded on first use, with any adapters that were waiting for it."""
        local = self.local
        if self._waiting is not None:
            self._use_adapters(self._waiting)
        return local

    def _fingerprint(self) -> str:
        return Checkpoint(self.config.model.name).fingerprint()
