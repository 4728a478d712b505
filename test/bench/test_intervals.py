"""Bootstrap intervals, against what theory gives."""

import numpy as np
import pytest
from scipy.stats import binom

from rtp_ros.bench.intervals import of_sums


def test_the_interval_of_a_share_has_the_binomial_quantiles():
    figure = of_sums(np.divide, [1] * 30 + [0] * 70, [1] * 100)
    low, high = binom.ppf((0.025, 0.975), 100, 0.3) / 100
    assert figure == pytest.approx({"value": 0.3, "low": low, "high": high}, abs=0.011)


@pytest.mark.filterwarnings("error")
def test_rows_stay_paired_and_a_zero_denominator_gives_no_figure():
    half = {"value": 0.5, "low": 0.5, "high": 0.5}
    assert of_sums(np.divide, [1, 20, 0], [2, 40, 0]) == of_sums(np.divide, [1], [2]) == half
    assert of_sums(np.divide, [1, 2], [0, 0]) is None
    assert of_sums(np.divide, [], []) is None
