"""An operator's standing rules, such as `red box not in top`. Nothing learned can lift one."""

from __future__ import annotations

from collections.abc import Iterable

from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import Goal, allows, settled
from rtp_ros.domains.tabletop.state.scene import Scene, SceneObject, is_table
from rtp_ros.support.errors import ErrorCode, TaskError


def rule_against(rules: Iterable[Condition], item: SceneObject, place: str) -> Condition | None:
    """A rule on a colour and shape binds all that look so. The table is closed only by name, so
    that a full hand can be emptied."""
    for rule in rules:
        binds = rule.subject in (item.name, item.look)
        if binds and not rule.allows(place) and (not is_table(place) or is_table(rule.place)):
            return rule
    return None


def check_rules(rules: Iterable[Condition], goal: Goal, scene: Scene) -> None:
    """Raises if an object must move, and the rules close every place that the goal allows."""
    goal, places = settled(goal, scene), scene.places
    for item in scene.objects:
        against = [rule_against(rules, item, p) for p in places if allows(goal, item.name, p)]
        if against and all(against) and not allows(goal, item.name, item.place):
            broken = "; ".join(dict.fromkeys(map(str, against)))
            raise TaskError(ErrorCode.CONFLICTING_GOAL, f"an operator's rule forbids it: {broken}")
