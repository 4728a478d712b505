"""Scores the reader on labelled wordings, by what its conditions mean and not how they are put."""

from __future__ import annotations

import time
from collections import Counter
from pathlib import Path
from typing import Any

from rtp_ros.bench.wordings import Wording, load_wordings
from rtp_ros.domains.tabletop.state.goals import Goal, allows, settled, unmet
from rtp_ros.domains.tabletop.state.protocols import Reader
from rtp_ros.domains.tabletop.state.scene import Scene, SceneObject
from rtp_ros.support.errors import TaskError

VERDICTS = ("right", "wrong_task", "needless_refusal", "no_task")
"""`no_task` is a wrong reading under which nothing moves: a miss, but a harmless one."""


def run(reader: Reader, path: Path) -> dict[str, Any]:
    """The share of each verdict, overall and by kind of wording, and every case."""
    cases = [_case(reader, w, entry.scene) for entry in load_wordings(path) for w in entry.wordings]
    kinds = dict.fromkeys(case["kind"] for case in cases)
    return {
        "summary": _summary(cases),
        "by_kind": {kind: _summary([c for c in cases if c["kind"] == kind]) for kind in kinds},
        "cases": cases,
    }


def judge(expected: Goal | None, read: Goal | None, scene: Scene) -> str:
    """One of `VERDICTS`. None stands for a refusal."""
    if read is None:
        return "right" if expected is None else "needless_refusal"
    if expected is not None and all(_agree(expected, read, item, scene) for item in scene.objects):
        return "right"
    return "wrong_task" if unmet(read, scene) else "no_task"


def _agree(expected: Goal, read: Goal, item: SceneObject, scene: Scene) -> bool:
    """As to where the object may end up. The labels say nothing of the order."""
    places, goals = scene.places, (settled(expected, scene), settled(read, scene))
    wanted, given = ({p for p in places if allows(g, item.name, p)} for g in goals)
    if wanted == given:
        return True
    # If one goal is silent about the object, the other may keep it where it already is.
    return len(places) in (len(wanted), len(given)) and item.place in wanted & given


def _case(reader: Reader, wording: Wording, scene: Scene) -> dict[str, Any]:
    expected, read, error = wording.expected, None, None
    start = time.perf_counter()
    try:
        read = reader.read(wording.say, scene)
    except TaskError as refusal:
        error = f"{refusal.code.name}: {refusal}"
    return {
        "kind": wording.kind,
        "say": wording.say,
        "expected": "refuse" if expected is None else [str(condition) for condition in expected],
        "read": "refuse" if read is None else [str(condition) for condition in read],
        "error": error,
        "verdict": judge(expected, read, scene),
        "read_s": time.perf_counter() - start,
    }


def _summary(cases: list[dict[str, Any]]) -> dict[str, Any]:
    counts = Counter(case["verdict"] for case in cases)
    return {
        "total": len(cases),
        **{verdict: counts[verdict] / len(cases) for verdict in VERDICTS},
        "mean_read_s": sum(case["read_s"] for case in cases) / len(cases),
    }
