"""Whole episodes: the loop on rendered images and contact physics, scored by ground truth."""

from __future__ import annotations

import contextlib
import functools
import statistics
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scipy.stats import binomtest

from rtp_ros.bench.classical import Classical
from rtp_ros.bench.methods import METHODS, Method
from rtp_ros.bench.operator import answer_one
from rtp_ros.bench.random_policy import random_completion_rate
from rtp_ros.bench.retrieval import Retrieval
from rtp_ros.bench.wrong_verdicts import Misinformed
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.assembly import Assembly
from rtp_ros.domains.tabletop.models.policy import ModelPolicy
from rtp_ros.domains.tabletop.models.pretrained import Pretrained
from rtp_ros.domains.tabletop.models.reflector import ModelReflector
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.skills.registry import verb_of
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.domains.tabletop.state.protocols import Robot
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.llm.settings import Model
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.records import Feedback, Phase, Result, Task
from rtp_ros.report.results import Json, result_json, step_json, truth_json
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.generator import cupboard_world
from rtp_ros.sim.recording import Recording, Sampler
from rtp_ros.sim.truth import SETTLING_S, final_places, is_upright, true_scene
from rtp_ros.sim.world import World, load_world
from rtp_ros.support.errors import ErrorCode


def step_budget(world: World) -> int:
    """1.5 times the fewest steps, which in a generated world are a pick and a place an object."""
    return 3 * len(world.scene.objects)


_loaded = functools.cache(Pretrained)


def load_model(settings: Model) -> Pretrained:
    """Once in a process, whatever the back end."""
    return _loaded(settings.model_copy(update={"backend": "local"}))


def cupboard(config: Config, method: str, seed: int, film: bool = False) -> list[Json]:
    """Plays the generated world of a seed."""
    world = cupboard_world(seed)
    budget = step_budget(world)
    (episode,) = run_deployment(config, method, seed, [world], budget, film)
    return [episode | {"random_completion": random_completion_rate(world.scene, budget)}]


def worlds(
    files: Sequence[Path], config: Config, method: str, seed: int, film: bool = False
) -> list[Json]:
    """Plays the worlds in order, as one deployment."""
    stream = [load_world(file, seed) for file in files]
    episodes = run_deployment(config, method, seed, stream, film=film)
    return [{"world": str(file), **episode} for file, episode in zip(files, episodes, strict=True)]


def run_deployment(
    config: Config,
    method_name: str,
    seed: int,
    stream: Sequence[World],
    max_steps: int = 0,
    film: bool = False,
) -> list[Json]:
    """Plays worlds from the starting adapters, and keeps what is learned from one to the next.

    With `film`, each episode also has its `footage`, which is rendered once it is over.
    """
    method = METHODS[method_name]
    config, episodes = method.applied_to(config, seed), []
    worlds: dict[str, World] = {}
    with tempfile.TemporaryDirectory() as folder, agents(config, method, Path(folder)) as agent_for:
        for world in stream:
            # With no model to read an instruction, the goal is typed in as conditions.
            conditions = () if method.uses_model else tuple(map(str, world.goal))
            task = Task(world.file.instruction, conditions, max_steps)
            recording = Recording(world, config.arm)
            with SimulatedCell(world, config) as cell:
                if film:
                    cell.simulation.after_tick = Sampler(cell.simulation, recording.add)
                agent = replace(agent_for(cell), limits=cell.limits)
                episode = _run(agent, cell, config, task, recording.end_step)
            if film:
                episode["footage"] = recording.footage()
            worlds[episode["episode_id"]] = world
            if method.asks and isinstance(agent.learner, ReflectiveLearner):
                answer_one(agent.learner, worlds)
            lessons = agent.learner.adopt().lessons if agent.learner else ()
            episode["lessons"] = [f"{lesson.claim} ({lesson.evidence})" for lesson in lessons]
            episodes.append({"method": method_name, "seed": seed, **episode})
    return episodes


@contextlib.contextmanager
def agents(config: Config, method: Method, folder: Path) -> Iterator[Callable[[Robot], Agent]]:
    """A method's parts, which learn in `folder`, and serve one robot after another."""
    if not method.uses_model:
        classical = Classical()
        yield lambda robot: Agent(robot, None, classical, PlainMonitor(), learner=classical)
        return
    pretrained, changes = load_model(config.model), dict[str, Any]()
    with contextlib.closing(Assembly(config, folder, pretrained=pretrained)) as whole:
        if not method.scores:
            changes["reflector"] = None
        elif not method.model_scores:
            changes["reflector"] = ModelReflector(pretrained.prior, None)
        elif method.retrieves:
            nearest = Retrieval(whole.learner.store, config.model)
            changes["policy"] = ModelPolicy(pretrained.scorer, config.planning, nearest)
            changes["reflector"] = ModelReflector(pretrained.prior, pretrained.scorer, nearest)
        if not method.learns:
            changes["learner"] = None
        elif share := method.wrong_verdicts:
            changes["learner"] = Misinformed(whole.learner, share, config.planning.seed)
        yield lambda robot: replace(whole.agent(robot), **changes)


def claims(agent: Agent) -> list[str]:
    """Returns the lessons that are in force, without their evidence."""
    return [str(lesson.claim) for lesson in agent.learner.adopt().lessons] if agent.learner else []


def _run(
    agent: Agent, cell: SimulatedCell, config: Config, task: Task, on_step: Callable[[], None]
) -> Json:
    record: Json = {"instruction": task.instruction, "conditions": [], "steps": []}
    record["lessons_before"] = claims(agent)

    def on_feedback(feedback: Feedback) -> None:
        record["conditions"] = [str(condition) for condition in feedback.conditions]
        if feedback.phase == Phase.STEP_DONE and (action := feedback.step.action):
            truly_ok = verb_of(action).has_come_true(action, true_scene(cell.simulation))
            more = {"truly_ok": truly_ok, "lessons": claims(agent)}
            record["steps"].append(step_json(feedback.step) | more)
            on_step()

    try:
        result = Episode(agent, config.planning, on_feedback=on_feedback).run(task)
    except Exception as error:  # a crash is a failure, and stays in the score
        traceback.print_exc()
        result = Result(False, ErrorCode.INTERNAL_ERROR, repr(error))
    cell.simulation.sleep(SETTLING_S)
    truth = true_scene(cell.simulation)
    crashed = result.error_code == ErrorCode.INTERNAL_ERROR
    success = not crashed and not unmet(cell.simulation.world.goal, truth)
    record["toppled"] = [o.name for o in truth.objects if not is_upright(cell.simulation, o)]
    return result_json(result) | truth_json(success, final_places(truth)) | record


def wilson_interval(successes: int, trials: int) -> list[float]:
    """Returns the 95% interval of a rate of success."""
    interval = binomtest(successes, trials).proportion_ci(method="wilson")
    return [float(interval.low), float(interval.high)]


def summarise(episodes: Sequence[Json]) -> Json:
    """Returns the figures that every suite with physics has."""
    steps = [step for episode in episodes for step in episode["steps"]]
    claimed = [step for step in steps if step["ok"]]
    updates = [step["update"] for step in steps if step["update"]]
    successes = sum(episode["success"] for episode in episodes)
    objects = sum(len(episode["final"]) for episode in episodes) or 1  # there may be only a drawer
    summary = {
        "episodes": len(episodes),
        "success": successes / len(episodes),
        "success_95_interval": wilson_interval(successes, len(episodes)),
        "fit": sum(episode["fit"] * len(episode["final"]) for episode in episodes) / objects,
        "steps": len(steps),
        "steps_an_object": len(steps) / objects,
        "steps_judged_successful": len(claimed),
        "steps_falsely_judged_successful": sum(not step["truly_ok"] for step in claimed),
        "episodes_falsely_believed": sum(e["believed_success"] > e["success"] for e in episodes),
        "updates_accepted": sum(update["accepted"] for update in updates),
        "updates_rejected": sum(not update["accepted"] for update in updates),
        "median_decide_s": statistics.median([step["decide_s"] for step in steps] or [0]),
    }
    if "random_completion" in episodes[0]:
        summary["random_completion"] = statistics.mean(e["random_completion"] for e in episodes)
    return summary
