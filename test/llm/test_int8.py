"""Linear maps in 8-bit integers."""

import torch

from rtp_ros.llm.int8 import _Int8Linear


def test_a_token_with_an_outlier_does_not_spoil_the_others():
    torch.manual_seed(0)
    linear, states = torch.nn.Linear(64, 32).requires_grad_(False), torch.randn(2, 20, 64)
    states[0, 0, 0] = 1000
    errors = (_Int8Linear(linear)(states) - linear(states)).norm(dim=2)
    assert (errors / linear(states).norm(dim=2)).max() < 0.02
