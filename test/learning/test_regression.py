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


def primal(keys, start=ZERO):
    """Minimises the weighted squared errors, plus the penalty on the distance from `start`."""
    rows = torch.stack([(EXAMPLES[k].directions.T @ EXAMPLES[k].states).flatten() for k in keys])
    penalty = RIDGE * rows.square().sum(dim=1).mean() * torch.eye(WIDTH**2)
    weighted, residuals = rows.T * WEIGHTS[keys], TARGETS[keys] - rows @ start.flatten()
    return start + torch.linalg.solve(weighted @ rows + penalty, weighted @ residuals).view_as(ZERO)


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
    rows = [(EXAMPLES[k].directions.T @ EXAMPLES[k].states).flatten() for k in ALL[:8]]
    # The solution is one combination of the examples' rows, and the old ones' part is to stay.
    shares = torch.linalg.lstsq(torch.stack(rows).T, primal(ALL[:8]).view(-1, 1)).solution
    taught = (shares[0] * rows[0] + shares[1] * rows[1]).view_as(ZERO)
    fit.drop({0, 1}, keep_effect=True)
    fit.add({key: EXAMPLES[key] for key in ALL[8:]})
    assert close(fitted(fit), primal(ALL[2:], taught))


def test_a_restart_goes_on_from_the_given_adapter():
    fitted(fit := regression(ALL[:5]))
    up, down = torch.randn(WIDTH, 2, generator=RNG), torch.randn(2, WIDTH, generator=RNG)
    fit.restart(OutputAdapter(up, down))
    fit.add({key: EXAMPLES[key] for key in ALL[5:]})
    assert close(fitted(fit), primal(ALL, up @ down))


def test_a_low_rank_keeps_the_factors_that_matter():
    assert close(fitted(regression([0, 3]), rank=2), primal([0, 3]))
    assert torch.linalg.matrix_rank(fitted(regression(ALL), rank=2), atol=1e-4) == 2
