"""What a goal's relations and the stacks in a scene say of each object: whether it has to move,
whether it lies in the way, and whether it must wait for another."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.relations import ON, ORIGIN, is_related, lying_on
from rtp_ros.domains.tabletop.state.rests import occupants, rests_for
from rtp_ros.domains.tabletop.state.scene import HAND, TABLE, Scene, SceneObject


class Arrangement:
    """Which objects must move, lie in the way or must wait, given a goal's relations."""

    def __init__(
        self, scene: Scene, goal: Sequence[Condition], can_move: Callable[[SceneObject], bool]
    ) -> None:
        """Analyses a settled goal. Nothing is uncovered or waited for unless it `can_move`."""
        self._scene = scene
        self._wanted = [c for c in goal if c.relation and not c.negated]
        unmet = [c for c in goal if not c.holds(scene)]
        self.misplaced = {c.subject for c in unmet}
        """The objects of which some condition does not hold."""
        lost = {c.subject for c in unmet if is_lost(c.reference, scene) and not c.negated}
        moving = [o for o in scene.objects if o.name in self.misplaced - lost and can_move(o)]
        covers = [other for item in moving for other in lying_on(item, scene)]
        for item in moving:
            for one in self.wanted(item.name):
                covers += self._taking_up(one, item) if one.relation == ON and one in unmet else ()
        self.in_the_way = {item.name for item in covers}
        """What lies on an object that has to move, or on a top that another needs."""
        self._moving = {item.name for item in moving} | self.in_the_way
        self._moving |= {item.name for item in scene.objects if item.place == HAND}
        self._depends_on: dict[str, set[str]] = {}
        # If two things are each to be beside the other, only one may wait, or neither would move.
        for one in sorted(self._wanted, key=lambda c: c.relation != ON):
            if one.subject not in self._references_of(one.reference):
                self._depends_on.setdefault(one.subject, set()).add(one.reference)

    def wanted(self, name: str) -> list[Condition]:
        """Returns the relations that the goal asks an object to have."""
        return [one for one in self._wanted if one.subject == name]

    def waits(self, name: str) -> bool:
        """Returns whether what it is to be on or beside has yet to move."""
        return not self._moving.isdisjoint(self._references_of(name))

    def _references_of(self, name: str) -> set[str]:
        direct = self._depends_on.get(name, set())
        return direct.union(*map(self._references_of, direct))

    def _taking_up(self, wanted: Condition, item: SceneObject) -> list[SceneObject]:
        """Returns what leaves the object no room on its reference, and is not to stay there."""
        scene, base = self._scene, self._scene.find(wanted.reference)
        if base is None or rests_for(item, ON, base.name, scene):
            return []
        staying = {c.subject for c in self._wanted if (c.relation, c.reference) == (ON, base.name)}
        leaving = [other for other in occupants(base, scene) if other.name not in staying]
        return [one for other in leaving for one in (other, *lying_on(other, scene))]


def can_meet(
    item: SceneObject, relation: str, reference: str, goal: Sequence[Condition], scene: Scene
) -> bool:
    """Returns whether a spot is free for one relation, and the best suits the object's others."""
    own = [one for one in goal if one.subject == item.name and one.relation]
    if not (rests := rests_for(item, relation, reference, scene)) or len(own) == 1:
        return bool(rests)
    place = scene.place_on(reference if relation == ON else TABLE)
    there, then = replace(item, place=place, pose=rests[0]), scene.posed(item.name, place, rests[0])
    return all(is_related(there, one.relation, one.reference, then) != one.negated for one in own)


def is_lost(name: str, scene: Scene) -> bool:
    """Returns whether a named object or container is broken, or is nowhere that is yet unseen."""
    if item := scene.find(name):
        return item.broken
    return name not in ("", ORIGIN, *scene.places) and not scene.unsearched
