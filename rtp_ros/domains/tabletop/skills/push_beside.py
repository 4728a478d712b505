"""`push plate left of bowl`: slides an object along the table with the closed fingertips.

Each step is one straight leg, so that a look can correct the next.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rtp_ros.domains.tabletop.skills.base import Verb, within_reach
from rtp_ros.domains.tabletop.skills.motion import Move, NoPath, Plans, Reach, millimetres
from rtp_ros.domains.tabletop.skills.relating import holds, is_at_hand, not_lasting, position
from rtp_ros.domains.tabletop.skills.stroke import make_stroke
from rtp_ros.domains.tabletop.skills.verdicts import failure, success, unknown
from rtp_ros.domains.tabletop.state.actions import PUSHED, Pick, Relate
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Estimate, Features
from rtp_ros.domains.tabletop.state.goals import settled
from rtp_ros.domains.tabletop.state.pushes import Leg, Route, length_of, routes
from rtp_ros.domains.tabletop.state.relations import BESIDE, Body, body_of, lying_on, support_of
from rtp_ros.domains.tabletop.state.scene import Pose, Scene, SceneObject, is_table
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Attempt, Report, Verdict

_LONGEST_M, _HEIGHT_M, _RUN_UP_M = 0.14, 0.013, 0.012
_FRONTS_M = (0.01, 0.035)
"""From the tool to what touches the object: the fingertips or, for a tall one, the palm."""
_MOVED_M = 0.01
_NEEDED, _WORTH_A_TRY, _NEEDLESS = 0.97, 0.5, 0.01


@dataclass(frozen=True)
class PushBeside(Relate):
    """The action `push plate next to bowl`."""

    verb: ClassVar[str] = "push-beside"
    relations: ClassVar[tuple[str, ...]] = BESIDE
    handling: ClassVar[str] = PUSHED


class PushingBeside(Verb[PushBeside]):
    """Pushes what stands alone on the table towards the side on which the goal wants it."""

    action_type = PushBeside

    def actions_for(self, goal: Sequence[Condition], scene: Scene) -> list[PushBeside]:
        """Returns a push for each relation in the goal whose subject stands alone in reach."""
        ways = {
            (one.subject, one.reference, one.relation)
            for one in settled(goal, scene)
            if one.relation in BESIDE and not one.negated
        }
        free = {item.name for item in within_reach(scene) if ways and _stands_alone(item, scene)}
        actions = (PushBeside(*way) for way in sorted(ways) if way[0] in free)
        return [action for action in actions if is_at_hand(action, scene)]

    def expected(self, action: PushBeside, scene: Scene) -> Scene:
        """Returns the scene with the object at the end of its best route's first leg."""
        if not ((item := scene.find(action.subject)) and (ways := _routes(action, scene))):
            return scene
        heading, length_m = _first_leg(ways[0])
        x, y = item.pose._replace(yaw=heading).to_base(length_m, 0.0)
        return scene.posed(item.name, item.place, item.pose._replace(x=x, y=y))

    def features(
        self, action: PushBeside, item: SceneObject, extractor: FeatureExtractor
    ) -> Features:
        """Returns an estimate that is high only where lifting cannot do the job."""
        return Estimate(_promise(action, item, extractor), extractor.count_failures(item, action))

    def plans(self, action: PushBeside, reach: Reach) -> Plans:
        """Yields strokes along each route's first leg, and raises `NoPath` after the last."""
        scene = reach.scene
        if reach.held or (item := scene.find(action.subject)) is None:
            raise NoPath(f"the hand is full, or no {action.subject} is in view", Cause.NO_PATH)
        if not _stands_alone(item, scene):
            raise NoPath(f"the {item.name} does not stand alone on the table")
        problem = NoPath(f"no way is free to push the {item.name} {position(action)}")
        for route in _routes(action, scene):
            for front_m in _FRONTS_M:
                try:
                    yield from reach.strokes(item, _stroke(item, _first_leg(route), front_m))
                except NoPath as refusal:
                    problem = refusal
        raise problem

    def perform(self, action: PushBeside, move: Move) -> Report:
        """Makes the stroke with closed fingers."""
        return make_stroke(move)

    def check(self, action: PushBeside, attempt: Attempt) -> Verdict:
        """Checks that the object is upright, and has arrived or come nearer to its spot."""
        name, scenes = action.subject, (attempt.situation.scene, attempt.after)
        before, after = (scene.find(name) for scene in scenes)
        if abs(after.size.z - before.size.z) > _MOVED_M:
            return failure(attempt, Cause.DROPPED, f"The {name} fell over.")
        if body_of(attempt.after, action.reference, name) is None:
            return unknown(attempt, f"The {action.reference} is nowhere to be seen.")
        if holds(action, attempt.after):
            return success(attempt, f"The {name} is {position(action)}")
        if math.dist(before.pose[:2], after.pose[:2]) < _MOVED_M:
            return failure(attempt, Cause.MISSED, f"The {name} did not move.")
        then, now = (min(map(length_of, _routes(action, x)), default=math.inf) for x in scenes)
        if now >= then:
            return failure(attempt, Cause.MISPLACED, f"The {name} went astray.")
        return success(attempt, f"The {name} has {millimetres(now)} left to go")

    def hindsight(self, since: Sequence[Attempt], verdict: Verdict) -> Verdict | None:
        """Blames a push whose result had to be undone, or did not last."""
        return not_lasting(since, verdict)

    def has_come_true(self, action: PushBeside, truth: Scene) -> bool:
        """Returns whether the relation truly holds."""
        return holds(action, truth)


def _promise(action: PushBeside, item: SceneObject, extractor: FeatureExtractor) -> float:
    """Returns how likely the push is to help, from 0 to 1.

    Lifting is surer, so a push is for what cannot be lifted there, or is not to be.
    """
    scene, name = extractor.scene, item.name
    if item.broken or holds(action, scene) or extractor.is_early(name):
        return _NEEDLESS
    if name in extractor.situation.limits.out_of_reach or not _routes(action, scene):
        return _NEEDLESS
    if not (extractor.can_be_picked(item) and extractor.free_places[name]):
        return _NEEDED
    failed_picks = (x for x in extractor.situation.failures if isinstance(x, Pick))
    return _WORTH_A_TRY if any(pick.subject == name for pick in failed_picks) else _NEEDLESS


def _stands_alone(item: SceneObject, scene: Scene) -> bool:
    return is_table(item.place) and not (support_of(item, scene) or lying_on(item, scene))


def _routes(action: PushBeside, scene: Scene) -> tuple[Route, ...]:
    item = scene.find(action.subject)
    return routes(item, action.relation, action.reference, scene) if item else ()


def _first_leg(route: Route) -> Leg:
    """Returns the next push. A long leg is split into equal parts, since the object drifts."""
    heading, length_m = route[0]
    return Leg(heading, length_m / math.ceil(length_m / _LONGEST_M - 1e-6))


def _stroke(item: SceneObject, leg: Leg, front_m: float) -> list[Pose]:
    along = Pose(item.pose.x, item.pose.y, item.pose.z + _HEIGHT_M, leg.heading)
    touch = -Body.of(item).reach(leg.heading) - front_m
    return [along.carrying(Pose(x)) for x in (touch - _RUN_UP_M, touch + leg.length_m)]
