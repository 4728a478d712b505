"""An operator's standing rules, such as `red box not in top`. Nothing learned can lift one."""

from __future__ import annotations

from collections.abc import Sequence

from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import Goal, allows, settled
from rtp_ros.domains.tabletop.state.relations import ON
from rtp_ros.domains.tabletop.state.scene import (
    CONTAINERS,
    CUPBOARD,
    TABLE,
    UNNAMED_CONTAINER,
    Scene,
    SceneObject,
    is_called,
    is_table,
    unnumbered,
)
from rtp_ros.support.errors import ErrorCode, TaskError


def rule_against(
    rules: Sequence[Condition], item: SceneObject, place: str, scene: Scene | None = None
) -> Condition | None:
    """Returns the first rule that forbids putting the object in this place, if any.

    A rule on a colour and shape binds all that look so, and one on `knife` or `bowl` every one that
    is found. The table is closed only by name, so that a full hand can be emptied.
    """
    if scene is not None and rules:
        place = scene.place_on(place)
        for held in scene.load_of(item.name):  # a ban holds for what a container carries there
            if ban := rule_against([rule for rule in rules if rule.negated], held, place, scene):
                return ban
    is_outside = scene is not None and place in scene.outside_cupboard
    is_found = scene is not None and scene.is_container(place)
    for rule in rules:
        binds = rule.subject in (item.name, item.look)
        binds |= bool(item.appearance) and rule.subject == unnumbered(item.name)
        meant = rule.place if is_found and _may_mean(rule, place) else place
        closed = not rule.allows(meant) or (rule.place == CUPBOARD and is_outside)
        if binds and closed and (not is_table(place) or is_table(rule.place)):
            return rule
    return None


def _may_mean(rule: Condition, container: str) -> bool:
    """Returns whether a rule names this container. A ban on a kind covers unnamed ones too."""
    is_unnamed = is_called(container, UNNAMED_CONTAINER)
    is_ban = rule.negated and rule.place in CONTAINERS
    return is_called(container, rule.place) or (is_unnamed and is_ban)


def check_rules(rules: Sequence[Condition], goal: Goal, scene: Scene) -> None:
    """Raises if an object must move, and the rules close every place that the goal allows."""
    goal, places = settled(goal, scene), scene.places
    for one in (c for c in goal if c.relation and not c.negated and not c.holds(scene)):
        item, base = scene.find(one.subject), one.reference if one.relation == ON else TABLE
        may_change = any(c.subject == base for c in goal) or scene.rooms
        if item and not may_change and (rule := rule_against(rules, item, base, scene)):
            raise TaskError(ErrorCode.CONFLICTING_GOAL, f"an operator's rule forbids it: {rule}")
    for item in scene.objects:
        against = [
            rule_against(rules, item, p, scene) for p in places if allows(goal, item.name, p)
        ]
        if against and all(against) and not allows(goal, item.name, item.place):
            broken = "; ".join(dict.fromkeys(map(str, against)))
            raise TaskError(ErrorCode.CONFLICTING_GOAL, f"an operator's rule forbids it: {broken}")
