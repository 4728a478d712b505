"""What a robot and its learner tell each other, as JSON."""

from __future__ import annotations

from pathlib import PurePosixPath

from pydantic import BaseModel


class Basis(BaseModel, frozen=True):
    """What a robot must have in common with a learner that it shares."""

    domain: str
    model: str
    origin: str
    """Names the prompts and the starting adapters."""

    def mismatch(self, learners: Basis) -> str:
        """Returns why a robot on this basis cannot share that learner, or an empty string."""
        if learners.domain != self.domain:
            return f"the learner's domain is {learners.domain}, and this robot's is {self.domain}"
        # One machine may have in a folder the model that another takes from the hub.
        if PurePosixPath(learners.model).name != PurePosixPath(self.model).name:
            return f"the learner's base model is {learners.model}, and this robot's is {self.model}"
        if learners.origin != self.origin:
            return (
                f"the learner has other starting adapters ({learners.origin}) "
                f"than this robot ({self.origin})"
            )
        return ""


class Parcel(BaseModel, frozen=True):
    """The verdicts of one step: its own, and those that hindsight gave to earlier steps."""

    id: str
    steps: str
    """The experiences, as the domain's codec wrote them."""
    new_episode: bool = False


class Sender(BaseModel, frozen=True):
    """A robot that shares the learner of another stack."""

    namespace: str
    basis: Basis


class Delivery(BaseModel, frozen=True):
    """A parcel on its way. Without a sender, it is from the learner's own stack."""

    parcel: Parcel
    sender: Sender | None = None


class Announcement(BaseModel, frozen=True):
    """What a learner has learned so far, apart from the weights."""

    run: str
    """Differs each time that a learner starts."""
    serial: int
    """Counts the announcements of a run, since they can overtake each other."""
    namespace: str
    host: str
    deployment: str
    basis: Basis
    version: int
    cause: str
    frozen: bool
    sha256: str
    """Identifies the weights, since version numbers can recur. Empty for the starting adapters."""
    knowledge: str
    """As the domain's codec wrote it."""

    def follows(self, other: Announcement | None) -> bool:
        """Returns whether this one is the newer, given that it was heard after the other."""
        return other is None or self.run != other.run or self.serial > other.serial
