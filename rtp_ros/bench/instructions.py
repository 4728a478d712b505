"""Scores the reader on labelled wordings, by what its conditions mean and not how they are put."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from rtp_ros.core.conditions import Condition
from rtp_ros.core.errors import TaskError, UsageError
from rtp_ros.core.goals import Goal, allows, settled, unmet
from rtp_ros.core.protocols import Reader
from rtp_ros.core.scene import TABLE, Compartment, Scene, SceneObject, Size

VERDICTS = ("right", "wrong_task", "needless_refusal", "no_task")
"""`no_task` is a wrong reading under which nothing moves: a miss, but a harmless one."""


def run(reader: Reader, path: Path) -> dict[str, Any]:
    """The share of each verdict, overall and by kind of wording, and every case."""
    cases = [_case(reader, *wording) for wording in _load(path)]
    kinds = dict.fromkeys(case["kind"] for case in cases)
    return {
        "summary": _summary(cases),
        "by_kind": {kind: _summary([c for c in cases if c["kind"] == kind]) for kind in kinds},
        "cases": cases,
    }


def _load(path: Path) -> Sequence[tuple[str, str, Goal | None, Scene]]:
    """Each wording's kind, words, expected goal and scene."""
    try:
        wordings = [
            (
                wording["kind"],
                str(wording["say"]),
                None
                if wording["goal"] == "refuse"
                else list(map(Condition.parse, wording["goal"])),
                _scene(entry),
            )
            for entry in yaml.safe_load(path.read_text(encoding="utf-8"))["scenes"]
            for wording in entry["wordings"]
        ]
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        yaml.YAMLError,
        TaskError,
    ) as error:
        raise UsageError(f"{path}: not a file of labelled wordings: {error!r}") from error
    if not wordings:
        raise UsageError(f"{path}: it holds no wordings")
    return wordings


def _scene(entry: dict[str, Any]) -> Scene:
    objects = (
        SceneObject(
            item.get("name", f"{item['colour']} {item['shape']}"),
            item["colour"],
            item["shape"],
            Size(*item["size"]),
            place=str(item.get("place", TABLE)),
        )
        for item in entry["objects"]
    )
    spaces = (Compartment(str(name), Size(*size)) for name, size in entry["compartments"].items())
    return Scene(tuple(objects), tuple(spaces))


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


def _case(
    reader: Reader, kind: str, words: str, expected: Goal | None, scene: Scene
) -> dict[str, Any]:
    read, error = None, None
    start = time.perf_counter()
    try:
        read = reader.read(words, scene)
    except TaskError as refusal:
        error = f"{refusal.code.name}: {refusal}"
    return {
        "kind": kind,
        "say": words,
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
