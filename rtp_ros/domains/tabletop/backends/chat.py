"""A frozen chat model proposes, while the local reflector and the lessons go on learning."""

from __future__ import annotations

from rtp_ros.domains.tabletop.backends.local import Backend
from rtp_ros.domains.tabletop.chat.policy import ChatPolicy
from rtp_ros.llm.chat_choice import chat_model
from rtp_ros.loop.protocols import Policy
from rtp_ros.loop.settings import Planning


class ChatBackend(Backend):
    """The back end in which a chat model proposes. Scoring and learning stay local."""

    proposes_cheaply = False

    def policy(self, planning: Planning) -> Policy:
        """Returns a policy that asks the chat model."""
        return ChatPolicy(chat_model(self.config.chat, self.config.model), planning)
