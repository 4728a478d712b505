"""Twenty everyday things into a partly filled, front-open shelf, by the whole loop."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.bench.episodes import run_deployment, wilson_interval
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.scene import RESERVED_PLACES
from rtp_ros.report.results import Json
from rtp_ros.sim.everyday import OUT_OF_REACH, TOO_WIDE, shelf_worlds


def play(config: Config, method: str, seed: int, film: bool = False) -> list[Json]:
    """The stack gets no labels, so it knows no name or size beforehand."""
    worlds = [
        replace(world, workcell=world.workcell.model_copy(update={"labels": ()}))
        for world in shelf_worlds(seed)
    ]
    episodes = run_deployment(config, method, seed, worlds, film=film)
    for world, episode in zip(worlds, episodes, strict=True):
        objects = [o for o in world.scene.objects if o.name not in (TOO_WIDE, OUT_OF_REACH)]
        stowed = {name for name, place in episode["final"].items() if place not in RESERVED_PLACES}
        stowed -= set(episode["toppled"])
        episode["put_away"] = {o.name: o.name in stowed for o in objects if not o.stowed}
        episode["upset"] = [o.name for o in objects if o.stowed and o.name not in stowed]
    return episodes


def summarise(episodes: Sequence[Json]) -> Json:
    """Returns the share of objects put away upright, and counts of mishaps and refusals."""
    outcomes = [done for episode in episodes for done in episode["put_away"].values()]
    by_seed: dict[int, int] = {}
    for episode in episodes:
        by_seed[episode["seed"]] = by_seed.get(episode["seed"], 0) + sum(
            episode["put_away"].values()
        )
    return {
        "objects": len(outcomes),
        "put_away_upright": sum(outcomes) / len(outcomes),
        "put_away_95_interval": wilson_interval(sum(outcomes), len(outcomes)),
        "worst_seed_of_20": min(by_seed.values()),
        "toppled": sum(len(episode["toppled"]) for episode in episodes),
        "upset_on_the_shelf": sum(len(episode["upset"]) for episode in episodes),
        "scenes": len(episodes),
        "scenes_naming_too_wide": sum("too wide for the hand" in e["error_msg"] for e in episodes),
        "scenes_naming_out_of_reach": sum("is out of reach" in e["error_msg"] for e in episodes),
    }
