"""The conditions that score a run in a world."""

from __future__ import annotations

from dataclasses import replace

from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import check_goal
from rtp_ros.domains.tabletop.state.scene import CLOSED, CUPBOARD, OPEN, Scene
from rtp_ros.sim.layout import LayoutError
from rtp_ros.sim.world_file import WorldFile
from rtp_ros.support.errors import TaskError


def goal_of(file: WorldFile, scene: Scene) -> tuple[Condition, ...]:
    """Returns a file's goal, checked against a scene that lists the containers as objects too."""
    if file.goal is None:
        containers = {space.name for space in scene.containers}
        if not (things := [item for item in scene.objects if item.name not in containers]):
            raise LayoutError("objects: there is nothing to move but containers; give a goal")
        if not (scene.compartments or scene.rooms):
            raise LayoutError("goal: give one, or add a cupboard or a container to put things in")
        return tuple(Condition(item.name, CUPBOARD) for item in things)
    try:
        goal = tuple(_condition(text, scene) for text in file.goal)
        states = tuple(str(condition) for condition in goal if condition.state)
        check_goal(goal, replace(scene, searched=tuple(scene.unsearched), states=states))
    except TaskError as error:
        raise LayoutError(f"goal: {error}") from error
    drawers = {entry.name for entry in file.furniture}
    for condition in goal:
        if condition.subject in drawers and condition.state not in (OPEN, CLOSED):
            raise LayoutError(f"goal: '{condition}': a drawer is either {OPEN} or {CLOSED}")
    return goal


def _condition(text: str, scene: Scene) -> Condition:
    """Parses a condition, and takes text that is none for a state that a skill makes.

    A world cannot know the config's skills. Text that ends like a mistyped placing, with an object,
    a place or `in`, is still refused.
    """
    try:
        return Condition.parse(text)
    except TaskError:
        words = " ".join(text.lower().split())
        names = (*(item.name for item in scene.objects), *scene.places, CUPBOARD)
        if " " not in words or f" {words}".endswith(tuple(f" {n}" for n in (*names, "in"))):
            raise
        return Condition.of_state(words)
