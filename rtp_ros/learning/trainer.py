"""What a domain gives the learner: its adapters, and how they are trained."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from rtp_ros.learning.gate import Audit
from rtp_ros.loop.records import Experience, Lesson
from rtp_ros.loop.settings import Learning


class Training(NamedTuple):
    """How the adapters behaved before and after one update, and on how many examples."""

    before: Audit
    after: Audit
    examples: int


def in_scope(
    memory: Sequence[Experience], news: Sequence[Experience], settings: Learning
) -> Sequence[Experience]:
    """Returns the stored steps that an update on this news may learn from."""
    if news and settings.scope == "episode":
        return [step for step in memory if step.episode_id == news[-1].episode_id]
    return memory


class Trainer(ABC):
    """Trains the policy's and the internal reflector's adapters in place.

    The learner decides whether the result is kept. The defaults are for a domain without lessons.
    """

    origin: str
    """Names the prompts and starting adapters. Weights mean nothing under another origin."""

    @abstractmethod
    def weights(self) -> bytes:
        """Returns all that training can change, as one safetensors file."""

    @abstractmethod
    def set_weights(self, weights: bytes) -> None:
        """Replaces them, or raises a `UsageError`. A file with no tensors is the starting state."""

    @abstractmethod
    def publish(self) -> None:
        """Has the models that decide use the present weights."""

    @abstractmethod
    def surprises(self, experiences: Sequence[Experience]) -> list[Experience]:
        """Returns the steps that the adapters misjudge."""

    @abstractmethod
    def train(self, news: Sequence[Experience], memory: Sequence[Experience]) -> Training:
        """Makes one update on the news, without forgetting the stored steps."""

    def due(self, news: Sequence[Experience]) -> tuple[Sequence[Experience], str]:
        """Returns the steps that call for an update, and its cause if that is not the last one."""
        return self.surprises(news), ""

    def vet(self) -> str | None:
        """Returns what speaks against serving the present weights, besides the gate's checks."""
        return None

    def lessons(self) -> tuple[Lesson, ...]:
        """Returns the lessons in force."""
        return ()

    def questions(self) -> tuple[str, ...]:
        """Returns the open questions to the operator."""
        return ()

    def stored(self, experience: Experience) -> Experience:
        """Returns as much of a step as is to be stored."""
        return experience

    def grounds(self) -> Sequence[Experience]:
        """Returns the stored steps that must outlast routine ones."""
        return ()

    def revise(self) -> None:
        """Brings the lessons up to date with the store."""
        return

    def take_edits(self) -> Sequence[Experience]:
        """Follows an operator's edits of the lessons, and returns the steps that they concern."""
        return ()

    def note_correction(self, experience: Experience) -> None:
        """A hook that gets an operator's correction before it is stored."""
        return
