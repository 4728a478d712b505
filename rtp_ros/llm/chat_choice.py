"""Chooses between the hosted and the local chat model."""

from __future__ import annotations

import functools

from rtp_ros.llm.chat import ChatModel
from rtp_ros.llm.settings import Chat, Model


@functools.cache
def chat_model(settings: Chat, model: Model) -> ChatModel:
    """Returns the configured model. A node that only calls a server never imports torch."""
    if settings.url:
        from rtp_ros.llm.hosted_chat import HostedChat

        return HostedChat(settings)
    from rtp_ros.llm.local_chat import LocalChat

    return LocalChat(settings, model)
