"""The results of a suite that can play several methods in one run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from rtp_ros.report.results import Json


def by_method(runs: Iterable[list[Json]], summary: Callable[[Sequence[Json]], Json]) -> Json:
    """Returns the results. With several methods, each figure's name starts with its method's."""
    episodes = [episode for run in runs for episode in run]
    methods = list(dict.fromkeys(episode["method"] for episode in episodes))
    figures = {
        f"{method}: {name}" if len(methods) > 1 else name: value
        for method in methods
        for name, value in summary([e for e in episodes if e["method"] == method]).items()
    }
    return {"episodes": episodes, "summary": figures}
