"""Turns detections into a scene whose objects keep their ids, names and sizes from look to look."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from rtp_ros.config.home import Home
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import (
    BOX,
    CYLINDER,
    ELSEWHERE,
    TABLE,
    UNNAMED,
    Doubt,
    DoubtKind,
    Pose,
    Scene,
    SceneObject,
    Size,
    View,
    unnumbered,
)
from rtp_ros.perception.containers import holder_of
from rtp_ros.perception.detection import Cloud, Detection, Found, FoundContainer
from rtp_ros.perception.frame import Frame, Points
from rtp_ros.perception.labelled_containers import find_by_geometry
from rtp_ros.perception.leftovers import find_doubts
from rtp_ros.perception.matching import SAME_M, STRANGER, assign, differ, mismatch, unlikeness
from rtp_ros.perception.occlusion import is_behind_a_wall, out_of_sight, sticking_out

Namer = Callable[[Frame, Sequence[Detection]], Sequence[str]]
"""Gives each detection an everyday noun, or none."""

Finder = Callable[[Cloud, Expectation], Found]

_MOST_REMEMBERED = 200
_SURFACE_VOXEL_M = 0.003


class Tracker:
    """Turns frames into views, and keeps each object's identity from one to the next."""

    def __init__(
        self,
        workcell: Workcell,
        namer: Namer | None = None,
        home: Home | None = None,
        finder: Finder = find_by_geometry,
    ) -> None:
        self._workcell, self._namer, self._home = workcell, namer, home
        self._finder, self._instruction = finder, ""
        self._base_pose: Pose | None = None
        self._same_m = max(SAME_M, workcell.tolerance + 0.002)
        self._known: dict[str, SceneObject] = {}
        self._guesses: set[str] = set()
        self._last_id = 0

    def perceive(self, frame: Frame, expectation: Expectation) -> View:
        """Returns the view that a frame shows.

        The expected objects keep their names, even if this tracker has been restarted.
        """
        cell = self._workcell
        if self._home:
            cell = self._home.workcell(cell, expectation.room, expectation.base_pose)
            self._known = self._known if expectation.base_pose == self._base_pose else {}
            self._base_pose = expectation.base_pose
            self._last_id = max([self._last_id, *(item.id for item in expectation.elsewhere)])
        cloud = Cloud(frame, cell, expectation.arm, expectation.drawers)
        drawers, expectation = cloud.drawers, cloud.drawers.carry(expectation)
        self._remember(expectation.objects)
        detections, found, asked, guesses = self._finder(cloud, expectation)
        containers = [own.space for own in found]
        hollow = {space.name for space in containers}
        expected = [item for item in expectation.objects if item.name not in hollow]
        objects, detections = out_of_sight(expected, detections, cloud)
        visible = [item for item in expected if item not in objects]
        sunk, detections = sticking_out(visible, detections, containers, frame)
        objects += sunk
        settled = hollow | {item.name for item in objects}
        known = [o for o in self._known.values() if o.name not in settled]
        matches = assign([[mismatch(d, item) for item in known] for d in detections])
        spaces = (*cell.spaces(), *drawers.spaces, *containers)
        places = {space.name for space in spaces}
        lost = (o for j, o in enumerate(known) if o in expected and j not in matches.values())
        objects += [item for item in lost if is_behind_a_wall(item, containers, frame)]
        objects += [self._follow(known[j], detections[i]) for i, j in matches.items()]
        if expectation.instruction != self._instruction and not expectation.glimpse:
            self._instruction = expectation.instruction
            names = {known[j].name: detections[i].name for i, j in matches.items()}
            taken = {*self._known, *places, *(item.name for item in expectation.elsewhere)}
            objects = self._renamed(objects, names, asked, taken)
        strangers = [d for i, d in enumerate(detections) if i not in matches]
        strangers.sort(key=lambda seen: seen.pose.y)
        elsewhere = {o.name: o.id for o in expectation.elsewhere}
        objects += self._introduce(strangers, frame, elsewhere, places | {o.name for o in objects})
        # `objects` ends with one for each matched detection and then one for each stranger.
        sources = reversed([*(detections[i] for i in matches), *strangers])
        surfaces = {
            item.name: _thinned(seen.points).tobytes()
            for item, seen in zip(reversed(objects), sources, strict=False)
        }
        scene = Scene(tuple(objects), spaces, states=drawers.states)
        doubts, clutter = find_doubts(cloud, scene), cloud.clutter(objects)
        if not self._home:  # in a home a container is named after its room, so it must not be moved
            objects += self._as_objects(found, objects)
        guessed = [o for o in objects if unnumbered(o.name) in {*self._guesses, *guesses}]
        doubts += tuple(Doubt(DoubtKind.GUESS, o.pose, o.size, o.place, o.name) for o in guessed)
        if not expectation.glimpse:
            self._remember(objects)
            self._guesses = {unnumbered(name) for name in self._known} & {*self._guesses, *guesses}
        by_name = tuple(sorted(objects, key=lambda item: item.name))
        return View(replace(scene, objects=by_name, doubts=doubts), clutter, surfaces=surfaces)

    def _as_objects(
        self, found: Sequence[FoundContainer], others: Sequence[SceneObject]
    ) -> Iterator[SceneObject]:
        """Yields each found container as an object too, since the arm can move it."""
        numbers = itertools.count(max([self._last_id, *(item.id for item in others)]) + 1)
        for space, colour, appearance in found:
            size, rim_z = space.outer or space.size, space.pose.z + space.size.z
            holder = holder_of(space.pose, (own.space for own in found), size.area)
            foot_z = holder.pose.z if holder else rim_z - size.z
            yield SceneObject(
                space.name,
                colour,
                CYLINDER if space.is_round else BOX,
                size._replace(z=rim_z - foot_z),
                space.pose._replace(z=foot_z),
                holder.name if holder else TABLE,
                id=old.id if (old := self._known.get(space.name)) else next(numbers),
                appearance=appearance,
            )

    def _remember(self, objects: Sequence[SceneObject]) -> None:
        for item in objects:
            outdated = (o.name for o in self._known.values() if item.appearance and o.id == item.id)
            for name in (item.name, *outdated):
                self._known.pop(name, None)
            self._known[item.name] = item
            self._last_id = max(self._last_id, item.id)
        self._known = dict(list(self._known.items())[-_MOST_REMEMBERED:])

    def _follow(self, item: SceneObject, seen: Detection) -> SceneObject:
        size, shape = seen.size, seen.outline.shape
        item = replace(item, appearance=seen.appearance)
        rests = replace(item, pose=seen.pose, place=seen.place)
        # The first measurement is kept: a later one may be cut short by a compartment's walls.
        kept = _turned_like(item.size, size)
        hidden_by_walls = seen.place != TABLE and size.length < kept.length + self._same_m
        if abs(size.z - kept.z) < self._same_m:
            if hidden_by_walls or differ(size, kept) < SAME_M:
                return replace(rests, size=kept)
            return replace(rests, size=size, shape=shape)
        if differ(sorted(size), sorted(kept)) < self._same_m:  # it has fallen over
            return replace(rests, size=size, shape=shape)
        if size.z < kept.z / 2 and size.area < 1.3 * kept.area:
            return replace(rests, size=size, broken=True)
        if size.z < kept.z and (seen.place == TABLE or abs(size.z - kept.width) < self._same_m):
            return replace(rests, size=size, shape=shape)  # it lies on its side
        underside = seen.pose._replace(z=max(seen.floor_z, seen.outline.top.z - kept.z))
        # Below the rim of a found container, it may lean on the slope, and is still inside.
        is_inside = (holder := self._known.get(seen.place)) and underside.z < holder.top
        place = seen.place if is_inside else ELSEWHERE
        return replace(item, pose=underside, size=kept, place=place)

    def _renamed(
        self,
        objects: list[SceneObject],
        names: dict[str, str],
        asked: Sequence[str],
        taken: set[str],
    ) -> list[SceneObject]:
        """Returns the objects, renamed where a new goal's words fit them better.

        When a goal begins, its words may fit a thing better than the name that it has. A name that
        is itself in use, by the goal, a rule or the owner, is never changed.
        """
        in_use, renamed = {*asked, *(label.name for label in self._workcell.labels)}, []
        for item in objects:
            stem = unnumbered(item.name)
            is_used = {item.name, stem} & in_use or stem in self._instruction.lower()
            if names.get(item.name) in asked and not is_used:
                item = replace(item, name=numbered(names[item.name], taken))
                taken.add(item.name)
            renamed.append(item)
        return renamed

    def _introduce(
        self, strangers: list[Detection], frame: Frame, elsewhere: dict[str, int], taken: set[str]
    ) -> list[SceneObject]:
        """Names new objects by the owner's labels, or else by colour, and noun or shape. A labelled
        one may have been brought from another room."""

        def misfit(seen: Detection, label: SceneObject) -> float:
            # In a home the labelled thing is usually in another room, so its size must match as
            # well as its colour.
            if self._home and differ(sorted(seen.size), sorted(label.size)) > 2 * self._same_m:
                return 2 * STRANGER
            return unlikeness(seen, label) + 0.05 * (label.name in elsewhere)

        labels = [
            SceneObject(label.name, label.colour, label.shape, Size(*label.size))
            for label in self._workcell.labels
            if label.name not in self._known and label.name not in taken
        ]
        labelled = assign([[misfit(seen, label) for label in labels] for seen in strangers])
        nouns = (
            self._namer(frame, strangers) if self._namer and strangers else [""] * len(strangers)
        )
        taken, objects = {*taken, *self._known, *elsewhere, *(label.name for label in labels)}, []
        for index, (seen, noun) in enumerate(zip(strangers, nouns, strict=True)):
            shape = seen.outline.shape
            if index in labelled:
                name = labels[labelled[index]].name
            elif seen.appearance:
                name = numbered(seen.name or f"{seen.colour} {UNNAMED}", taken)
            else:
                name = numbered(f"{seen.colour} {noun or shape}", taken)
            taken.add(name)
            number = elsewhere.get(name, self._last_id + index + 1)
            item = SceneObject(name, seen.colour, shape, seen.size, seen.pose, seen.place)
            objects.append(replace(item, id=number, appearance=seen.appearance))
        return objects


def numbered(name: str, taken: set[str]) -> str:
    """Returns the name or, if that is taken, the name with the lowest free number from 2."""
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def _thinned(points: Points) -> Points:
    """Returns one point of each voxel, which is enough to plan a grasp."""
    voxels = np.floor(points / _SURFACE_VOXEL_M).astype(np.int64) @ (1 << 40, 1 << 20, 1)
    return points[np.unique(voxels, return_index=True)[1]].astype(np.float32)


def _turned_like(size: Size, model: Size) -> Size:
    return size if (size.x > size.y) == (model.x > model.y) else Size(size.y, size.x, size.z)
