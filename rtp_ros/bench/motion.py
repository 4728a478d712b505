"""How often a feasible pick-and-place works, with no model: each object into a place it fits."""

from __future__ import annotations

import random
from typing import Any

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.domains.tabletop.state.scene import FEASIBLE_CLEARANCE_M, TABLE
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.generator import cupboard_world
from rtp_ros.sim.truth import final_places, true_scene
from rtp_ros.support.errors import TaskError


def measure(config: Config, seed: int) -> dict[str, Any]:
    """Fills the cupboard in a random order, each object in the tightest free place that it fits."""
    world, rng, moves = cupboard_world(seed), random.Random(seed), []
    with SimulatedCell(world, config) as cell:
        for item in rng.sample(world.scene.objects, len(world.scene.objects)):
            taken = final_places(true_scene(cell.simulation)).values()
            spaces = [
                space
                for space in world.scene.compartments
                if space.name not in taken and space.clearance(item.size) >= FEASIBLE_CLEARANCE_M
            ]
            if spaces:
                place = min(spaces, key=lambda space: space.size.area).name
                problem = _move(cell, item.name, place)
                ok = final_places(true_scene(cell.simulation))[item.name] == place
                moves.append({"move": f"{item.name} to {place}", "ok": ok, "problem": problem})
    return {"seed": seed, "moves": moves}


def _move(cell: SimulatedCell, name: str, place: str) -> str:
    cancel = Cancel()
    try:
        for action in (Pick(name, Grip.NORMAL), Place(name, place)):
            report = cell.execute(action, cell.observe(cancel), cancel)
            if report.outcome != Outcome.SUCCEEDED:
                cell.execute(Place(name, TABLE), cell.observe(cancel), cancel)
                return report.detail
    except TaskError as error:
        return str(error)
    return ""


def summarise(scenes: list[dict[str, Any]]) -> dict[str, Any]:
    moves = [move for scene in scenes for move in scene["moves"]]
    return {"moves": len(moves), "succeeded": sum(move["ok"] for move in moves) / len(moves)}
