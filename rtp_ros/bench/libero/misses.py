"""Sorts a missed episode by its first cause. It uses ground truth, after the episode has ended."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from rtp_ros.domains.tabletop.state.scene import Compartment, Scene, SceneObject
from rtp_ros.report.results import Json
from rtp_ros.support.errors import ErrorCode

CAUSES = (
    "crash",
    "not read",
    "not seen",
    "not named",
    "wrong object",
    "fault",
    "no plan",
    "grasp failed",
    "placing failed",
    "wrong end state",
)
_NOT_READ = (ErrorCode.INVALID_GOAL, ErrorCode.NOT_UNDERSTOOD, ErrorCode.CONFLICTING_GOAL)
_FAULTS = (ErrorCode.HARDWARE_FAULT, ErrorCode.PERCEPTION_FAULT, ErrorCode.YIELDED)
_SAME_M, _MOVED_M = 0.05, 0.04

Positions = Mapping[str, Sequence[float]]


def identified(scene: Scene | None, truth: Positions) -> list[Json]:
    """Returns what perception found, each with LIBERO's name for the object that is there."""
    found = []
    things: list[SceneObject | Compartment] = [*scene.objects, *scene.containers] if scene else []
    for own in {own.name: own for own in things}.values():  # a bowl is listed as both
        size = getattr(own, "outer", None) or own.size
        middle = (own.pose.x, own.pose.y, own.pose.z + size.z / 2)
        near = [name for name, at in truth.items() if math.dist(at[:2], middle[:2]) < _SAME_M]
        truly = min(near, key=lambda name: math.dist(truth[name], middle), default=None)
        pose, sides = ([round(x, 4) for x in numbers] for numbers in (own.pose, size))
        found.append({"name": own.name, "truly": truly, "pose": pose, "size": sides})
    return found


def moved(before: Positions, after: Positions) -> list[str]:
    """Returns the objects that are no longer where they were."""
    return [name for name, at in before.items() if math.dist(at, after[name]) > _MOVED_M]


def cause_of_miss(episode: Json, objects: Sequence[str]) -> str:
    """Returns the earliest stage that went wrong. `objects` are LIBERO's movable ones."""
    code, steps, seen = episode["error_code"], episode["steps"], episode["seen"]
    subjects = {predicate[1] for predicate in episode["goal"]} & set(objects)
    # A region, such as basket_1_contain_region, has its object's name at the start.
    terms = [term for predicate in episode["goal"] for term in predicate[1:]]
    needed = {name for name in objects if any(f"{t}_".startswith(f"{name}_") for t in terms)}
    chosen = {own["truly"] for own in seen if own["name"] in episode["subjects"]}
    if code == ErrorCode.INTERNAL_ERROR:
        return "crash"
    if code in _NOT_READ:
        return "not read"
    if code in _FAULTS:
        return "fault"
    if not seen and code == ErrorCode.BLOCKED:  # the arm never reached its look pose
        return "no plan"
    if not needed <= {own["truly"] for own in seen}:
        return "not seen"
    if not episode["conditions"] or (code == ErrorCode.NOT_GROUNDED and not steps):
        return "not named"
    if subjects and not subjects <= chosen:
        return "wrong object"
    if episode["believed_success"]:
        return "wrong end state"
    outcomes = [step["verdict"]["outcome"] for step in steps if step["verdict"]]
    if all(outcome == "refused" for outcome in outcomes):
        return "no plan"
    if not any(subjects & set(step["moved"]) for step in steps if step["ok"]):
        return "grasp failed"
    return "no plan" if outcomes[-1] == "refused" and "failed" not in outcomes else "placing failed"
