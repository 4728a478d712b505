"""Benchmarks of the text domain: any Gymnasium environment, and TextWorld Commonsense."""

from __future__ import annotations

import contextlib
import statistics
import sys
import time
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from rtp_ros.config.schema import Config
from rtp_ros.domains.text.assembly import TextAssembly
from rtp_ros.domains.text.gym import GymEpisode
from rtp_ros.domains.text.monitor import PlainMonitor
from rtp_ros.loop.records import Feedback, Phase, Result
from rtp_ros.report.results import Json, result_json, step_json
from rtp_ros.report.transcript import transcript_text
from rtp_ros.support.errors import ErrorCode, UsageError

_GREEDY = {"candidates": 1, "exploration": 0.0, "temperature": 0.01}
METHODS: dict[str, dict[str, Any]] = {
    "full": {},
    # Hindsight only feeds training, so without training it would cost time and change nothing.
    "in-action": {"learning": {"enabled": False}, "planning": {"hindsight_every": 0}},
    "on-action": {"planning": _GREEDY},
    "no-hindsight": {"planning": {"hindsight_every": 0}},
    "memory": {"learning": {"weights": False}, "text": {"memory": True}},
    "vanilla": {"planning": _GREEDY, "learning": {"enabled": False}},
}
"""What each method changes in the config. `in-action` is the same model, frozen."""


def check_methods(methods: Sequence[str]) -> Sequence[str]:
    """Returns the methods to run, or raises if one is only for the table-top."""
    if unknown := [method for method in methods if method not in METHODS]:
        raise UsageError(f"--method {unknown[0]} is for the table-top; use {', '.join(METHODS)}")
    return methods or ["full"]


def deployment(
    env: Any,
    config: Config,
    method: str,
    seed: int,
    resets: Sequence[int | None],
    show_prompts: bool,
) -> list[Json]:
    """Plays an episode for each seed of `resets`, and learns from one to the next."""
    config = config.changed(domain="text", planning={"seed": seed}).changed(**METHODS[method])
    episodes = []
    with contextlib.closing(TextAssembly(config)) as parts:
        if method in ("on-action", "vanilla"):
            parts.reflector = None
        if method == "vanilla":
            parts.monitor = PlainMonitor()
        for number, reset in enumerate(resets):
            episode = _play(parts, GymEpisode(env, reset), show_prompts)
            episodes.append({"method": method, "seed": seed, "number": number, **episode})
            outcome = "done" if episode["success"] else "not done"
            progress = f"episode {number + 1} of {len(resets)}: {outcome}"
            print(
                f"{method}, seed {seed}, {progress} in {len(episode['steps'])} steps",
                file=sys.stderr,
            )
    return episodes


def summarise(episodes: Sequence[Json]) -> Json:
    """Returns the figures that every text benchmark has."""
    steps = [step for episode in episodes for step in episode["steps"]]
    updates = [step["update"] for step in steps if step["update"]]
    return {
        "episodes": len(episodes),
        "success": mean(episode["success"] for episode in episodes),
        "steps_an_episode": len(steps) / len(episodes),
        "steps_that_failed": mean(not step["ok"] for step in steps),
        "updates_accepted": sum(update["accepted"] for update in updates),
        "updates_rejected": sum(not update["accepted"] for update in updates),
        "median_decide_s": statistics.median([step["decide_s"] for step in steps] or [0]),
        "cpu_s_a_step": sum(episode["cpu_s"] for episode in episodes) / max(len(steps), 1),
    }


def mean(values: Iterable[float]) -> float | None:
    """Returns the mean, or None if there are no values."""
    listed = list(values)
    return statistics.fmean(listed) if listed else None


def _play(parts: TextAssembly, game: GymEpisode, show_prompts: bool) -> Json:
    steps = []

    def on_feedback(feedback: Feedback) -> None:
        if feedback.phase == Phase.STEP_DONE:
            step = feedback.step
            steps.append(step_json(step if show_prompts else replace(step, transcript=())))
            if show_prompts:
                print(transcript_text(step), flush=True)

    started = time.process_time()
    try:
        result = parts.play(game, 0, on_feedback)
    except UsageError:
        raise
    except Exception as error:  # a crash is a failure, and stays in the score
        traceback.print_exc()
        result = Result(False, ErrorCode.INTERNAL_ERROR, repr(error))
    if result.error_code == ErrorCode.INVALID_GOAL:
        raise UsageError(result.error_msg)
    score = game.info.get("score")
    return result_json(result) | {
        "task": game.task,
        "score": float(score if isinstance(score, int | float) else game.total_reward),
        "cpu_s": time.process_time() - started,
        "steps": steps,
    }
