"""What a task's result says about the things that a look could not make out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import Doubt, DoubtKind, Scene, is_table
from rtp_ros.loop.records import Result
from rtp_ros.support.errors import ErrorCode

_MOST_NAMED = 5
_BLIND_SPOTS = (DoubtKind.HIDDEN, DoubtKind.OUT_OF_VIEW)
"""Nothing is known to be there, so these are mentioned and do not keep a goal from succeeding."""
_RAN_ITS_COURSE = (ErrorCode.NONE, ErrorCode.DRY_RUN, ErrorCode.NO_PROGRESS, ErrorCode.STEP_LIMIT)


def with_doubts(result: Result, goal: Sequence[Condition], scene: Scene) -> Result:
    """Returns the result with the relevant doubts added to its message.

    A success becomes `NOT_ALL_SEEN` if something that could not be made out may break the goal.
    """
    if result.error_code == ErrorCode.NOT_GROUNDED:
        places = set(scene.places)
    elif result.error_code not in _RAN_ITS_COURSE:
        return result
    elif any(not c.state and _is_lost(c, scene) for c in result.unmet_conditions):
        places = set(scene.places)
    else:
        places = {place for condition in goal for place in condition.clears}
    doubts = [
        doubt
        for doubt in scene.doubts
        if doubt.place in places
        and doubt.kind != DoubtKind.GUESS
        and scene.room_of(doubt.place) not in scene.unsearched
    ]
    named = {name for one in goal for name in (*one.choices, one.place, one.reference)}
    guesses = [d for d in scene.doubts if d.kind == DoubtKind.GUESS and d.detail in named]
    blind = [doubt for doubt in doubts if doubt.kind in _BLIND_SPOTS]
    unclear = [doubt for doubt in doubts if doubt.kind not in _BLIND_SPOTS]
    if result.success and unclear:
        why = "all that was recognised is in place, but not everything could be made out"
        result = replace(result, success=False, error_code=ErrorCode.NOT_ALL_SEEN, error_msg=why)
    sentences = [result.error_msg, *_listed(unclear), *_listed(blind), *_listed(guesses)]
    return replace(result, error_msg="; ".join(filter(None, sentences)))


def describe(doubt: Doubt) -> str:
    """Returns a doubt in words, with its size and its place."""
    length, width, height = (
        round(1000 * side) for side in (doubt.size.length, doubt.size.width, doubt.size.z)
    )
    at, patch = f"at x {doubt.pose.x:.2f} m, y {doubt.pose.y:.2f} m", f"{length} x {width} mm"
    if doubt.kind == DoubtKind.UNRECOGNISED:
        thing = " ".join(filter(None, ("an unrecognised", doubt.detail, "thing")))
        where = f"on the {doubt.place}" if is_table(doubt.place) else f"in {doubt.place}"
        return f"{thing} of {length} x {width} x {height} mm is {where} {at}"
    if doubt.kind == DoubtKind.GUESS:
        return (
            f"'{doubt.detail}' is a guess: of what is in view, the thing {at} looked most like it"
        )
    if doubt.kind == DoubtKind.NO_DEPTH:
        return f"{patch} of the {doubt.place} {at} gives no depth reading, as glass does"
    if doubt.kind == DoubtKind.NOISE:
        return f"depth is too noisy to show things on the {doubt.place} lower than {height} mm"
    if doubt.kind == DoubtKind.OUT_OF_VIEW:
        return f"a thing could be outside the camera's view, in {patch} of the {doubt.place} {at}"
    return f"a thing could be hidden behind {doubt.detail}, in {patch} of the {doubt.place} {at}"


def _is_lost(condition: Condition, scene: Scene) -> bool:
    return not condition.is_on_robot(scene) and not any(map(scene.find, condition.choices))


def _listed(doubts: list[Doubt]) -> list[str]:
    largest = sorted(doubts, key=lambda doubt: -doubt.size.area)[:_MOST_NAMED]
    rest = len(doubts) - len(largest)
    return [*map(describe, largest), *([f"there are {rest} more such places"] if rest else [])]
