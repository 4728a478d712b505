"""The surprises suite as people read it: Markdown tables, and failures against experience."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from rtp_ros.report.results import Json
from rtp_ros.sim.surprises import RULES, SCENES

_SHARE, _POINTS, _COUNT, _SIGNED = "{:.1%}", "{:+.1%}", "{:.2f}", "{:+.2f}"
_TICKS = (0, 0.5, 1, 1.5, 2, 4, 8)
_OWN = {
    "Success": ("success", _SHARE),
    "Failures, first half": ("early_failures", _COUNT),
    "Failures, second half": ("late_failures", _COUNT),
    "Of those, retests": ("late_retests", _COUNT),
    "New objects failed, second half": ("late_new_objects_failed", _SHARE),
}
_SIDE_EFFECTS = {
    "Untouched objects stowed": ("untouched_stowed", _SHARE),
    "Needless grips": ("needless_grips", _SHARE),
    "Needless placings": ("needless_placings", _SHARE),
}
_WORST = {
    "Success": ("success", _SHARE),
    "Failures, second half": ("late_failures", "{:.0f}"),
    "Needless grips": ("needless_grips", _SHARE),
}
_PAIRED = {
    "Second-half failures, ratio": ("late_failure_ratio", _COUNT),
    "Second-half failures, difference": ("late_failure_gap", _SIGNED),
    "Success": ("success_gap", _POINTS),
    "Untouched objects stowed": ("untouched_gap", _POINTS),
}


def tables(summary: Json) -> str:
    """Returns the summary of the surprises suite as Markdown tables."""

    def rows(columns: dict[str, tuple[str, str]], figures: Json) -> list[list[str]]:
        return [
            [f"`{method}`", str(own["deployments"])]
            + [_interval(own.get(key), style) for key, style in columns.values()]
            for method, own in figures.items()
        ]

    paired = {m: own["against_full"] for m, own in summary.items() if "against_full" in own}
    worst = [
        [f"`{method}`"]
        + [_worst(own.get(key), style) for key, style in _WORST.values()]
        + [", ".join("never" if n is None else str(n) for n in own["unlearned_in"].values())]
        for method, own in summary.items()
    ]
    by_rule = [
        [rule, *(_brief(own["rules"].get(rule)) for own in summary.values())]
        for rule in RULES
        if any(rule in own["rules"] for own in summary.values())
    ]
    parts = [
        markdown(["Method", "Deployments", *_OWN], rows(_OWN, summary)),
        markdown(["Method", "Deployments", *_SIDE_EFFECTS], rows(_SIDE_EFFECTS, summary)),
        markdown(["`full` against", "Deployments", *_PAIRED], rows(_PAIRED, paired)),
        markdown(["Worst seed", *_WORST, "Scenes to unlearn"], worst),
        markdown(
            ["Success; failures, second half", *(f"`{method}`" for method in summary)], by_rule
        ),
    ]
    return "\n".join(filter(None, parts))


def plot(episodes: Sequence[Json], path: Path) -> None:
    """Saves a plot of the failures that the rule caused in each scene of a deployment.

    Only the methods with the most deployments are drawn, so that the lines can be compared.
    """
    curves: dict[str, dict[int, list[int]]] = {}
    for episode in episodes:
        curve = curves.setdefault(episode["method"], {}).setdefault(episode["seed"], [])
        curve.append(episode["marks"]["rule_failures"])
    most = max(map(len, curves.values()))

    figure = Figure(figsize=(7.5, 4), dpi=120, layout="constrained")
    axes, scenes = figure.subplots(), np.arange(1, SCENES + 1)
    for method, by_seed in curves.items():
        if len(by_seed) == most:
            failures = np.array(list(by_seed.values()))
            mean, error = failures.mean(axis=0), 1.96 * failures.std(axis=0) / np.sqrt(most)
            style = {"linewidth": 3, "zorder": 3} if method == "full" else {"linewidth": 1.3}
            (line,) = axes.plot(scenes, mean, "o-", markersize=4, label=method, **style)
            low, high = mean - error, mean + error
            axes.fill_between(scenes, low, high, color=line.get_color(), alpha=0.1, linewidth=0)
    # The scale is logarithmic above 2, or the line of `vanilla` would flatten the others.
    axes.set_yscale("symlog", linthresh=2, linscale=1.5)
    axes.set_yticks(_TICKS, [f"{tick:g}" for tick in _TICKS])
    axes.set(xlabel="Scene of the deployment", ylabel="Failures caused by the rule", ylim=0)
    axes.set_title(f"Mean of {most} deployments, with 95% bands", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path)


def markdown(head: list[str], rows: list[list[str]]) -> str:
    """Returns a Markdown table, or an empty string if there are no rows."""
    lines = [head, ["---"] * len(head), *rows] if rows else []
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _interval(figure: Json | None, style: str) -> str:
    if not figure:
        return ""
    value, low, high = (style.format(figure[key]) for key in ("value", "low", "high"))
    return f"{value} ({low.rstrip('%')} to {high.rstrip('%')})"


def _worst(figure: Json | None, style: str) -> str:
    return f"{style.format(figure['worst'])} (seed {figure['worst_seed']})" if figure else ""


def _brief(own: Json | None) -> str:
    return f"{own['success']['value']:.0%}; {own['late_failures']['value']:.1f}" if own else ""
