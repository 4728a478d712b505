"""The dual ridge regression, against the primal one on the flattened matrix."""

import pytest
import torch

from rtp_ros.learning.regression import Example, Regression
from rtp_ros.llm.output_adapter import OutputAdapter

WIDTH, RIDGE, COUNT = 6, 0.1, 10
RNG = torch.Generator().manual_seed(0)
EXAMPLES = {n: Example(*torch.randn(2, 1 + n % 3, WIDTH, generator=RNG)) for n in range(COUNT)}
TARGETS, WEIGHTS = torch.randn(COUNT, generator=RNG), torch.rand(COUNT, generator=RNG) + 0.2
ALL, ZERO = list(range(COUNT)), torch.zeros(WIDTH, WIDTH)


def rows_of(keys, whitened_on=ALL):
    """Each example as a row, on states that are whitened by their damped second moment."""
    states = torch.cat([EXAMPLES[key].states for key in whitened_on])
    values, vectors = torch.linalg.eigh(states.T @ states / len(states))
    whitening = vectors / (values + values.mean()).sqrt()
    rows = [EXAMPLES[key].directions.T @ EXAMPLES[key].states @ whitening for key in keys]
    return torch.stack(rows).flatten(1), whitening


def primal(keys, start=ZERO, whitened_on=ALL):
    """Minimises the weighted squared errors, plus the penalty on the distance from `start`."""
    rows, whitening = rows_of(keys, whitened_on)
    penalty = RIDGE * rows.square().sum(dim=1).mean() * torch.eye(WIDTH**2)
    at_start = [(EXAMPLES[k].states @ start.T * EXAMPLES[k].directions).sum() for k in keys]
    weighted, residuals = rows.T * WEIGHTS[keys], TARGETS[keys] - torch.stack(at_start)
    change = torch.linalg.solve(weighted @ rows + penalty, weighted @ residuals).view_as(ZERO)
    return start + change @ whitening.T


def regression(*batches):
    fit = Regression(OutputAdapter.zero(WIDTH))
    for keys in batches:
        fit.add({key: EXAMPLES[key] for key in keys})
    return fit


def fitted(fit, rank=WIDTH):
    keys = list(fit.examples)
    up, down = fit.fit(TARGETS[keys], WEIGHTS[keys], RIDGE, rank)
    return up @ down


def close(one, other):
    return torch.allclose(one, other, atol=1e-4)


@pytest.mark.parametrize("batches", [[ALL], [ALL[:3], [], ALL[3:4], ALL[4:]]])
def test_it_is_ridge_regression_however_the_examples_come(batches):
    assert close(fitted(regression(*batches)), primal(ALL))


def test_overruled_examples_leave_no_trace():
    fitted(fit := regression(ALL))
    fit.drop({0, 4}, keep_effect=False)
    assert close(fitted(fit), primal([key for key in ALL if key not in (0, 4)]))


def test_examples_that_only_grew_old_keep_their_effect():
    fitted(fit := regression(ALL[:8]))
    rows, whitening = rows_of(ALL[:8], ALL[:8])
    # The solution is one combination of the examples' rows, and the old ones' part is to stay.
    solution = primal(ALL[:8], whitened_on=ALL[:8]) @ whitening.T.inverse()
    shares = torch.linalg.lstsq(rows.T, solution.reshape(-1, 1)).solution
    taught = (shares[0] * rows[0] + shares[1] * rows[1]).view_as(ZERO) @ whitening.T
    fit.drop({0, 1}, keep_effect=True)
    fit.add({key: EXAMPLES[key] for key in ALL[8:]})
    assert close(fitted(fit), primal(ALL[2:], taught, ALL[2:]))


def test_a_restart_goes_on_from_the_given_adapter():
    fitted(fit := regression(ALL[:5]))
    up, down = torch.randn(WIDTH, 2, generator=RNG), torch.randn(2, WIDTH, generator=RNG)
    fit.restart(OutputAdapter(up, down))
    fit.add({key: EXAMPLES[key] for key in ALL[5:]})
    assert close(fitted(fit), primal(ALL, up @ down))


def test_a_low_rank_keeps_the_factors_that_matter():
    assert close(fitted(regression([0, 3]), rank=2), primal([0, 3], whitened_on=[0, 3]))
    assert torch.linalg.matrix_rank(fitted(regression(ALL), rank=2), atol=1e-4) == 2


def test_examples_added_between_two_whitenings_use_the_earlier_one(monkeypatch):
    monkeypatch.setattr("rtp_ros.learning.regression._FULL_TURNOVER", 10)
    assert close(fitted(regression(ALL[:8], ALL[8:])), primal(ALL, whitened_on=ALL[:8]))
