"""The kinds of question that a chat model is asked, wherever it runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from rtp_ros.support.text import is_one_line

LONGEST_SUGGESTION = 200
_LONGEST_CRITIQUE = 300


class Question(NamedTuple):
    """What a chat model is asked: text, and any pictures."""

    text: str
    pictures: tuple[bytes, ...] = ()
    """JPEGs. Empty ones are left out."""
    record: Callable[[str, str], None] = lambda prompt, reply: None
    """Is given the exact text of each prompt that this becomes, and of its reply."""


class Opinion(NamedTuple):
    """A chat model's critique of an action, and its score from 0 to 100."""

    critique: str
    score: float


class ChatModel(Protocol):
    """A chat model's interface. Each method raises a `TaskError` if it gets no usable answer."""

    def choose(
        self, question: Question, options: Sequence[str], count: int, temperature: float, seed: int
    ) -> list[str]:
        """Returns from one to `count` distinct options."""

    def suggest(self, question: Question, count: int, temperature: float, seed: int) -> list[str]:
        """Returns from one to `count` distinct one-line answers, in the model's own words."""

    def assess(self, questions: Sequence[Question]) -> list[Opinion]:
        """Returns for each question a critique, and then a score from 0 to 100."""


def suggestions(answers: Sequence[object], count: int) -> list[str]:
    """Returns the distinct answers that are short lines. A long one is dropped, and never cut."""
    lines = (one_line(answer) for answer in answers if isinstance(answer, str))
    return list(dict.fromkeys(x for x in lines if 0 < len(x) <= LONGEST_SUGGESTION))[:count]


def one_line(critique: str) -> str:
    """Returns a critique as one short printable line, for a terminal or a ROS message."""
    printable = "".join(letter if is_one_line(letter) else " " for letter in critique)
    return " ".join(printable.split())[:_LONGEST_CRITIQUE]
