"""The two kinds of question that a chat model is asked, wherever it runs."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rtp_ros.llm.settings import Chat, Model

_LONGEST_CRITIQUE = 300


class Question(NamedTuple):
    text: str
    pictures: tuple[bytes, ...] = ()
    """JPEGs. Empty ones are left out."""


class Opinion(NamedTuple):
    critique: str
    score: float


class ChatModel(Protocol):
    """Each raises a `TaskError` if no answer of use comes."""

    def choose(
        self, question: Question, options: Sequence[str], count: int, temperature: float, seed: int
    ) -> list[str]:
        """From one to `count` distinct options."""

    def assess(self, questions: Sequence[Question]) -> list[Opinion]:
        """For each, a critique, and after it a score from 0 to 100."""


@functools.cache
def chat_model(settings: Chat, model: Model) -> ChatModel:
    """A node that only calls a server never imports torch."""
    if settings.url:
        from rtp_ros.llm.hosted_chat import HostedChat

        return HostedChat(settings)
    from rtp_ros.llm.local_chat import LocalChat

    return LocalChat(settings, model)


def one_line(critique: str) -> str:
    """Fit for a terminal and for a ROS message."""
    printable = "".join(letter if letter.isprintable() else " " for letter in critique)
    return " ".join(printable.split())[:_LONGEST_CRITIQUE]
