"""What the verbs that put a thing on or beside another have in common."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar, cast

from rtp_ros.domains.tabletop.skills.base import Verb
from rtp_ros.domains.tabletop.skills.motion import Move, NoPath, Plans, Reach
from rtp_ros.domains.tabletop.skills.place import PlaceFeatures
from rtp_ros.domains.tabletop.skills.verdicts import failure, success, unknown, where
from rtp_ros.domains.tabletop.state.actions import Pick, Relate, subject_of
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import MOST, Features, Fit, Option, described
from rtp_ros.domains.tabletop.state.goals import settled
from rtp_ros.domains.tabletop.state.relations import ORIGIN, body_of, is_related, support_of
from rtp_ros.domains.tabletop.state.rests import rests_for
from rtp_ros.domains.tabletop.state.scene import Scene, SceneObject
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Attempt, Report, Verdict

R = TypeVar("R", bound=Relate)


class Putting(Verb[R]):
    """Sets the held object down in a relation to another thing. To the models that is a placing."""

    is_opaque = False

    def place_for(self, action: R, scene: Scene) -> str:
        """Returns the place in which the object will be."""
        raise NotImplementedError

    def actions_for(self, goal: Sequence[Condition], scene: Scene) -> Iterable[R]:
        """Returns an action for each relation and reference in the goal, whatever its subject."""
        kind, held = cast(type[R], self.action_type), scene.held
        if held is None:
            return []
        own = {held.name, *(item.name for item in scene.load_of(held.name))}
        ways = {
            (one.reference, one.relation)
            for one in settled(goal, scene)
            if one.relation in kind.relations and not one.negated and one.reference not in own
        }
        actions = (kind(held.name, *way) for way in sorted(ways))
        return [action for action in actions if is_at_hand(action, scene)]

    def expected(self, action: R, scene: Scene) -> Scene:
        """Returns the scene with the object at its best free pose, if it has one."""
        item = scene.find(action.subject)
        if not (item and (rests := rests_for(item, action.relation, action.reference, scene))):
            return scene
        return scene.posed(item.name, self.place_for(action, scene), rests[0])

    def features(self, action: R, item: SceneObject, extractor: FeatureExtractor) -> Features:
        """Returns a placing's features, with `occupied` set if no pose is free."""
        return PlaceFeatures(
            on_table=False,
            going=extractor.status_of(item, action, self.place_for(action, extractor.scene)),
            occupied=not rests_for(item, action.relation, action.reference, extractor.scene),
            fit=Fit.LOOSE,
            free_places=min(len(extractor.free_places[item.name]), MOST),
            smaller_places=0,
            rivals=0,
            rival_places=MOST,
            failures=extractor.count_failures(item, action),
            searching=bool(extractor.to_search),
        )

    def prompt(self, action: R, option: Option) -> str:
        """Returns words such as `Place wide tall red box left of bowl`."""
        return f"Place {described(option.item)} {action.relation} {action.reference}"

    def plans(self, action: R, reach: Reach) -> Plans:
        """Returns set-downs at the free poses, or raises `NoPath` if there are none."""
        if reach.held is None or reach.held.name != action.subject:
            raise NoPath(f"the hand does not hold the {action.subject}", Cause.NO_PATH)
        if not (rests := rests_for(reach.held, action.relation, action.reference, reach.scene)):
            raise NoPath(f"no spot is free {position(action)}")
        return reach.set_downs(self.place_for(action, reach.scene), rests)

    def perform(self, action: R, move: Move) -> Report:
        """Carries the object there, lowers it and lets go."""
        return move.set_down()

    def check(self, action: R, attempt: Attempt) -> Verdict:
        """Checks that the relation holds in the scene after the step."""
        name, after = action.subject, attempt.after
        if body_of(after, action.reference, name) is None:
            return unknown(attempt, f"The {action.reference} is nowhere to be seen.")
        if self.has_come_true(action, after):
            return success(attempt, f"The {name} is {position(action)}", neutral_score=60.0)
        base = support_of(after.find(name), after)
        there = f"on the {base.name}" if base else where(after.find(name).place)
        critique = f"The {name} ended up {there}, and not {position(action)}."
        return failure(attempt, Cause.MISPLACED, critique)

    def hindsight(self, since: Sequence[Attempt], verdict: Verdict) -> Verdict | None:
        """Blames a step whose result had to be undone, or did not last."""
        return not_lasting(since, verdict)

    def has_come_true(self, action: R, truth: Scene) -> bool:
        """Returns whether the relation holds in this scene."""
        return holds(action, truth)


def holds(action: Relate, scene: Scene) -> bool:
    """Returns whether the relation that an action aims at holds."""
    item = scene.find(action.subject)
    return bool(item and is_related(item, action.relation, action.reference, scene))


def position(action: Relate) -> str:
    """Returns an action's aim as a critique words it: `left of the bowl`."""
    return f"{action.relation} {'the ' * (action.reference != ORIGIN)}{action.reference}"


def is_at_hand(action: Relate, scene: Scene) -> bool:
    """Returns whether an action's reference stands in the robot's room."""
    other = scene.find(action.reference)
    room = other.room if other else scene.room_of(action.reference)
    return room == scene.here and body_of(scene, action.reference, action.subject) is not None


def not_lasting(since: Sequence[Attempt], verdict: Verdict) -> Verdict | None:
    """Returns blame for a relation that had to be undone, or whose object fell untouched."""
    action = since[0].action
    name, reference = action.subject, action.reference
    if not holds(action, since[0].after):
        return None
    for later in since[1:]:
        if holds(action, later.after) or not later.after.find(name):
            continue
        step, handled = later.index + 1, subject_of(later.action)
        if handled in (name, reference) and isinstance(later.action, Pick | Relate):
            if not FeatureExtractor(since[0].situation).arrangement.waits(name):
                return None
            critique = f"The {name} was put {position(action)} too soon: step {step} undid it."
            return replace(verdict, cause=Cause.UNDONE, critique=critique, score=18, alignment=0.1)
        was_touched = getattr(later.action, "reference", "") in (name, reference)
        has_fallen = later.after.find(name).pose.z < later.situation.scene.find(name).pose.z - 0.01
        if was_touched or not has_fallen:
            return None
        critique = f"The {name} did not stay {position(action)}: it fell in step {step}."
        blamed = replace(verdict, cause=Cause.MISPLACED, critique=critique, score=0.0)
        return replace(blamed, feasibility=0.0, safety=0.0)
    return None
