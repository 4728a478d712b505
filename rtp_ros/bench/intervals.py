"""Bootstrap intervals for the suites' figures."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import bootstrap

from rtp_ros.report.results import Json


def of_sums(figure: Callable[..., Any], *columns: ArrayLike, draws: int = 10_000) -> Json | None:
    """Returns a function of the columns' sums, with its 95% interval from resampling their rows.

    A resample in which it divides by zero is left out. If the whole sample does, returns None.
    """

    def statistic(*samples: np.ndarray, axis: int = -1) -> Any:
        return figure(*(sample.sum(axis) for sample in samples))

    data, rng = np.array(columns, float), np.random.default_rng(0)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if not np.isfinite(value := statistic(*data)):
            return None
        values = np.array([value])
        if data.shape[1] > 1:
            options = {"paired": True, "method": "percentile", "random_state": rng}
            values = bootstrap(data, statistic, n_resamples=draws, **options).bootstrap_distribution
    low, high = np.percentile(values[np.isfinite(values)], (2.5, 97.5))
    return {"value": float(value), "low": float(low), "high": float(high)}
