"""The learning curve: how often steps fail, from one episode to the next."""

from __future__ import annotations

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rtp_ros.report.episodes import Episode

_MOST_POINTS = 60


class Point(NamedTuple):
    """One point of the curve: its label, its failed steps and its share of successes."""

    label: str
    failures: float
    """The mean number of failed steps in an episode."""
    success: float


def curves(episodes: Sequence[Episode]) -> dict[str, list[Point]]:
    """Returns a learning curve for each method, averaged over a benchmark's deployments.

    Each seed is a deployment, unless the episodes are numbered: then a seed may only choose the
    game, and each episode 0 begins a deployment.
    """
    deployments: dict[str, dict[int | None, list[Episode]]] = defaultdict(lambda: defaultdict(list))
    begun = 0
    for episode in episodes:
        begun += episode.number == 0
        deployment = episode.seed if episode.number is None else begun
        deployments[episode.method][deployment].append(episode)
    found = {method: _curve(list(runs.values())) for method, runs in deployments.items()}
    return {method: points for method, points in found.items() if len(points) > 1}


def _curve(runs: list[list[Episode]]) -> list[Point]:
    longest = max(map(len, runs))
    width, points = math.ceil(longest / _MOST_POINTS), []
    for start in range(0, longest, width):
        some = [episode for run in runs for episode in run[start : start + width]]
        failures = statistics.fmean(sum(step.failed for step in e.steps) for e in some)
        success = statistics.fmean(bool(episode.success) for episode in some)
        points.append(Point(str(min(start + width, longest)), failures, success))
    return points
