"""How hard a scene is: how often placing at random, where things fit, completes it in time."""

from __future__ import annotations

import random

from rtp_ros.domains.tabletop.state.scene import FEASIBLE_CLEARANCE_M, TABLE, Scene, SceneObject


def random_completion_rate(scene: Scene, max_steps: int, tries: int = 200) -> float:
    """Returns the share of random tries that complete the scene, if no move ever fails."""
    rng = random.Random(0)
    return sum(_completes(scene, max_steps, rng) for _ in range(tries)) / tries


def _completes(scene: Scene, max_steps: int, rng: random.Random) -> bool:
    places = {item.name: item.place for item in scene.objects}

    def fitting(item: SceneObject) -> list[str]:
        spaces = scene.compartments
        return [s.name for s in spaces if s.clearance(item.size) >= FEASIBLE_CLEARANCE_M]

    def free(item: SceneObject) -> list[str]:
        return [name for name in fitting(item) if name not in places.values()]

    for _ in range(max_steps // 2):
        waiting = [item for item in scene.objects if places[item.name] == TABLE]
        # When nothing on the table fits a free place, a stowed object is moved out of the way.
        needed = {name for item in waiting for name in fitting(item)}
        blocking = [item for item in scene.objects if places[item.name] in needed]
        if not (choices := [item for item in waiting if free(item)] or blocking):
            break
        item = rng.choice(choices)
        places[item.name] = rng.choice(free(item) or [TABLE])
    return TABLE not in places.values()
