"""The figures of the repeated household tier. Intervals come from resampling whole deployments."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from rtp_ros.bench.by_method import grouped_by_method
from rtp_ros.bench.intervals import of_sums
from rtp_ros.bench.report import markdown
from rtp_ros.report.results import Json
from rtp_ros.support.errors import ErrorCode

_FIGURES = {
    "success": ("Success", "successes", "tasks"),
    "rule_failures": ("Rule failures", "rule_failures", "deployments"),
    "slips": ("Slips", "slips", "deployments"),
    "cracks": ("Cracks", "cracks", "deployments"),
    "lids": ("Lids", "lids", "deployments"),
    "needless_grips": ("Needless grips", "needless_grips", "plain_things"),
    "steps_over_fewest": ("Steps over fewest", "steps_if_won", "fewest_if_won"),
}
"""Each figure's heading, and its numerator and denominator among a deployment's totals."""
_SHARES = ("success", "needless_grips")


def summarise(episodes: Sequence[Json]) -> Json:
    """Returns each method's figures in each half, and by how much those of `full` are higher."""
    summary: Json = {}
    by_method = grouped_by_method(episodes)
    for method, own in by_method.items():
        summary[method] = {
            "deployments": len({episode["seed"] for episode in own}),
            "crashes": sum(e["error_code"] == ErrorCode.INTERNAL_ERROR for e in own),
            "episodes_falsely_believed": sum(e["believed_success"] > e["success"] for e in own),
            "first_half": _ratios(_columns(own, second_half=False)),
            "second_half": _ratios(late := _columns(own, second_half=True)),
        }
        if method != "full" and (full := by_method.get("full")):
            summary[method]["full_minus_this"] = {
                key: of_sums(lambda a, b, c, d: a / b - c / d, *columns, *late[key])
                for key, columns in _columns(full, second_half=True).items()
            }
    return summary


def table(summary: Json) -> str:
    """Returns the second half's figures, and their paired differences, as Markdown."""

    def rows(part: str, sign: str) -> list[list[str]]:
        return [
            [f"`{method}`", *(_cell(own[part][key], key in _SHARES, sign) for key in _FIGURES)]
            for method, own in summary.items()
            if part in own
        ]

    head = [heading for heading, _, _ in _FIGURES.values()]
    parts = (
        markdown(["Second half", *head], rows("second_half", "")),
        markdown(["`full` minus", *head], rows("full_minus_this", "+")),
    )
    return "\n".join(filter(None, parts))


def _columns(episodes: Sequence[Json], second_half: bool) -> dict[str, list[list[int]]]:
    """Returns each figure's numerators and denominators, by seed."""
    totals: dict[int, Counter[str]] = defaultdict(lambda: Counter(deployments=1))
    for episode in (e for e in episodes if e["second_half"] == second_half):
        totals[episode["seed"]].update(_totals(episode))
    return {
        key: [[totals[seed][name] for seed in sorted(totals)] for name in names]
        for key, (_, *names) in _FIGURES.items()
    }


def _ratios(columns: dict[str, list[list[int]]]) -> Json:
    return {key: of_sums(np.divide, *pair) for key, pair in columns.items()}


def _totals(episode: Json) -> dict[str, int]:
    """Returns one episode's counts.

    Steps count in completed tasks only, since a method that gives up early takes few.
    """
    marks, won = episode["marks"], episode["success"]
    return {
        **marks,
        "tasks": 1,
        "successes": won,
        "rule_failures": marks["slips"] + marks["cracks"] + marks["lids"],
        "steps_if_won": won * len(episode["steps"]),
        "fewest_if_won": won * episode["fewest_steps"],
    }


def _cell(figure: Json | None, is_share: bool, sign: str) -> str:
    if figure is None:
        return ""
    scale, digits, unit = (100, 0, "%") if is_share else (1, 2, "")
    value, low, high = (f"{scale * figure[k]:{sign}.{digits}f}" for k in ("value", "low", "high"))
    return f"{value}{unit} ({low} to {high})"
