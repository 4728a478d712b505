"""The figures of the repeated household tier. Intervals come from resampling whole deployments."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from rtp_ros.bench.by_method import grouped_by_method
from rtp_ros.bench.report import markdown
from rtp_ros.report.results import Json
from rtp_ros.support.errors import ErrorCode

_RESAMPLES = 10_000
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
            "first_half": _intervals(_resampled(own, second_half=False)),
            "second_half": _intervals(late := _resampled(own, second_half=True)),
        }
        if method != "full" and (full := by_method.get("full")):
            gaps = {key: x - late[key] for key, x in _resampled(full, second_half=True).items()}
            summary[method]["full_minus_this"] = _intervals(gaps)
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


def _resampled(episodes: Sequence[Json], second_half: bool) -> dict[str, np.ndarray]:
    """Returns each figure as it is, and then in each resample. It is NaN where nothing counts.

    Every method gets the same resamples, so the difference of two results is paired by seed.
    """
    totals: dict[int, Counter[str]] = defaultdict(lambda: Counter(deployments=1))
    for episode in (e for e in episodes if e["second_half"] == second_half):
        totals[episode["seed"]].update(_totals(episode))
    count = len(totals)
    draws = np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))
    draws = np.vstack([np.arange(count), draws])

    def summed(key: str) -> np.ndarray:
        return np.array([totals[seed][key] for seed in sorted(totals)], float)[draws].sum(axis=1)

    with np.errstate(invalid="ignore"):
        return {key: summed(top) / summed(bottom) for key, (_, top, bottom) in _FIGURES.items()}


def _totals(episode: Json) -> dict[str, int]:
    """Steps count in completed tasks only, since a method that gives up early takes few."""
    marks, won = episode["marks"], episode["success"]
    return {
        **marks,
        "tasks": 1,
        "successes": won,
        "rule_failures": marks["slips"] + marks["cracks"] + marks["lids"],
        "steps_if_won": won * len(episode["steps"]),
        "fewest_if_won": won * episode["fewest_steps"],
    }


def _intervals(figures: dict[str, np.ndarray]) -> Json:
    def interval(values: np.ndarray) -> Json | None:
        if np.isnan(values[0]):
            return None
        low, high = np.nanpercentile(values[1:], (2.5, 97.5))
        return {"value": float(values[0]), "low": float(low), "high": float(high)}

    return {key: interval(values) for key, values in figures.items()}


def _cell(figure: Json | None, is_share: bool, sign: str) -> str:
    if figure is None:
        return ""
    scale, digits, unit = (100, 0, "%") if is_share else (1, 2, "")
    value, low, high = (f"{scale * figure[k]:{sign}.{digits}f}" for k in ("value", "low", "high"))
    return f"{value}{unit} ({low} to {high})"
