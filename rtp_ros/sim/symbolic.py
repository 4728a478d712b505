"""A world without physics or a camera, for runs of thousands of steps."""

from __future__ import annotations

from dataclasses import replace

from rtp_ros.domains.tabletop.skills.open_close import SlideDrawer
from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.actions import Action, Go, Pick, Place, Relate
from rtp_ros.domains.tabletop.state.drawers import slid, why_not_open, why_not_shut
from rtp_ros.domains.tabletop.state.relations import ON, lying_on
from rtp_ros.domains.tabletop.state.rests import obstacles
from rtp_ros.domains.tabletop.state.scene import (
    BOX,
    CYLINDER,
    HAND,
    OPEN,
    TABLE,
    Compartment,
    Scene,
    SceneObject,
)
from rtp_ros.domains.tabletop.state.spots import free_spots, has_room, neighbours
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report
from rtp_ros.sim.shapes import SPHERE
from rtp_ros.sim.world import World

_APART_M = 0.1


class SymbolicSimulator:
    """A `Robot` without physics. Moves work unless they plainly cannot, or are doomed."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._scene = replace(world.scene, objects=tuple(map(world.apparent, world.scene.objects)))
        unlisted = (s for s in world.scene.containers if not world.scene.find(s.name))
        containers = (_as_object(space, world.scene) for space in unlisted)
        self._scene = replace(self._scene, objects=(*self._scene.objects, *containers))
        self._cracked: set[str] = set()
        self._visited = {self._scene.here}
        self._unopened = {space.name for space in self._scene.drawers}

    @property
    def truth(self) -> Scene:
        """The scene as if every room had been searched. It is only for scoring."""
        return replace(self._scene, searched=tuple(room.name for room in self._scene.rooms))

    def observe(self, cancel: Cancel) -> Scene:
        """Returns the scene, without what is in unvisited rooms or unopened drawers."""
        seen = (item for item in self._scene.objects if item.room in self._visited)
        seen = (item for item in seen if item.place not in self._unopened)
        held = self._scene.held
        spaces = (s for s in self._scene.compartments if not (held and held.name == s.name))
        return replace(self._scene, objects=tuple(seen), compartments=tuple(spaces))

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        """Applies an action to the scene at once, and reports it as the executor would."""
        seen, scene, doomed = scene, self._scene, self._world.dooms(action)
        if isinstance(action, Go):
            if doomed:
                return Report(Outcome.FAILED, Cause.OBSTRUCTED, "the way is blocked")
            self._scene = scene.entered(action.room)
            self._visited.add(action.room)
            return Report(Outcome.SUCCEEDED)
        if isinstance(action, Relate):
            return self._relate(action, replace(self._scene, origins=seen.origins))
        if isinstance(action, SlideDrawer):
            return self._slide(action, doomed)
        if not isinstance(action, Pick | Place):
            self._scene = verb_of(action).expected(action, scene)
            if self._scene == scene:
                return Report(Outcome.REFUSED, Cause.FORBIDDEN, "that needs a world with physics")
            return Report(Outcome.SUCCEEDED)
        name = action.subject
        if isinstance(action, Pick):
            if (
                (item := scene.find(name)) is None
                or lying_on(item, scene)
                or scene.is_shut(item.place)
            ):
                return Report(Outcome.REFUSED, Cause.OBSTRUCTED, f"the {name} cannot be reached")
            if doomed and self._world.hidden(name).slippery:
                return Report(Outcome.FAILED, Cause.SLIPPED, f"the {name} slipped")
            self._cracked |= {name} if doomed else set()
            crushed = doomed and self._world.hidden(name).fragile
            self._scene = _with_broken(scene, name) if crushed else scene.moved(name, HAND)
            return Report(Outcome.SUCCEEDED)

        space, held = scene.compartment(action.place), scene.held
        if scene.is_shut(action.place):
            return Report(Outcome.REFUSED, Cause.OBSTRUCTED, f"the {action.place} is closed")
        if (
            space
            and held
            and (not has_room(scene, space.name, held) or space.clearance(held.size) <= 0)
        ):
            return Report(Outcome.REFUSED, Cause.NO_PATH, f"there is no room in {space.name}")
        if doomed:
            return Report(Outcome.FAILED, Cause.CONTACT, f"the {name} met something")
        return self._let_go(name, _set_down(scene, name, action.place))

    def _relate(self, action: Relate, scene: Scene) -> Report:
        """Puts or pushes a thing on or beside another. What is put on a sphere slides off."""
        after = verb_of(action).expected(action, scene)
        base = self._world.bodies.get(action.reference)
        if after == scene:
            return Report(Outcome.REFUSED, Cause.OBSTRUCTED, "no spot or way is free")
        if action.relation == ON and base and base.entry.shape == SPHERE:
            after = _set_down(scene, action.subject, scene.place_on(TABLE))
        return self._let_go(action.subject, replace(after, origins=()))

    def _slide(self, action: SlideDrawer, is_stuck: bool) -> Report:
        """Opens or shuts a drawer. A thing that is taller than it looks stops it at the cabinet."""
        scene, name = self._scene, action.drawer
        if scene.held or not ((drawer := scene.compartment(name)) and drawer.slide):
            return Report(
                Outcome.REFUSED, Cause.NO_PATH, f"the hand is full, or {name} is no drawer"
            )
        if why := (why_not_open if action.state == OPEN else why_not_shut)(scene, drawer):
            return Report(Outcome.REFUSED, Cause.OBSTRUCTED, why)
        heights = {item.name: item.size.z for item in self._world.scene.objects}
        mouths_m = [
            drawer.pose.to_local(*item.pose[:2])[0] + (drawer.size.x + item.size.width) / 2
            for item in scene.load_of(name)
            if action.state != OPEN and heights.get(item.name, 0.0) > drawer.slide.clear_m
        ]
        if is_stuck or mouths_m:
            self._scene = slid(scene, name, max(mouths_m, default=drawer.slide.out_m))
            return Report(Outcome.FAILED, Cause.CONTACT, f"the {name} stuck")
        self._scene = verb_of(action).expected(action, scene)
        self._unopened.discard(name)
        return Report(Outcome.SUCCEEDED)

    def _let_go(self, name: str, after: Scene) -> Report:
        self._scene = _with_broken(after, name) if name in self._cracked else after
        return Report(Outcome.SUCCEEDED)


def _as_object(space: Compartment, scene: Scene) -> SceneObject:
    """Returns a container as an object, since perception lists it as one too."""
    size, shape = space.outer or space.size, CYLINDER if space.is_round else BOX
    pose = space.pose._replace(z=space.pose.z + space.size.z - size.z)
    table = room.table if (room := scene.room(space.room)) else TABLE
    return SceneObject(space.name, "", shape, size, pose, table, room=space.room)


def _set_down(scene: Scene, name: str, place: str) -> Scene:
    """Gives the object a pose there, except on a shelf, which so never fills up."""
    item, space = scene.find(name), scene.compartment(place)
    if item is None or (space and space.several and not (space.outer or space.slide)):
        return scene.moved(name, place)
    if space:
        spots = (
            free_spots(space, item.size, neighbours(scene, place, item)) if space.several else ()
        )
        return scene.posed(name, place, (*spots, space.pose)[0])
    # The table has no edge, so there is always room beyond all the other things.
    others = obstacles(item, scene)
    edge = max((other.pose.y + other.size.length for other in others), default=item.pose.y)
    z = min((o.pose.z for o in scene.objects if o.place == place), default=item.pose.z)
    return scene.posed(name, place, item.pose._replace(y=edge + item.size.length + _APART_M, z=z))


def _with_broken(scene: Scene, name: str) -> Scene:
    objects = (replace(o, broken=True) if o.name == name else o for o in scene.objects)
    return replace(scene, objects=tuple(objects))
