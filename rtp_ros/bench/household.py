"""Long-Horizon Household: a task of each family for each seed, and a table of who succeeds."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Sequence

from rtp_ros.bench.by_method import grouped_by_method
from rtp_ros.bench.episodes import run_deployment, wilson_interval
from rtp_ros.bench.intervals import of_sums
from rtp_ros.bench.report import markdown
from rtp_ros.config.schema import Config
from rtp_ros.report.results import Json
from rtp_ros.sim.household import FAMILIES, household_task
from rtp_ros.support.errors import ErrorCode

_RESAMPLES = 5000


def play(
    config: Config, methods: Sequence[str], long: bool, seed: int, film: bool = False
) -> list[Json]:
    """Each task is another home, so each starts from the shipped adapters."""
    episodes = []
    for family in FAMILIES:
        task = household_task(family, seed, long)
        about = {
            "family": family,
            "instruction": task.world.file.instruction,
            "goal": task.world.file.goal,
            "fewest_steps": task.fewest_steps,
            "step_budget": task.step_budget,
        }
        for method in methods:
            (episode,) = run_deployment(config, method, seed, [task.world], task.step_budget, film)
            read_rightly = set(episode["conditions"]) == set(map(str, task.world.goal))
            episodes.append(episode | about | {"read_rightly": read_rightly})
    return episodes


def summarise(episodes: Sequence[Json]) -> Json:
    """Returns each method's success, overall and by family, and the paired lead of `full`."""
    by_method, summary = grouped_by_method(episodes), {}
    for method, own in by_method.items():
        won = [episode for episode in own if episode["success"]]
        summary[method] = _success(own) | {
            "families": {f: _success([e for e in own if e["family"] == f]) for f in FAMILIES},
            "steps_over_fewest": statistics.mean(
                [len(e["steps"]) / e["fewest_steps"] for e in won] or [0]
            ),
            "read_rightly": sum(episode["read_rightly"] for episode in own),
            "episodes_falsely_believed": sum(e["believed_success"] > e["success"] for e in own),
            "endings": Counter(ErrorCode(episode["error_code"]).name for episode in own),
        }
        if method != "full" and "full" in by_method:
            summary[method]["lead_of_full"] = _lead(by_method["full"], own)
    return summary


def table(summary: Json) -> str:
    """Returns the summary as a Markdown table, with 95% intervals."""

    def share(figure: Json) -> str:
        low, high = figure["success_95_interval"]
        return f"{figure['success']:.0%} ({100 * low:.0f}-{100 * high:.0f})"

    def points(lead: list[float] | None) -> str:
        return "{:+.0f} ({:+.0f} to {:+.0f})".format(*(100 * x for x in lead)) if lead else ""

    head = ["Method", *map(str.title, FAMILIES), "All", "Lead of `full`", "Steps over fewest"]
    rows = [
        [
            f"`{method}`",
            *map(share, (*own["families"].values(), own)),
            points(own.get("lead_of_full")),
            f"{own['steps_over_fewest']:.2f}",
        ]
        for method, own in summary.items()
    ]
    return markdown(head, rows)


def _success(episodes: Sequence[Json]) -> Json:
    won = sum(episode["success"] for episode in episodes)
    interval = wilson_interval(won, len(episodes))
    return {
        "episodes": len(episodes),
        "success": won / len(episodes),
        "success_95_interval": interval,
    }


def _lead(full: Sequence[Json], other: Sequence[Json]) -> list[float]:
    """The mean gap in success, and its 95% interval, by a bootstrap over the same tasks."""
    gaps = [a["success"] - b["success"] for a, b in zip(full, other, strict=True)]
    lead = of_sums(lambda total: total / len(gaps), gaps, draws=_RESAMPLES)
    return list((lead or {}).values())
