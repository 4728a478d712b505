"""Why a goal cannot be met, and which actions are then of no use to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rtp_ros.domains.tabletop.state.actions import Action, Pick, subject_of
from rtp_ros.domains.tabletop.state.arrangement import is_lost
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.drawers import why_not_open, why_not_shut
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Fit, GoalStatus
from rtp_ros.domains.tabletop.state.goals import settled, unmet
from rtp_ros.domains.tabletop.state.pushes import routes
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.relations import BESIDE
from rtp_ros.domains.tabletop.state.scene import CLOSED, RESERVED_PLACES, Scene, SceneObject
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Attempt


def losses(goal: Sequence[Condition], scene: Scene) -> list[str]:
    """Returns in words which things that the unmet conditions need are gone or broken."""
    left = settled(unmet(goal, scene), scene)
    names = dict.fromkeys(name for one in left for name in _lost(one, scene))
    return [f"the {name} is {'broken' if scene.find(name) else 'gone'}" for name in names]


def hindrances(situation: Situation) -> list[str]:
    """Returns why the objects that the goal wants elsewhere cannot go there, if that is plain."""
    extractor = FeatureExtractor(situation)
    misplaced = (o for o in situation.scene.objects if extractor.staying(o) == GoalStatus.AGAINST)
    whys = [_hindrance(item, extractor) for item in misplaced if not item.broken]
    for drawer in situation.scene.drawers:
        if extractor.is_to_be_opened(drawer.name):
            whys.append(why_not_open(situation.scene, drawer))
        elif Condition.of_state(f"{drawer.name} {CLOSED}") in situation.goal:
            whys.append(why_not_shut(situation.scene, drawer))
    return list(filter(None, whys))


def needless(situation: Situation, trace: Sequence[Attempt]) -> Callable[[Action], bool]:
    """Returns a test for actions that would move a thing although that cannot help.

    While nothing that the goal wants moved has a free place, an unmentioned thing is picked only to
    make room. If no room would help either, nothing else is picked. Once all that is left to do is
    lost, nothing is touched.
    """
    scene = situation.scene
    if scene.held:
        return lambda action: False
    left = unmet(situation.goal, scene)
    if all(any(_lost(one, scene) for one in settled([c], scene)) for c in left):
        return lambda action: bool(subject_of(action))
    extractor = FeatureExtractor(situation)
    was_obstructed = any(a.verdict and a.verdict.cause == Cause.OBSTRUCTED for a in trace)
    if was_obstructed or any(extractor.free_places[name] for name in extractor.waiting):
        return lambda action: False
    of_use = set(extractor.waiting)
    if any(extractor.places[name] for name in extractor.waiting):
        of_use |= {*extractor.subjects, *(o.name for o in scene.objects if extractor.blocked_by(o))}
    return lambda action: isinstance(action, Pick) and action.subject not in of_use


def _lost(condition: Condition, scene: Scene) -> list[str]:
    if condition.state or condition.is_on_robot(scene) or condition.holds(scene):
        return []
    place = "" if condition.place in RESERVED_PLACES else condition.place
    names = (condition.subject, *(() if condition.negated else (condition.reference, place)))
    return [name for name in names if is_lost(name, scene)]


def _hindrance(item: SceneObject, extractor: FeatureExtractor) -> str:
    scene, wanted = extractor.scene, extractor.arrangement.wanted(item.name)
    if item.name in extractor.situation.limits.out_of_reach:
        return f"the {item.name} is out of reach"
    sides = [one for one in wanted if one.relation in BESIDE and not one.holds(scene)]
    can_be_pushed = any(routes(item, one.relation, one.reference, scene) for one in sides)
    if any(one.pushed for one in sides):
        return "" if can_be_pushed else f"no way is free to push the {item.name}"
    if extractor.grasp(item) == Fit.NONE:
        unpushable = ", and no way is free to push it" * bool(sides and not can_be_pushed)
        width = f"{1000 * item.size.width:.0f} mm"
        return f"the {item.name} is too wide for the hand, at {width}{unpushable}"
    if extractor.free_places[item.name] or any(_lost(one, scene) for one in wanted):
        return ""
    where = " and ".join(f"{one.relation} the {one.reference}" for one in wanted)
    return f"no place is left for the {item.name} {where}".strip()
