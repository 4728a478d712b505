"""The results of a suite that can play several methods in one run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from rtp_ros.report.results import Json


def by_method(runs: Iterable[list[Json]], summary: Callable[[Sequence[Json]], Json]) -> Json:
    """Returns the results. With several methods, each figure's name starts with its method's."""
    episodes = [episode for run in runs for episode in run]
    methods = grouped_by_method(episodes)
    figures = {
        f"{method}: {name}" if len(methods) > 1 else name: value
        for method, own in methods.items()
        for name, value in summary(own).items()
    }
    return {"episodes": episodes, "summary": figures}


def grouped_by_method(episodes: Iterable[Json]) -> dict[str, list[Json]]:
    """Returns each method's episodes, in the order in which they were played."""
    methods: dict[str, list[Json]] = {}
    for episode in episodes:
        methods.setdefault(episode["method"], []).append(episode)
    return methods
