"""Steps and results as JSON, for `--json` and for a deployment's record of its episodes."""

from __future__ import annotations

import json
import os
from collections import deque
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rtp_ros.core.outcomes import Outcome
from rtp_ros.core.records import Result, Step, Task, Verdict
from rtp_ros.core.scene import is_compartment
from rtp_ros.paths import timestamp

FORMAT = 1
Json = dict[str, Any]

_MOST_UNWRITTEN = 10_000


def step_json(step: Step) -> Json:
    return {
        "action": str(step.action),
        "ok": step.verdict is not None and step.verdict.outcome == Outcome.SUCCEEDED,
        "decide_s": step.decide_s,
        "adapter_version": step.adapter_version,
        "candidates": [asdict(c) | {"action": str(c.action)} for c in step.candidates],
        "verdict": _verdict_json(step.verdict) if step.verdict else None,
        "hindsight": [_verdict_json(verdict) for verdict in step.hindsight],
        "update": asdict(step.update) if step.update else None,
    }


def result_json(result: Result) -> Json:
    return {
        "episode_id": result.episode_id,
        "success": result.success,
        "believed_success": result.success,
        "error_code": int(result.error_code),
        "error_msg": result.error_msg,
        "unmet_conditions": [str(condition) for condition in result.unmet_conditions],
    }


def truth_json(success: bool, final: dict[str, str]) -> Json:
    """What a simulator knows. Its `success` replaces the believed one."""
    inside = sum(is_compartment(place) for place in final.values())
    return {"success": success, "fit": inside / len(final), "final": final}


class EpisodeLog:
    """A file of JSON lines for each episode, written as they happen: task, steps and result."""

    def __init__(self, folder: Path) -> None:
        self._folder = self._path = folder
        self._unwritten: deque[tuple[Path, bytes]] = deque(maxlen=_MOST_UNWRITTEN)

    def add_task(self, episode_id: str, task: Task) -> None:
        self._path = self._folder / f"{timestamp()}-{episode_id}.jsonl"
        self._add({"format": FORMAT, "task": asdict(task)})

    def add_step(self, step: Step) -> None:
        self._add({"step": step_json(step)})

    def add_result(self, result: Result) -> None:
        self._add({"result": result_json(result)})

    def _add(self, line: Json) -> None:
        """Lines that a full disk refuses wait for the next try, and no half line is left."""
        self._unwritten.append((self._path, f"{json.dumps(line)}\n".encode()))
        self._folder.mkdir(parents=True, exist_ok=True)
        while self._unwritten:
            path, content = self._unwritten[0]
            with path.open("ab", buffering=0) as file:
                end = file.tell()
                try:
                    while content:
                        content = content[file.write(content) :]
                    os.fsync(file.fileno())
                except OSError:
                    file.truncate(end)
                    raise
            self._unwritten.popleft()


def _verdict_json(verdict: Verdict) -> Json:
    return asdict(verdict) | {"implicated": [str(action) for action in verdict.implicated]}
