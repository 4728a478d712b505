"""How one thing stands to another, judged from their poses: on it, next to it or on a side of it.

Sides are as the robot sees them from its base, where x points away from it and y to its left.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from rtp_ros.domains.tabletop.state.scene import (
    CYLINDER,
    ELSEWHERE,
    FRONT,
    HAND,
    Compartment,
    Pose,
    Scene,
    SceneObject,
    Size,
    footprint_gap,
    is_called,
)

ON, NEXT_TO = "on", "next to"
SIDES = {"left of": math.pi / 2, "right of": -math.pi / 2, "in front of": math.pi, "behind": 0.0}
"""Each with its heading."""
BESIDE = (NEXT_TO, *SIDES)
ORIGIN = "where it was"
"""As a reference: the subject itself, as it stood when the goal began."""

NEXT_TO_M, ON_A_SIDE_M = 0.07, 0.2
"""The widest gaps between two footprints at which those relations hold."""
_RESTING_M = 0.012
"""How far an underside may be measured from the top that it rests on."""
_OVERLAP_M, _LEVEL_M = 0.012, 0.03
_FLAT = 0.22
"""A container that is lower than this share of its width is a plate or a tray."""
_ROUND = (CYLINDER, "sphere", "bowl", "plate")


class Body(NamedTuple):
    """The room that an object or a compartment takes up."""

    pose: Pose
    size: Size
    is_round: bool = False

    @classmethod
    def of(cls, thing: SceneObject | Compartment) -> Body:
        """Returns the body of an object or a compartment."""
        if isinstance(thing, Compartment):
            return cls(thing.pose, thing.outer or thing.size, thing.is_round)
        is_even = thing.size.length < 1.2 * thing.size.width
        return cls(thing.pose, thing.size, thing.shape in _ROUND and is_even)

    def reach(self, heading: float) -> float:
        """Returns how far it extends from its centre in a direction."""
        if self.is_round:
            return self.size.length / 2
        turn = heading - self.pose.yaw
        return (abs(math.cos(turn)) * self.size.x + abs(math.sin(turn)) * self.size.y) / 2

    def distance(self, x: float, y: float) -> float:
        """Returns how far a point is outside its footprint; negative if it is inside."""
        along, across = self.pose.to_local(x, y)
        if self.is_round:
            return math.hypot(along, across) - self.size.length / 2
        out = abs(along) - self.size.x / 2, abs(across) - self.size.y / 2
        return math.hypot(*out) if min(out) > 0 else max(out)

    def gap(self, other: Body) -> float:
        """Returns the distance between two footprints; negative if they overlap."""
        if self.is_round or other.is_round:
            disc, rest = (self, other) if self.is_round else (other, self)
            return rest.distance(*disc.pose[:2]) - disc.size.length / 2
        return footprint_gap(self.pose, self.size, other.pose, other.size)

    def is_level_with(self, other: Body) -> bool:
        """Returns whether neither is wholly above the other."""
        rise = other.pose.z - self.pose.z
        return -other.size.z - _LEVEL_M < rise < self.size.z + _LEVEL_M


def body_of(scene: Scene, reference: str, subject: str = "") -> Body | None:
    """Returns the body of a named object or compartment, unless it is absent or in the hand."""
    if reference == ORIGIN:
        origin = next((solid for solid in scene.origins if solid.name == subject), None)
        return Body(origin.pose, origin.size) if origin else None
    item, space = scene.find(reference), scene.compartment(reference)
    if item and item.place == HAND:
        return None
    if item and space:
        return Body(item.pose, item.size, space.is_round)
    return Body.of(thing) if (thing := item or space) else None


def is_beside(body: Body, relation: str, other: Body) -> bool:
    """Returns whether one body is next to another, or on the side of it that `relation` names."""
    gap = body.gap(other)
    if gap < -_OVERLAP_M or not body.is_level_with(other):
        return False
    if relation == NEXT_TO:
        return gap <= NEXT_TO_M
    heading = SIDES[relation]
    along, across = other.pose._replace(yaw=heading).to_local(*body.pose[:2])
    # The side widens at 45 degrees from the corners of the reference.
    beyond = along - other.reach(heading)
    is_within = abs(across) - other.reach(heading + math.pi / 2) <= beyond
    return beyond > 0 and is_within and gap <= ON_A_SIDE_M


def rests_on(item: SceneObject, other: SceneObject) -> bool:
    """Returns whether an object stands on the top of another."""
    return (
        abs(item.pose.z - other.top) <= min(_RESTING_M, 0.75 * other.size.z)
        and item.place in (other.place, ELSEWHERE)
        and HAND not in (item.place, other.place)
        and item.name != other.name
        and Body.of(other).distance(*item.pose[:2]) <= _RESTING_M / 2
    )


def support_of(item: SceneObject, scene: Scene) -> SceneObject | None:
    """Returns the object that this one stands on, if any."""
    return next((other for other in scene.objects if rests_on(item, other)), None)


def lying_on(item: SceneObject, scene: Scene) -> list[SceneObject]:
    """Returns all that is stacked on an object, from the bottom up."""
    above = [other for other in scene.objects if rests_on(other, item)]
    return [*above, *(higher for other in above for higher in lying_on(other, scene))]


def is_related(item: SceneObject, relation: str, reference: str, scene: Scene) -> bool:
    """Returns whether an object is on, next to or on a side of the named thing."""
    other, body = scene.find(reference), body_of(scene, reference, item.name)
    if relation == ON:
        return item.place == reference or bool(other and rests_on(item, other))
    is_inside = item.place in (HAND, reference) or (other and other.place == item.name)
    own = body_of(scene, item.name)
    return bool(body and own and not is_inside and is_beside(own, relation, body))


def is_flat(space: Compartment) -> bool:
    """Returns whether things are said to be on it: a plate, a tray or a shelf."""
    if space.outer:
        return space.outer.z < _FLAT * space.outer.width
    kinds = ("plate", "tray", "shelf", "rack")
    return space.opening == FRONT or any(is_called(space.name, kind) for kind in kinds)
