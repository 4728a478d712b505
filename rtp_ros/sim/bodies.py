"""A world's free bodies, and where those start that are in or on another."""

from __future__ import annotations

import graphlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rtp_ros.config.drawers import drawer_parts
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.scene import ELSEWHERE, Compartment, Pose, SceneObject, Size
from rtp_ros.sim.containers import inside_of
from rtp_ros.sim.imports import Imports
from rtp_ros.sim.layout import LayoutError, spot_in
from rtp_ros.sim.shapes import SPHERE
from rtp_ros.sim.world_file import HiddenInObject, ObjectEntry, WorldFile

if TYPE_CHECKING:
    from rtp_ros.sim.object_models import ObjectModel

_ON_THE_TABLE_M = 0.004


@dataclass(frozen=True)
class Body:
    """One entry of a world's objects, as it starts."""

    item: SceneObject
    entry: ObjectEntry
    model: ObjectModel | None = None
    holds_things: bool = False

    @property
    def is_only_a_place(self) -> bool:
        """Whether it is a bowl, a plate or a basket, and its entry makes no more of it."""
        entry = self.entry
        is_plain = entry.hidden == HiddenInObject() and not (entry.on or entry.inside)
        return entry.is_container and is_plain

    def inside(self, underside: Pose | None = None) -> Compartment:
        """Returns a container as a place, when it stands there or where it starts."""
        item, underside = self.item, underside or self.item.pose
        if self.model and (hollow := self.model.hollow):
            pose = underside.carrying(hollow.pose)
            return replace(hollow, name=item.name, pose=pose, room=item.room)
        return replace(inside_of(item.name, self.entry.shape, item.size, underside), room=item.room)

    def put(self, pose: Pose, place: str, room: str = "") -> Body:
        """Returns it with another start."""
        return replace(self, item=replace(self.item, pose=pose, place=place, room=room))


def bodies_of(imports: Imports) -> list[Body]:
    """Returns a named body for each entry. Only a user's scene's free bodies are posed yet."""
    file, bodies = imports.file, []
    names = _names(file, [f"{entry.colour} {entry.shape}" for entry in file.objects])
    for at, (name, entry) in enumerate(zip(names, file.objects, strict=True)):
        pose, model = imports.poses.get(at, Pose()), imports.models.get(at)
        item = SceneObject(name, entry.colour, entry.outline, Size(*entry.size), pose)
        holds_things = entry.is_container
        if model and model.hollow:  # a cup is only a place if the world uses it as one
            is_filled = any(other.inside == name for other in file.objects)
            is_wanted = any(f" in {name} " in f"{text.lower()} " for text in file.goal or ())
            holds_things = is_filled or is_wanted or model.is_container
        bodies.append(Body(item, entry, model, holds_things))
    return bodies


def _names(file: WorldFile, looks: list[str]) -> list[str]:
    taken = {entry.name for entry in file.objects}
    names = []
    for entry, look in zip(file.objects, looks, strict=True):
        numbered = (f"{look} {number}" for number in range(2, len(looks) + 2))
        names.append(entry.name or next(n for n in (look, *numbered) if n not in taken))
        taken.add(names[-1])
    return names


def stacked(bodies: Sequence[Body], cell: Workcell) -> list[Body]:
    """Puts each body in or on what its entry names. The others have been laid out already."""
    numbers = {body.item.name: at for at, body in enumerate(bodies)}
    below = {
        at: [numbers[name]] if (name := body.entry.on or body.entry.inside) in numbers else []
        for at, body in enumerate(bodies)
    }
    try:
        order = list(graphlib.TopologicalSorter(below).static_order())
    except graphlib.CycleError as error:
        at = error.args[1][0]
        raise LayoutError(f"objects[{at}]: it would rest on itself") from error
    done: dict[int, Body] = {}
    for at in order:
        body, others = bodies[at], list(done.values())
        key = f"objects[{at}].{'on' if body.entry.on else 'inside'}"
        drawer = next((own for own in cell.drawers if own.name == body.entry.inside), None)
        if drawer:
            inside, roof = (
                drawer_parts(drawer, cell.table_z).inside,
                drawer.size[2] + drawer.headroom,
            )
            pose = spot_in(inside, body.entry, [own.item for own in others], key, roof)
            body = body.put(pose, drawer.name)
        elif below[at]:
            base = done[below[at][0]]
            if body.entry.room not in (None, base.item.room):
                raise LayoutError(f"{key}: the {base.item.name} is in the {base.item.room}")
            body = (_put_in if base.holds_things else _put_on)(body, base, others, key)
        elif body.entry.on:
            raise LayoutError(f"{key}: expected one of {', '.join(numbers)}")
        done[at] = body
    return [done[at] for at in range(len(bodies))]


def place_of(body: Body, others: Sequence[Body], table: str) -> str:
    """Returns the place of a body that a user's scene has posed."""
    pose, rest = body.item.pose, [own for own in others if own is not body]
    if abs(pose.z) < _ON_THE_TABLE_M:
        return table
    for space in (own.inside() for own in rest if own.holds_things):
        if space.encloses(pose) and pose.z < space.pose.z + space.size.z:
            return space.name
    under = (own.item for own in rest if abs(own.item.top - pose.z) < _ON_THE_TABLE_M)
    is_stacked = any(math.dist(own.pose[:2], pose[:2]) < own.size.length for own in under)
    return table if is_stacked else ELSEWHERE


def _put_in(body: Body, base: Body, others: Sequence[Body], key: str) -> Body:
    space, size = base.inside(), body.item.size
    is_empty = not any(own.item.place == space.name for own in others)
    if body.entry.on and is_empty and space.clearance(size) < 0 and space.size.z < size.width / 4:
        # It overhangs a plate. A bowl's foot may still reach the floor.
        foot = body.inside().size if body.entry.is_container and space.is_round else size
        fits = body.entry.shape == "bowl" and space.clearance(foot) >= 0
        pose = space.pose if fits else space.pose._replace(z=space.pose.z + space.size.z)
    else:
        pose = spot_in(space, body.entry, [own.item for own in others], key)
    return body.put(_lifted(pose, size, base), space.name, space.room)


def _put_on(body: Body, base: Body, others: Sequence[Body], key: str) -> Body:
    under = base.item
    if body.entry.inside:
        raise LayoutError(f"{key}: the {under.name} has no hollow to hold things; write `on`")
    if base.entry.shape == SPHERE:
        raise LayoutError(f"{key}: nothing stays on a sphere")
    if taken := [own.item.name for own in others if own.entry.on == under.name]:
        raise LayoutError(f"{key}: the {taken[0]} is already on the {under.name}")
    if under.stowed:
        raise LayoutError(f"{key}: the {under.name} is in the {under.place}; stack on the table")
    return body.put(under.pose._replace(z=under.top), under.place, under.room)


def _lifted(pose: Pose, size: Size, base: Body) -> Pose:
    """Raises a pose above the highest point under it, since a model's floor may be curved."""
    if base.model is None:
        return pose
    height = base.model.height_under(base.item.pose.seeing(pose), size)
    return pose._replace(z=max(pose.z, base.item.pose.z + height))
