"""The learner's side of a delivery: it takes each parcel once, and notes whose steps they are."""

from __future__ import annotations

from rtp_ros.learning.fleet.messages import Basis, Delivery
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.learning.step_table import OWN
from rtp_ros.loop.codec import Codec
from rtp_ros.loop.records import Update
from rtp_ros.support.errors import UsageError


class Inbox:
    """Passes each parcel to the learner once.

    A robot sends one parcel at a time, so only its last can be resent, and the store keeps that
    one's id as a receipt. Without it, a parcel whose answer was lost could be trained on twice, or
    bring back steps that a rollback had removed meanwhile.
    """

    def __init__(self, learner: ReflectiveLearner, codec: Codec, model: str) -> None:
        """Wraps a learner.

        `model` is the base model's name in the learner's config.
        """
        self._learner, self._store, self._codec = learner, learner.store, codec
        self.basis = Basis(
            domain=self._store.model.domain, model=model, origin=learner.trainer.origin
        )

    def receive(self, delivery: Delivery) -> Update | None:
        """Learns from a parcel. After a `UsageError`, the robot is to send it again."""
        parcel, sender = delivery.parcel, delivery.sender
        if sender and (why := sender.basis.mismatch(self.basis)):
            raise UsageError(why)
        robot = sender.namespace if sender else OWN
        if self._store.receipt(robot) == parcel.id:
            return None
        try:
            steps = self._codec.experiences.load(parcel.steps)
        except ValueError as error:
            remedy = "give it the same release and plug-ins as the robot"
            raise UsageError(f"the learner cannot read this robot's steps; {remedy}") from error
        if sender and self._learner.is_learning:
            self._store.set_source({step.episode_id for step in steps}, robot)
        if parcel.new_episode:
            self._learner.begin_episode()
        try:
            update = self._learner.learn(steps)
        except UsageError:  # such as a full disk
            raise
        except Exception:
            # The learner stores steps before it trains. The receipt is noted anyway, so that a step
            # on which training always fails does not hold up all the later ones.
            self._store.set_receipt(robot, parcel.id)
            raise
        self._store.set_receipt(robot, parcel.id)
        return update

    def episode(self, named: str) -> str:
        """Returns the id of the episode that a correction names.

        A robot's namespace stands for its latest episode, and an empty name for the latest of the
        learner's own stack.
        """
        if named and not named.startswith("/"):
            return named
        sources = self._store.sources()
        for step in reversed(self._store.experiences()):
            if sources.get(step.episode_id, OWN) == (named or OWN):
                return step.episode_id
        if named or sources:
            raise UsageError("no step of this robot is stored; name another's with --episode ID")
        return ""
