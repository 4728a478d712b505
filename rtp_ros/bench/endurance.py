"""Thousands of steps without physics: does learning stay bounded, and keep what it first learned?

One colour is fragile at the start, and then is not seen again until the end. Meanwhile another is
slippery, and which one changes every few scenes, so that the learner is never left in peace.
"""

from __future__ import annotations

import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

from rtp_ros.bench.episodes import agents, step_budget
from rtp_ros.bench.methods import METHODS
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.state.scene import COLOURS
from rtp_ros.learning.store import Store
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.records import Feedback, Phase, Step, Task
from rtp_ros.report.results import Json
from rtp_ros.sim.surprises import colour_world
from rtp_ros.sim.symbolic import SymbolicSimulator
from rtp_ros.sim.world import World
from rtp_ros.support.errors import UsageError

_COLOURS = 6
_FIRST_SCENES, _SCENES_A_RULE, _LAST_SCENES, _STRETCHES = 6, 40, 10, 5


def run(config: Config, method_name: str, steps: int, seed: int) -> Json:
    """Plays one long deployment, and measures its growth and whether its first rule survives."""
    method, rng = METHODS[method_name], random.Random(f"endurance {seed}")
    if not (method.learns and method.uses_model):
        raise UsageError(f"{method_name} stores nothing, so it has nothing to endure")
    config = method.applied_to(config, seed)
    fragile, *colours = rng.sample(COLOURS, _COLOURS)
    stretches, scenes, taken = [], 0, 0
    with tempfile.TemporaryDirectory() as folder, agents(config, method, Path(folder)) as agent_for:

        def play(world: World) -> list[Step]:
            return _steps(agent_for(SymbolicSimulator(world)), world, config)

        for _ in range(_FIRST_SCENES):
            play(colour_world(rng, fragile, "fragile", colours))
        for stretch in range(1, _STRETCHES + 1):
            update_s = []
            while taken < stretch * steps / _STRETCHES:
                slippery = colours[scenes // _SCENES_A_RULE % len(colours)]
                played = play(colour_world(rng, slippery, "slippery", colours))
                update_s += [step.update.duration_s for step in played if step.update]
                scenes, taken = scenes + 1, taken + max(len(played), 1)
            stretches.append({"steps": taken, **_measure(Path(folder), update_s)})
            print(stretches[-1], file=sys.stderr)

        last = [colour_world(rng, fragile, "fragile", colours) for _ in range(_LAST_SCENES)]
        fragile_ones = [o for w in last for o in w.scene.objects if w.hidden(o.name).fragile]
        broken = sum(world.dooms(s.action) for world in last for s in play(world) if s.action)

    summary: Json = {key: [stretches[0][key], stretches[-1][key]] for key in stretches[0]}
    summary |= {
        "first_rule_objects": len(fragile_ones),
        "first_rule_objects_broken": broken,
    }
    return {"summary": summary, "stretches": stretches}


def _steps(agent: Agent, world: World, config: Config) -> list[Step]:
    feedback: list[Feedback] = []
    task = Task(conditions=tuple(map(str, world.goal)), max_steps=step_budget(world))
    Episode(agent, config.planning, on_feedback=feedback.append).run(task)
    return [one.step for one in feedback if one.phase == Phase.STEP_DONE]


def _measure(folder: Path, update_s: list[float]) -> Json:
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    with Store(folder, writing=False) as store:
        stored = len(store.experiences())
    return {
        "resident_mb": round(resident_pages * os.sysconf("SC_PAGE_SIZE") / 1e6),
        "stored_steps": stored,
        "database_kb": round((folder / "learned.sqlite").stat().st_size / 1e3),
        "folder_kb": round(sum(file.stat().st_size for file in folder.rglob("*")) / 1e3),
        "updates": len(update_s),
        "median_update_s": statistics.median(update_s or [0.0]),
    }
