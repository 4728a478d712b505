"""All that the table-top domain asks of one verb, with defaults that are safe for a new one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from rtp_ros.domains.tabletop.skills.motion import Move, NoPath, Plans, Reach
from rtp_ros.domains.tabletop.skills.verdicts import unknown
from rtp_ros.domains.tabletop.state.actions import Action, subject_of
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Estimate, Features, Option, described
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import ELSEWHERE, Scene, SceneObject, Size
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Attempt, Report, Verdict

A = TypeVar("A", bound=Action)


class Verb(Generic[A]):
    """One verb, registered in the entry-point group `rtp_ros.skills`.

    This class itself stands for a verb that is not installed: it offers nothing, moves nothing and
    claims no success.
    """

    action_type: ClassVar[type[Action]] = Action
    """The record of its actions, which writes and parses their words."""
    is_opaque: ClassVar[bool] = True
    """Whether it may need or change something that no feature shows. After such a step works, what
    had failed is tried again; after any change, so is such a step that failed."""

    # What can be done

    def actions(self, scene: Scene) -> Iterable[A]:
        """Returns every action whose preconditions hold, good or bad, in an order set by names."""
        return ()

    def actions_for(self, goal: Sequence[Condition], scene: Scene) -> Iterable[A]:
        """Returns `actions`. A verb with one for each pair of things lists the goal's instead."""
        return self.actions(scene)

    def variants(self, action: A) -> Sequence[A]:
        """Returns the ways of doing an action that are all scored whenever one is proposed."""
        return ()

    def expected(self, action: A, scene: Scene) -> Scene:
        """Returns the scene after the action works, as far as that is known without a look."""
        return scene

    def destination(self, action: A) -> str:
        """Returns the place in which it sets the held object down, or the object on which."""
        return ""

    # What the models are told

    def item(self, action: A, extractor: FeatureExtractor) -> SceneObject:
        """Returns the object that the action is about."""
        if not (name := subject_of(action)):
            return unseen("")
        if (item := extractor.scene.find(name)) is None:
            raise ValueError(f"cannot describe '{action}': no {name} is in the scene")
        return item

    def promise(self, action: A, item: SceneObject, situation: Situation) -> float:
        """Returns from 0 to 1 how likely it is to help. The reflector starts from this."""
        return 0.0

    def features(self, action: A, item: SceneObject, extractor: FeatureExtractor) -> Features:
        """Returns its features. Any but an `Estimate` need a head in the prior, and pretraining."""
        promise = self.promise(action, item, extractor.situation)
        return Estimate(min(0.99, max(0.01, promise)), extractor.count_failures(item, action))

    def prompt(self, action: A, option: Option) -> str:
        """Returns the action prompt. It gives the object by its traits, so that learning can tie
        a failure to any of them."""
        words, name = str(action), subject_of(action)
        words = words.replace(f" {name}", f" {described(option.item)}", 1) if name else words
        return words[:1].upper() + words[1:]

    # Motion

    def plans(self, action: A, reach: Reach) -> Plans:
        """Returns the ways to move, or raises `NoPath`. The first with a free way back is taken."""
        raise NoPath(f"this robot has no motion for '{action}'", Cause.FORBIDDEN)

    def perform(self, action: A, move: Move) -> Report:
        """Carries out a plan, and reports what the hand felt."""
        raise NotImplementedError(f"{type(self).__name__} has plans, so it needs `perform`")

    # Judging

    def check(self, action: A, attempt: Attempt) -> Verdict:
        """Holds a reported success against the scene after it, in which its subject is seen."""
        return unknown(attempt, f"Nothing checks whether '{action}' worked.")

    def generalise(self, action: A, failure: Verdict) -> Verdict:
        """Returns a failure with the untried actions that it speaks against too."""
        return failure

    def carried(self, action: A, scene: Scene) -> list[SceneObject]:
        """Returns the objects that go along with what it moves."""
        return scene.load_of(subject_of(action))

    def may_move(self, action: A, name: str) -> bool:
        """Returns whether the named object, and what it holds, may move without blame."""
        return name == subject_of(action)

    def hindsight(self, since: Sequence[Attempt], verdict: Verdict) -> Verdict | None:
        """Returns blame for a step that worked, given it and all later steps, or None."""
        return None

    def has_come_true(self, action: A, truth: Scene) -> bool:
        """Returns whether a simulation's true scene shows the expected effect. It only scores."""
        name = subject_of(action)
        item, wanted = truth.find(name), self.expected(action, truth).find(name)
        return not name or bool(item and wanted and item.place == wanted.place and not item.broken)


def within_reach(scene: Scene) -> list[SceneObject]:
    """Returns the objects that an empty hand could go to, by name; none if the hand is full."""
    here = (item for item in scene.objects if item.room == scene.here)
    return [] if scene.held else sorted(here, key=lambda item: item.name)


def unseen(name: str) -> SceneObject:
    """Returns an object of which nothing but a name is known."""
    return SceneObject(name, "", "", Size(0, 0, 0), place=ELSEWHERE)
