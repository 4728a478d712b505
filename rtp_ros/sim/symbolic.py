"""A world without physics or a camera, for runs of thousands of steps."""

from __future__ import annotations

from dataclasses import replace

from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.actions import Action, Go, Pick, Place
from rtp_ros.domains.tabletop.state.scene import HAND, Scene
from rtp_ros.domains.tabletop.state.spots import has_room
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report
from rtp_ros.sim.world import World


class SymbolicSimulator:
    """A `Robot`. Moves work unless they plainly cannot, or a hidden property dooms them."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._scene = replace(world.scene, objects=tuple(map(world.apparent, world.scene.objects)))
        self._cracked: set[str] = set()
        self._visited = {self._scene.here}

    @property
    def truth(self) -> Scene:
        """The scene as if every room had been searched. It is only for scoring."""
        return replace(self._scene, searched=tuple(room.name for room in self._scene.rooms))

    def observe(self, cancel: Cancel) -> Scene:
        seen = (item for item in self._scene.objects if item.room in self._visited)
        return replace(self._scene, objects=tuple(seen))

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        scene, doomed = self._scene, self._world.dooms(action)
        if isinstance(action, Go):
            if doomed:
                return Report(Outcome.FAILED, Cause.OBSTRUCTED, "the way is blocked")
            self._scene = scene.entered(action.room)
            self._visited.add(action.room)
            return Report(Outcome.SUCCEEDED)
        if not isinstance(action, Pick | Place):
            self._scene = verb_of(action).expected(action, scene)
            if self._scene == scene:
                return Report(Outcome.REFUSED, Cause.FORBIDDEN, "that needs a world with physics")
            return Report(Outcome.SUCCEEDED)
        name = action.subject
        if isinstance(action, Pick):
            if doomed and self._world.hidden(name).slippery:
                return Report(Outcome.FAILED, Cause.SLIPPED, f"the {name} slipped")
            self._cracked |= {name} if doomed else set()
            crushed = doomed and self._world.hidden(name).fragile
            self._scene = _with_broken(scene, name) if crushed else scene.moved(name, HAND)
            return Report(Outcome.SUCCEEDED)

        space, held = scene.compartment(action.place), scene.held
        if (
            space
            and held
            and (not has_room(scene, space.name, held) or space.clearance(held.size) <= 0)
        ):
            return Report(Outcome.REFUSED, Cause.NO_PATH, f"there is no room in {space.name}")
        if doomed:
            return Report(Outcome.FAILED, Cause.CONTACT, f"the {name} met something")
        placed = scene.moved(name, action.place)
        self._scene = _with_broken(placed, name) if name in self._cracked else placed
        return Report(Outcome.SUCCEEDED)


def _with_broken(scene: Scene, name: str) -> Scene:
    objects = (replace(o, broken=True) if o.name == name else o for o in scene.objects)
    return replace(scene, objects=tuple(objects))
