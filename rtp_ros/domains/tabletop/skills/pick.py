"""`pick red box firmly`: takes an object into the empty hand."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from rtp_ros.domains.tabletop.skills.base import Verb, within_reach
from rtp_ros.domains.tabletop.skills.motion import (
    DONE,
    Move,
    NoPath,
    Plans,
    Reach,
    failed,
    millimetres,
)
from rtp_ros.domains.tabletop.skills.verdicts import failure, is_same_spot, success, unknown, where
from rtp_ros.domains.tabletop.state.actions import Grip, Pick
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import (
    COUNT_WORDS,
    MOST,
    Features,
    Fit,
    GoalStatus,
    Option,
    described,
    first_that_applies,
)
from rtp_ros.domains.tabletop.state.relations import lying_on
from rtp_ros.domains.tabletop.state.scene import HAND, Scene, SceneObject
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Attempt, Report, Verdict

_PALM_M = 0.013
"""Contact this close to a grasp is the palm meeting an object that is taller than it looked."""
_UNDER_M = 0.005
"""What rises no higher than this above a thing's underside was hidden under it."""
_STAYING = {
    GoalStatus.AGAINST: "misplaced",
    GoalStatus.SILENT: "unmentioned",
    GoalStatus.FOR: "settled",
}


@dataclass(frozen=True)
class PickFeatures(Features):
    """The features of a pick. The prior reads them in this order."""

    force: int
    staying: GoalStatus
    stowed: bool
    grasp: Fit
    broken: bool
    places: int
    """Other places that the goal allows and that it fits."""
    free_places: int
    blocks: int
    """Objects with nowhere to go that would fit where this one is."""
    failures: int
    early: bool = False
    """The goal wants something else done first."""

    def words(self) -> str:
        """Returns the object's status, grasp and free places, as the state prompt words them."""
        return (
            f"It is {'broken' if self.broken else _STAYING[self.staying]} "
            f"{'inside' if self.stowed else 'outside'}, {self.grasp.word} grasp, "
            f"fits {COUNT_WORDS[self.places]}, {COUNT_WORDS[self.free_places]} free, "
            f"blocks {COUNT_WORDS[self.blocks]}{', too early' * self.early}"
        )

    def reason(self) -> str:
        """Returns the main reason for or against the pick, for display."""
        return first_that_applies(
            (self.broken, "it is broken"),
            (self.grasp == Fit.NONE, "too wide for the hand"),
            (self.blocks, "it is in the way of another object"),
            (self.early, "it is not its turn yet"),
            (self.staying != GoalStatus.AGAINST, "the goal does not ask to move it"),
            (not self.free_places, "it has no free place to go"),
            (self.free_places == 1, "it has one place left to go"),
            (True, "it has several places to go"),
        )

    def looks_possible(self) -> bool:
        """Returns False if the object is broken, out of reach or too wide for the hand."""
        return self.grasp != Fit.NONE and not self.broken


class Picking(Verb[Pick]):
    """Picks any object in reach that nothing lies on or shuts in, with one of three grips."""

    action_type = Pick
    is_opaque = False

    def actions(self, scene: Scene) -> Iterable[Pick]:
        """Returns a pick with each grip of each object that the empty hand can get at."""
        free = (item for item in within_reach(scene) if not _kept_in(item, scene))
        return (Pick(item.name, grip) for item in free for grip in Grip)

    def variants(self, action: Pick) -> list[Pick]:
        """Returns the pick with each grip, so that the grip is never left to sampling."""
        return [Pick(action.subject, grip) for grip in Grip]

    def expected(self, action: Pick, scene: Scene) -> Scene:
        """Returns the scene with the object in the hand."""
        return scene.moved(action.subject, HAND)

    def features(self, action: Pick, item: SceneObject, extractor: FeatureExtractor) -> Features:
        """Measures the grasp, the places left to the object, and what it is in the way of."""
        return PickFeatures(
            force=list(Grip).index(action.grip),
            staying=extractor.staying(item),
            stowed=item.stowed,
            grasp=extractor.grasp(item),
            broken=item.broken,
            places=min(len(extractor.places[item.name]), MOST),
            free_places=min(len(extractor.free_places[item.name]), MOST),
            blocks=min(len(extractor.blocked_by(item)) or extractor.is_in_the_way(item), 2),
            failures=extractor.count_failures(item, action),
            early=extractor.is_early(item.name),
        )

    def prompt(self, action: Pick, option: Option) -> str:
        """Returns words such as `Pick wide tall red box firmly`."""
        return f"Pick {described(option.item)} {action.grip}"

    def plans(self, action: Pick, reach: Reach) -> Plans:
        """Returns grasps, or raises `NoPath` if the object is unseen, covered or shut in."""
        if (item := reach.scene.find(action.subject)) is None:
            raise NoPath(f"no {action.subject} is in view", Cause.NO_PATH)
        if why := _kept_in(item, reach.scene):
            raise NoPath(why)
        return reach.grasps(item)

    def perform(self, action: Pick, move: Move) -> Report:
        """Opens the hand, brings it around the object, and grips."""
        move.prepare_hand()
        move.travel()
        if (short_m := move.approach() or 0.0) > _PALM_M:
            above = f"{millimetres(short_m)} above the grasp"
            return failed(Cause.CONTACT, f"the hand met something {above}")
        if not move.grip(action.grip):
            return failed(Cause.MISSED, f"the fingers closed without finding the {action.subject}")
        return DONE

    def check(self, action: Pick, attempt: Attempt) -> Verdict:
        """Checks that the object is in the hand, and that nothing new stands where it was."""
        name, before = action.subject, attempt.situation.scene.find(action.subject)
        if attempt.after.find(name).place != HAND:
            return failure(attempt, Cause.SLIPPED, f"The {name} fell out of the hand.")
        # What it stood on or in, and what it holds, were at that spot all along.
        were_there = {o.name for o in attempt.situation.scene.objects if is_same_spot(o, before)}
        new = (o for o in attempt.after.objects if o.name not in were_there)
        if any(is_same_spot(o, before) and o.top > before.pose.z + _UNDER_M for o in new):
            return unknown(attempt, f"The hand is full, yet something stands where the {name} was.")
        return success(attempt, f"The {name} is {where(HAND)}")

    def generalise(self, action: Pick, failure: Verdict) -> Verdict:
        """Adds the other grips that would have failed in the same way."""
        critique, implicated = failure.critique, action.implicated_by(failure.cause)
        if failure.cause == Cause.SLIPPED and implicated:
            critique += " A gentler grip would not hold it either."
        return replace(failure, critique=critique, implicated=implicated)


def _kept_in(item: SceneObject, scene: Scene) -> str:
    """Returns what keeps the hand from an object, if anything does."""
    if above := lying_on(item, scene):
        return f"the {above[0].name} lies on the {item.name}"
    return f"the {item.place} is closed" if scene.is_shut(item.place) else ""
