"""How often a feasible pick-and-place works, with no model: each object into a place it fits."""

from __future__ import annotations

import math
import random
from typing import Any

from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.domains.tabletop.state.scene import FEASIBLE_CLEARANCE_M, TABLE
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.robot.envelope import USUAL_REACH, size_scale, usable_reach
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.planning import MotionPlanner
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.generator import cupboard_world, scaled_cupboard_world
from rtp_ros.sim.truth import final_places, true_scene
from rtp_ros.sim.world import World
from rtp_ros.support.errors import TaskError, UsageError

_USUAL_OPENING_M = 0.08
_BARE = {"workcell": Workcell()}


def measure(config: Config, seed: int) -> dict[str, Any]:
    """Fills the cupboard in a random order, each object in the tightest free place that it fits."""
    world, rng, moves = world_for(config, seed), random.Random(seed), []
    near, far = world.file.reach or (0.0, math.inf)
    in_reach = [s for s in world.scene.compartments if near <= math.hypot(*s.pose[:2]) <= far]
    with SimulatedCell(world, config) as cell:
        for item in rng.sample(world.scene.objects, len(world.scene.objects)):
            taken = final_places(true_scene(cell.simulation)).values()
            spaces = [
                space
                for space in in_reach
                if space.name not in taken and space.clearance(item.size) >= FEASIBLE_CLEARANCE_M
            ]
            if spaces:
                place = min(spaces, key=lambda space: space.size.area).name
                problem = _move(cell, item.name, place)
                ok = final_places(true_scene(cell.simulation))[item.name] == place
                moves.append({"move": f"{item.name} to {place}", "ok": ok, "problem": problem})
    return {"seed": seed, "reach": world.workcell.reach, "moves": moves}


def with_reach(config: Config) -> Config:
    """Returns the config with the arm's measured reach, unless it gives a `workcell.reach`."""
    if config.workcell.reach != USUAL_REACH:
        return config
    if not (reach := usable_reach(MotionPlanner(config.model_copy(update=_BARE)))):
        raise UsageError("arm: it cannot work pointing down at a table that is level with its base")
    return config.changed(workcell={"reach": reach})


def world_for(config: Config, seed: int) -> World:
    """Returns the seed's cupboard, scaled to `workcell.reach` and to the gripper's opening."""
    reach = config.workcell.reach
    scale = min(size_scale(reach[1]), Fingers(config.arm).widest_m / _USUAL_OPENING_M)
    if reach == USUAL_REACH and scale == 1:
        return cupboard_world(seed)
    return scaled_cupboard_world(seed, reach, scale)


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
    """Returns the number of moves, and the share that succeeded."""
    moves = [move for scene in scenes for move in scene["moves"]]
    return {"moves": len(moves), "succeeded": sum(move["ok"] for move in moves) / len(moves)}
