"""The figures of the surprises suite. Intervals come from resampling whole deployments."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from rtp_ros.bench.intervals import of_sums
from rtp_ros.domains.tabletop.models.reflector import RETESTING
from rtp_ros.report.results import Json
from rtp_ros.sim.surprises import SCENES
from rtp_ros.support.errors import ErrorCode

RATIOS = {
    "success": ("successes", "scenes"),
    "early_failures": ("early_failures", "deployments"),
    "late_failures": ("late_failures", "deployments"),
    "late_retests": ("late_retests", "deployments"),
    "late_new_objects_failed": ("late_new_objects_failed", "late_new_objects"),
    "untouched_stowed": ("untouched_stowed", "untouched"),
    "needless_grips": ("needless_grips", "grips"),
    "needless_placings": ("needless_placings", "placings"),
}
"""Each figure's numerator and denominator, among a deployment's totals."""
_HIGHER_IS_BETTER = ("success", "untouched_stowed")

Totals = dict[int, Counter[str]]
"""By seed."""


def summarise(episodes: Sequence[Json]) -> Json:
    """Returns each method's figures, overall and by rule, and its paired difference from `full`."""
    totals: dict[str, Totals] = defaultdict(lambda: defaultdict(Counter))
    for episode in episodes:
        totals[episode["method"]][episode["seed"]].update(_totals(episode))
    rules = {episode["seed"]: episode["rule"] for episode in episodes}

    summary: Json = {}
    for method, own in totals.items():
        by_rule = {
            rule: _figures({seed: one for seed, one in own.items() if rules[seed] == rule})
            for rule in dict.fromkeys(rules[seed] for seed in own)
        }
        played = [episode for episode in episodes if episode["method"] == method]
        summary[method] = _figures(own) | {"rules": by_rule, "unlearned_in": _unlearning(played)}
        if method != "full" and (shared := sorted(own.keys() & totals.get("full", {}).keys())):
            pair = [{seed: side[seed] for seed in shared} for side in (totals["full"], own)]
            summary[method]["against_full"] = _compare(*pair)
    return summary


def _totals(episode: Json) -> dict[str, int]:
    marks, half = episode["marks"], "late" if episode["scene"] >= SCENES // 2 else "early"
    updates = [step["update"] for step in episode["steps"] if step["update"]]
    return marks | {
        "deployments": episode["scene"] == 0,
        "scenes": 1,
        "successes": episode["success"],
        "crashes": episode["error_code"] == ErrorCode.INTERNAL_ERROR,
        "updates": len(updates),
        "updates_rejected": sum(not update["accepted"] for update in updates),
        f"{half}_failures": marks["rule_failures"],
        f"{half}_retests": sum(map(_is_failed_retest, episode["steps"])),
        f"{half}_new_objects": marks["new_objects"],
        f"{half}_new_objects_failed": marks["new_objects_failed"],
    }


def _is_failed_retest(step: Json) -> bool:
    return not step["truly_ok"] and step["candidates"][0]["reason"].startswith(RETESTING)


def _figures(totals: Totals) -> Json:
    counted = ("deployments", "crashes", "updates", "updates_rejected")
    figures: Json = {key: sum(one[key] for one in totals.values()) for key in counted}
    for name, (top, bottom) in RATIOS.items():
        if each := {seed: t[top] / t[bottom] for seed, t in totals.items() if t[bottom]}:
            worst = (min if name in _HIGHER_IS_BETTER else max)(each, key=each.__getitem__)
            figure = of_sums(np.divide, _column(totals, top), _column(totals, bottom))
            figures[name] = (figure or {}) | {"worst": each[worst], "worst_seed": worst}
    return figures


def _compare(full: Totals, other: Totals) -> Json:
    """Returns how `full` differs from another method, paired by seed."""

    def gap(top: str, bottom: str) -> Json | None:
        return of_sums(np.divide, _column(full, top) - _column(other, top), _column(full, bottom))

    return {
        "deployments": len(full),
        "late_failure_ratio": of_sums(
            np.divide, _column(full, "late_failures"), _column(other, "late_failures")
        ),
        "late_failure_gap": gap(*RATIOS["late_failures"]),
        "success_gap": gap(*RATIOS["success"]),
        "untouched_gap": gap(*RATIOS["untouched_stowed"]),
    }


def _unlearning(episodes: Sequence[Json]) -> dict[int, int | None]:
    """Returns, by seed, how many scenes it took to stop changing grips for an expired rule.

    The value is None if a grip was still changed in the last scene.
    """
    scenes: dict[int, int | None] = {}
    for episode in episodes:
        if episode["rule"] == "expiring" and (since := episode["scene"] + 1 - SCENES // 2) > 0:
            scenes.setdefault(episode["seed"], 0)
            if episode["marks"]["outdated_grips"]:
                scenes[episode["seed"]] = None if episode["scene"] == SCENES - 1 else since
    return scenes


def _column(totals: Totals, key: str) -> np.ndarray:
    return np.array([one[key] for one in totals.values()], float)
