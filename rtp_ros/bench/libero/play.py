"""Plays one LIBERO task from several initial states, as one deployment."""

from __future__ import annotations

import functools
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from rtp_ros.bench.episodes import agents, claims
from rtp_ros.bench.libero.cell import LiberoCell
from rtp_ros.bench.libero.client import Libero, LiberoError
from rtp_ros.bench.libero.filming import Film
from rtp_ros.bench.libero.misses import cause_of_miss, identified, moved
from rtp_ros.bench.libero.progress import Progress
from rtp_ros.bench.methods import METHODS
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.records import Feedback, Phase, Result, Task
from rtp_ros.report.results import Json, result_json, step_json
from rtp_ros.support.errors import ErrorCode

_SETTLING_S = 1.0
_started = functools.cache(Libero)
"""One child process serves all of a worker's tasks, and ends with the worker."""


def deployment(
    python: Path,
    suite: str,
    task: int,
    states: Sequence[int],
    config: Config,
    method: str,
    max_steps: int,
    folder: Path,
    filmed: Sequence[int] = (),
) -> list[Json]:
    """Plays one task from each initial state in turn, and returns the episodes.

    It starts from the shipped adapters, and keeps what is learned from one state to the next.
    """
    progress = Progress(folder)
    if not (left := states[len(progress.episodes) :]):
        return progress.episodes
    libero = _started(python)
    libero.open(suite, task)
    for state in left:
        cell = LiberoCell(libero, state, METHODS[method].applied_to(config, state))
        with (
            progress.next_episode() as (learned, record),
            agents(cell.config, METHODS[method], learned) as agent_for,
        ):
            record |= {"method": method, "task": task, "seed": state}
            record |= {"number": len(progress.episodes), "instruction": cell.instruction}
            record |= play(agent_for(cell.executor), cell, libero, max_steps, state in filmed)
        ending = record["miss"] or "success"
        print(f"{method}, task {task}, state {state}: {ending}", file=sys.stderr)
    return progress.episodes


def play(
    agent: Agent, cell: LiberoCell, libero: Libero, max_steps: int, films: bool = False
) -> Json:
    """Runs one episode. Ground truth goes into its record, and nowhere else."""
    record: Json = {"conditions": [], "subjects": [], "steps": []}
    record["lessons_before"], film = claims(agent), Film(libero, cell.drivers) if films else None
    start = libero.call("truth")["objects"]

    def on_feedback(feedback: Feedback) -> None:
        record["conditions"] = [str(condition) for condition in feedback.conditions]
        record["subjects"] = [condition.subject for condition in feedback.conditions]
        if feedback.phase == Phase.STEP_DONE and feedback.step.action:
            now = libero.call("truth")["objects"]
            more = {"moved": moved(start, now), "lessons": claims(agent)}
            record["steps"].append(step_json(feedback.step) | more)
            if film:
                film.end_step()

    try:
        episode = Episode(agent, cell.config.planning, on_feedback=on_feedback)
        result = episode.run(Task(cell.instruction, max_steps=max_steps))
    except LiberoError:
        raise
    except Exception as error:  # a crash is a failure, and stays in the score
        traceback.print_exc()
        result = Result(False, ErrorCode.INTERNAL_ERROR, repr(error))
    record["simulated_s"] = cell.drivers.now()
    cell.drivers.sleep(_SETTLING_S)
    truth = libero.call("truth")
    lessons = agent.learner.adopt().lessons if agent.learner else ()
    record |= result_json(result) | {
        "success": truth["success"] and result.error_code != ErrorCode.INTERNAL_ERROR,
        "met_at_s": truth["met_at_s"],
        "goal": truth["goal"],
        "seen": identified(cell.first_scene, start),
        "moved": moved(start, truth["objects"]),
        "lessons": [f"{lesson.claim} ({lesson.evidence})" for lesson in lessons],
    }
    if film:
        record["footage"] = film.footage()
    return record | {"miss": "" if record["success"] else cause_of_miss(record, list(start))}
