"""Scores the reader on labelled wordings, by what its conditions mean and not how they are put."""

from __future__ import annotations

import statistics
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rtp_ros.bench.report import markdown
from rtp_ros.bench.wordings import load_wordings
from rtp_ros.domains.tabletop.dialogue import Dialogue
from rtp_ros.domains.tabletop.state.goals import Goal, allows, settled, unmet
from rtp_ros.domains.tabletop.state.protocols import Reader
from rtp_ros.domains.tabletop.state.scene import Scene, SceneObject
from rtp_ros.report.results import Json
from rtp_ros.sim.generator import REPORTING_SEEDS, TUNING_SEEDS
from rtp_ros.sim.household import FAMILIES, household_task
from rtp_ros.support.errors import TaskError
from rtp_ros.support.paths import SHARE

VERDICTS = ("right", "wrong_task", "needless_refusal", "no_task")
"""`no_task` is a wrong reading under which nothing moves: a miss, but a harmless one."""
FOLDER = SHARE / "assets" / "instructions"
_HOMES = 50


class Case(NamedTuple):
    """A wording, with the goals that are right for it. With none, it is to be refused."""

    group: str
    kind: str
    say: str
    scene: Scene
    expected: Sequence[Goal]
    after: Sequence[str] = ()


def cases_in(path: Path) -> Iterator[Case]:
    """Yields the cases of a file of wordings."""
    for entry in load_wordings(path):
        for own in entry.wordings:
            yield Case("table", own.kind, own.say, entry.scene, own.expected, own.after)


def own_cases(tuning: bool) -> Iterator[Case]:
    """Yields our wordings at a table, and the household's in homes that have been searched."""
    for path in sorted(FOLDER.glob("tuning*.yaml" if tuning else "report.yaml")):
        yield from cases_in(path)
    for seed in (TUNING_SEEDS if tuning else REPORTING_SEEDS)[:_HOMES]:
        for family in FAMILIES:
            world = household_task(family, seed).world
            scene = replace(world.scene, searched=tuple(world.scene.unsearched))
            yield Case("homes", family, world.file.instruction, scene, [world.goal])


def run(reader: Reader, cases: Iterable[Case]) -> Json:
    """Returns the share of each verdict, by group and by kind of wording, and every case."""
    results = [outcome(reader, case) for case in cases]

    def shares(key: str) -> Json:
        values = dict.fromkeys(one[key] for one in results)
        return {value: summary([one for one in results if one[key] == value]) for value in values}

    by_group, by_kind = shares("group"), shares("kind")
    rows = [
        [name, str(own["total"]), *(f"{own[verdict]:.1%}" for verdict in VERDICTS)]
        for name, own in (by_kind | by_group | {"all": summary(results)}).items()
    ]
    table = markdown(["", "Wordings", *(verdict.replace("_", " ") for verdict in VERDICTS)], rows)
    shown = {"by_group": by_group, "by_kind": by_kind, "table": table}
    return {"summary": summary(results), **shown, "cases": results}


def judge(expected: Goal | None, read: Goal | None, scene: Scene) -> str:
    """Returns one of `VERDICTS`. None stands for a refusal."""
    if read is None:
        return "right" if expected is None else "needless_refusal"
    if expected is not None:
        goals = settled(expected, scene), settled(read, scene)
        if all(_agree(*goals, item, scene) for item in scene.objects) and _covers(*goals, scene):
            return "right"
    return "wrong_task" if unmet(read, scene) else "no_task"


def outcome(reader: Reader, case: Case) -> Json:
    """Reads one case, and returns what came of it."""
    dialogue = Dialogue()
    for say in (*case.after, case.say):
        read, error, start = None, None, time.process_time()
        try:
            read = dialogue.read(reader, say, case.scene)
        except TaskError as refusal:
            error = f"{refusal.code.name}: {refusal}"
    verdicts = [judge(goal, read, case.scene) for goal in case.expected]
    verdicts = verdicts or [judge(None, read, case.scene)]
    return {
        "group": case.group,
        "kind": case.kind,
        "say": case.say,
        "expected": list(map(str, case.expected[0])) if case.expected else "refuse",
        "read": "refuse" if read is None else list(map(str, read)),
        "error": error,
        "verdict": "right" if "right" in verdicts else verdicts[0],
        "read_s": time.process_time() - start,
    }


def summary(results: Sequence[Json]) -> Json:
    """Returns the share of each verdict, and the CPU time of a reading."""
    counts, times = Counter(one["verdict"] for one in results), [one["read_s"] for one in results]
    return {
        "total": len(results),
        **{verdict: counts[verdict] / len(results) for verdict in VERDICTS},
        "mean_read_s": statistics.mean(times),
        "longest_read_s": max(times),
    }


def _agree(expected: Goal, read: Goal, item: SceneObject, scene: Scene) -> bool:
    """As to where the object may end up."""
    places = scene.places
    wanted, given = ({p for p in places if allows(g, item.name, p)} for g in (expected, read))
    if wanted == given:
        return True
    # If one goal is silent about the object, the other may keep it where it already is.
    return len(places) in (len(wanted), len(given)) and item.place in wanted & given


def _covers(expected: Goal, read: Goal, scene: Scene) -> bool:
    """As to relations, states, grips and orders. An order or a grip too many does no harm."""

    def relations(goal: Goal) -> set[str]:
        own = (one for one in goal if one.relation or one.state)
        return {str(replace(one, after=(), grip="")) for one in own if not one.holds(scene)}

    def ways(goal: Goal) -> set[tuple[str, str]]:
        return {(one.subject, way) for one in goal for way in (one.grip, *one.after) if way}

    return relations(expected) == relations(read) and ways(expected) <= ways(read)
