"""The linear head, against an independent calculation."""

import numpy as np
import pytest
import safetensors.numpy
import scipy.optimize

from rtp_ros.learning import head
from rtp_ros.support.errors import UsageError


def test_the_fit_is_the_minimum_of_the_squared_shortfall_and_the_norm():
    rng, widths = np.random.default_rng(0), {"a": 4, "b": 1, "c": 3}
    cases = [
        head.Case(
            {
                k: rng.normal(size=n).astype(np.float32)
                for k, n in widths.items()
                if rng.random() < 0.7
            },
            rng.normal(),
            int(rng.integers(-1, 2)),
            rng.uniform(0.5, 2),
        )
        for _ in range(30)
    ]
    rows = np.array(
        [np.concatenate([c.features.get(k, np.zeros(n)) for k, n in widths.items()]) for c in cases]
    )

    def cost(weights):
        misses = (
            c.weight * c.shortfall(x) ** 2 for c, x in zip(cases, rows @ weights, strict=True)
        )
        return sum(misses) + 0.5 * weights @ weights

    expected = rows @ scipy.optimize.minimize(cost, np.zeros(8)).x
    fitted = head.fit(cases, ridge=0.5)
    assert np.abs(expected).max() > 0.2
    assert [fitted(case.features) for case in cases] == pytest.approx(expected, abs=1e-3)


def test_heads_are_stored_beside_other_tensors_and_under_any_name():
    features = {"open the \udc80 门": head.flag(1.0), "wide": np.ones(3, np.float32)}
    fitted = head.fit([head.Case(features, 2.0)], ridge=0.1)
    other = safetensors.numpy.save({"other": np.ones(2, np.float32)})
    heads, rest = head.loaded(head.saved({"one": fitted}, other), ["one", "two"])
    assert (heads["one"](features), heads["two"](features), rest) == (fitted(features), 0, other)
    assert fitted(features) > 1.9


@pytest.mark.parametrize(
    "tensors",
    [
        {"head/one/1/keys": np.int64([1])},
        {"head/one/1/keys": np.int64([1]), "head/one/1/values": np.float32([[np.nan]])},
        {"head/one/2/keys": np.int64([1, 2]), "head/one/2/values": np.float32([[1, 2]])},
    ],
)
def test_damaged_heads_are_refused(tensors):
    with pytest.raises(UsageError, match="damaged"):
        head.loaded(safetensors.numpy.save(tensors), ["one"])
