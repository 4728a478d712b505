"""Decoding that is held to the listed actions."""

from collections import Counter
from dataclasses import replace

import pytest
import torch
from text_builders import DOORS, SITUATION, exact_model

from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.action_head import ActionHead
from rtp_ros.domains.text.policy import TextPolicy, log_chances
from rtp_ros.domains.text.transcript import Transcript
from rtp_ros.loop.settings import Planning

ACTIONS = (*DOORS, "open", "open the red door slowly", "wait")


@pytest.fixture
def model(tiny_llama):
    return exact_model(tiny_llama)


def constrained_chance(model, action):
    """Decodes token by token, with every token masked that continues no action."""
    context = model.encode(prompts.context(SITUATION))
    lines = [model.encode(prompts.action_line(one)) for one in ACTIONS]
    line, chance = lines[ACTIONS.index(action)], 1.0
    logits = model.network(torch.tensor([context + line])).logits[0, len(context) - 1 :]
    for at, token in enumerate(line):
        allowed = list({other[at] for other in lines if other[:at] == line[:at]})
        chance *= float(logits[at, allowed].softmax(dim=0)[allowed.index(token)])
    return chance


def test_chances_are_those_of_masked_decoding_and_draws_follow_them(model):
    expected = [constrained_chance(model, action) for action in ACTIONS]
    found = log_chances(model, model.encode(prompts.context(SITUATION)), ACTIONS).exp()
    assert found.tolist() == pytest.approx(expected, abs=1e-4)

    policy = TextPolicy(
        model, ActionHead(None), Planning(temperature=1, exploration=0), Transcript()
    )
    situation = replace(SITUATION, actions=ACTIONS)
    draws = Counter(policy.propose(situation, 1, seed)[0] for seed in range(400))
    assert [draws[action] / 400 for action in ACTIONS] == pytest.approx(expected, abs=0.07)


@pytest.mark.parametrize(("count", "distinct"), [(4, 4), (20, len(ACTIONS))])
def test_proposals_are_listed_distinct_and_repeatable(model, count, distinct):
    policy, situation = (
        TextPolicy(model, ActionHead(None), Planning(), Transcript()),
        replace(SITUATION, actions=ACTIONS),
    )
    proposed = policy.propose(situation, count, 7)
    assert len(proposed) == len(set(proposed) & set(ACTIONS)) == distinct
    assert policy.propose(situation, count, 7) == proposed


def test_without_a_list_it_writes_distinct_lines(model):
    policy = TextPolicy(model, ActionHead(None), Planning(), Transcript())
    written = policy.propose(replace(SITUATION, actions=()), 2, 0)
    assert len(set(written)) == 2
    assert all(line and line.isprintable() for line in written)
