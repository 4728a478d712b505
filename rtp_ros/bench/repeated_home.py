"""`rtp bench household --repeated`: plays one home's tasks in turn, and marks them by ground truth.

There is no physics, and goals are typed in as conditions, so only planning and learning are tested.
"""

from __future__ import annotations

import tempfile
import traceback
from collections.abc import Sequence
from pathlib import Path

from rtp_ros.bench.episodes import agents
from rtp_ros.bench.methods import METHODS
from rtp_ros.bench.operator import answer_one
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place, parse_action
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.learning import behavior
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.llm import meaning
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Feedback, Phase, Result, Task
from rtp_ros.report.results import Json, result_json, step_json
from rtp_ros.sim.household import HouseholdTask
from rtp_ros.sim.repeated_home import TASKS, RepeatedHome, repeated_home
from rtp_ros.sim.symbolic import SymbolicSimulator
from rtp_ros.sim.world import World
from rtp_ros.support.errors import ErrorCode


def play(config: Config, methods: Sequence[str], fold: str, seed: int) -> list[Json]:
    """Plays a deployment with each method. They share the cached lines and the names' vectors."""
    home = repeated_home({t.name: t.properties for t in behavior.things() if t.fold == fold}, seed)
    if encoder := meaning.shared(config.model, config.learning.meaning):
        # One batch is faster than many, and a name's vector does not depend on the others.
        encoder.of([item.name for task in home.tasks for item in task.world.scene.objects])
    return [episode for method in methods for episode in deploy(config, method, home, seed)]


def deploy(config: Config, method_name: str, home: RepeatedHome, seed: int) -> list[Json]:
    """Plays the tasks in order, and keeps what is learned from each one to the next."""
    method = METHODS[method_name]
    config, episodes = method.applied_to(config, seed), []
    rules = {"slips": home.slips, "cracks": home.cracks, "covered": home.covered}
    worlds: dict[str, World] = {}
    with tempfile.TemporaryDirectory() as folder, agents(config, method, Path(folder)) as agent_for:
        for number, task in enumerate(home.tasks):
            simulator = SymbolicSimulator(task.world)
            episode = _run(agent := agent_for(simulator), simulator, task, config)
            worlds[episode["episode_id"]] = task.world
            if method.asks and isinstance(agent.learner, ReflectiveLearner):
                answer_one(agent.learner, worlds)
            lessons = agent.learner.adopt().lessons if agent.learner else ()
            about = {
                "method": method_name,
                "seed": seed,
                "rules": rules,
                "second_half": number >= TASKS / 2,
                "fewest_steps": task.fewest_steps,
                "marks": mark(episode, task.world),
                "lessons": [f"{lesson.claim} ({lesson.evidence})" for lesson in lessons],
            }
            episodes.append(about | episode)
    return episodes


def mark(episode: Json, world: World) -> dict[str, int]:
    """Counts the failures that each rule caused, and the needless grips on things under no rule.

    A crack counts at the grip that made it, whether or not the robot ever found out.
    """
    tried = [
        parse_action(step["action"])
        for step in episode["steps"]
        if not step["verdict"] or step["verdict"]["outcome"] != Outcome.REFUSED
    ]
    picks = [action for action in tried if isinstance(action, Pick)]
    doomed = [pick.subject for pick in picks if world.dooms(pick)]
    first_grips = {pick.subject: pick.grip for pick in reversed(picks)}
    hidden = {item.name: world.hidden(item.name) for item in world.scene.objects}
    if episode["error_code"] == ErrorCode.INTERNAL_ERROR:
        # A crash must not look like a task without mistakes.
        doomed += hidden.keys() - first_grips.keys()
    plain = [name for name in first_grips if not (hidden[name].slippery or hidden[name].brittle)]
    return {
        "slips": sum(hidden[name].slippery for name in doomed),
        "cracks": sum(hidden[name].brittle for name in set(doomed)),
        "lids": sum(isinstance(action, Place) and world.dooms(action) for action in tried),
        "plain_things": len(plain),
        "needless_grips": sum(first_grips[name] != Grip.NORMAL for name in plain),
    }


def _run(agent: Agent, simulator: SymbolicSimulator, task: HouseholdTask, config: Config) -> Json:
    feedback: list[Feedback] = []
    typed = Task(conditions=tuple(map(str, task.world.goal)), max_steps=task.step_budget)
    episode = Episode(agent, config.planning, on_feedback=feedback.append)
    try:
        result = episode.run(typed)
    except Exception as error:  # a crash is a failure, and stays in the score
        traceback.print_exc()
        result = Result(False, ErrorCode.INTERNAL_ERROR, repr(error), episode.id)
    crashed = result.error_code == ErrorCode.INTERNAL_ERROR
    return result_json(result) | {
        "success": not crashed and not unmet(task.world.goal, simulator.truth),
        "steps": [step_json(one.step) for one in feedback if one.phase == Phase.STEP_DONE],
    }
