"""Scores the reader on labelled wordings, by what its conditions mean and not how they are put."""

from __future__ import annotations

import time
from collections import Counter
from pathlib import Path
from typing import Any, Protocol

import yaml

from rtp_ros.core.conditions import Condition, Goal, allows, unmet
from rtp_ros.core.errors import TaskError
from rtp_ros.core.scene import TABLE, Compartment, Scene, SceneObject, Size

VERDICTS = ("right", "wrong_task", "needless_refusal", "no_task")
"""`no_task` is a wrong reading under which nothing moves: a miss, but a harmless one."""


class Reads(Protocol):
    def read(self, instruction: str, scene: Scene) -> list[Condition]: ...


def run(reader: Reads, path: Path) -> dict[str, Any]:
    """The share of each verdict, overall and by kind of wording, and every case."""
    cases = []
    for entry in yaml.safe_load(path.read_text(encoding="utf-8"))["scenes"]:
        scene = load_scene(entry)
        cases += [_case(reader, wording, scene) for wording in entry["wordings"]]
    kinds = dict.fromkeys(case["kind"] for case in cases)
    return {
        **_summary(cases),
        "read_s": sum(case["read_s"] for case in cases) / len(cases),
        "by_kind": {kind: _summary([c for c in cases if c["kind"] == kind]) for kind in kinds},
        "cases": cases,
    }


def load_scene(entry: dict[str, Any]) -> Scene:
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
    places = [TABLE, *(space.name for space in scene.compartments)]
    wanted, given = ({p for p in places if allows(g, item.name, p)} for g in (expected, read))
    if wanted == given:
        return True
    # If one goal is silent about the object, the other may keep it where it already is.
    return len(places) in (len(wanted), len(given)) and item.place in wanted & given


def _case(reader: Reads, wording: dict[str, Any], scene: Scene) -> dict[str, Any]:
    label = wording["goal"]
    expected = None if label == "refuse" else [Condition.parse(text) for text in label]
    read, error = None, None
    start = time.perf_counter()
    try:
        read = reader.read(wording["say"], scene)
    except TaskError as refusal:
        error = f"{refusal.code.name}: {refusal}"
    return {
        "kind": wording["kind"],
        "say": wording["say"],
        "expected": label,
        "read": "refuse" if read is None else [str(condition) for condition in read],
        "error": error,
        "verdict": judge(expected, read, scene),
        "read_s": time.perf_counter() - start,
    }


def _summary(cases: list[dict[str, Any]]) -> dict[str, Any]:
    counts = Counter(case["verdict"] for case in cases)
    return {
        "total": len(cases),
        "counts": {verdict: counts[verdict] for verdict in VERDICTS},
        **{verdict: counts[verdict] / len(cases) for verdict in VERDICTS},
    }
