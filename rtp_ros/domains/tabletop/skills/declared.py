"""`open the hatch slowly`: a ROS action or service that the config declares as a skill.

The camera cannot see a state such as `hatch open`. It holds from the moment that a skill which
makes it reports success, and only for the goal in which it did.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from rtp_ros.domains.tabletop.skills.base import Verb
from rtp_ros.domains.tabletop.skills.verdicts import success
from rtp_ros.domains.tabletop.state.actions import Action, subject_of
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import (
    CLOSED,
    CUPBOARD,
    OPEN,
    TABLE,
    Offer,
    Scene,
    SceneObject,
)
from rtp_ros.loop.records import Attempt, Verdict
from rtp_ros.support.errors import TaskError

_WANTED, _MAY_HELP = 0.99, 0.2


@dataclass(frozen=True)
class Call(Action):
    """An action of a declared skill. Its words cannot be parsed without the config."""

    verb: ClassVar[str] = "declared"
    words: str

    def __str__(self) -> str:
        return self.words


class Calling(Verb[Call]):
    """The verb that calls any skill that the scene offers. `robot/declared.py` makes the call."""

    action_type = Call

    def actions(self, scene: Scene) -> Iterable[Call]:
        """Returns a call of each skill on offer."""
        return (Call(offer.words) for offer in scene.offers)

    def expected(self, action: Call, scene: Scene) -> Scene:
        """Returns the scene with the state that the skill makes, if it makes one."""
        made = _made_by(action, scene)
        return scene.with_state(str(made)) if made and made.state else scene

    def promise(self, action: Call, item: SceneObject, situation: Situation) -> float:
        """Returns how likely the call is to help, from 0 to 1.

        A skill is called only for a reason: the goal asks for what it makes, or it names something
        on which another step has failed. A compartment is open while it is needed.
        """
        scene, goal = situation.scene, situation.goal
        made, left = _made_by(action, scene), unmet(goal, scene)
        if made is None or made.holds(scene):
            return 0.0
        if made.state in (OPEN, CLOSED) and FeatureExtractor(situation).needs(made.subject):
            if made.state == CLOSED:
                return 0.0
            if scene.is_shut(made.subject):
                return _WANTED
        if made in left:  # in the goal's order, so that a door is closed after it was used
            return _WANTED if made == left[0] else _MAY_HELP
        return _MAY_HELP if _names_a_failure(f"{action} {made}", situation) else 0.0

    def check(self, action: Call, attempt: Attempt) -> Verdict:
        """Returns a success, since the skill's own report is the only evidence."""
        detail = attempt.report.detail.strip().removesuffix(".")
        return success(attempt, "The skill reported success" + f" ({detail})" * bool(detail))

    def may_move(self, action: Call, name: str) -> bool:
        """Returns True, since only the skill knows what it is meant to move."""
        return True


def offer_of(words: str, makes: str) -> Offer:
    """Returns the offer of a declared action. Without `makes`, it makes `<words> done`."""
    return Offer(words, " ".join((makes or f"{words} done").lower().split()))


def condition_of(offer: Offer, scene: Scene) -> Condition:
    """Returns what an offer makes: a place that the camera can check, or else a state."""
    try:
        placed = Condition.parse(offer.makes)
    except TaskError:
        return Condition.of_state(offer.makes)
    known = (CUPBOARD, TABLE, *scene.places, *(room.name for room in scene.rooms))
    return placed if placed.place in known else Condition.of_state(offer.makes)


def _made_by(action: Call, scene: Scene) -> Condition | None:
    offer = next((offer for offer in scene.offers if offer.words == action.words), None)
    return condition_of(offer, scene) if offer else None


def _names_a_failure(words: str, situation: Situation) -> bool:
    """Returns whether the words name the object, the place or the room of a failed action."""
    names = (
        name
        for action in situation.failures
        for name in (subject_of(action), getattr(action, "place", ""), getattr(action, "room", ""))
    )
    return any(name and f" {name} " in f" {words.lower()} " for name in names)
