"""Reads a stored step as the model's states, which is all that its training needs."""

from __future__ import annotations

import zlib
from typing import NamedTuple

import torch

from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.memory import words_of
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.domains.text.reflector import learned_readings
from rtp_ros.learning.regression import Example
from rtp_ros.llm.local_text_model import LocalTextModel
from rtp_ros.llm.output_adapter import OutputAdapter
from rtp_ros.llm.prefix_tree import forks
from rtp_ros.llm.text_model import POLICY, REFLECTOR, Query

_FEW = 6
"""With at most this many untried actions, the scores of all are held fixed, since that is cheap."""
_UNIFORM_SHARE = 0.5
"""The gradient is taken under a softened policy, since at a near certainty it would vanish."""


class Fork(NamedTuple):
    """A token of the action at which the policy had a choice."""

    state: torch.Tensor
    directions: torch.Tensor
    log_p: torch.Tensor
    """Of each option, under the starting adapter."""
    taken: int


class ReflectorExample(NamedTuple):
    """An action on an observation, for the internal reflector."""

    log_odds: float
    """Of a good verdict, under the starting adapter."""
    example: Example


class PolicyExample(NamedTuple):
    """A choice that was made. Its example is the gradient of the action's log-probability."""

    example: Example
    forks: list[Fork]

    def change_under(self, adapter: OutputAdapter) -> tuple[float, float]:
        """Returns the divergence from the starting policy, and the action's gain, in nats."""
        divergence = gain = 0.0
        for state, directions, starting, taken in self.forks:
            log_p = (starting + directions @ adapter.applied_to(state)).log_softmax(dim=0)
            divergence += float(log_p.exp() @ (log_p - starting))
            gain += float(log_p[taken] - starting[taken])
        return divergence, gain


def reflector_example(
    model: LocalTextModel, situation: TextSituation, action: str
) -> ReflectorExample:
    """Returns an action as a training example for the reflector.

    After a decision in this process, it needs no forward pass.
    """
    queries = learned_readings(model, situation, action)
    states = model.states([query.prompt for query in queries])
    directions = model.directions.of([query.options[0] for query in queries])
    directions[0] -= model.directions.of(queries[0].options[1:])[0]
    good, bad = model.logits(REFLECTOR, queries[:1])[0].starting.tolist()
    return ReflectorExample(good - bad, Example(states, directions))


def untried_actions(situation: TextSituation, action: str, alike: int) -> list[str]:
    """Returns the `alike` actions that are most like this one, and the one least like it.

    Holding their scores still makes an update fall on what sets the action apart. Those that
    share the task's words come first, so that it falls on what the task leaves open.
    """
    own, asked = words_of(action), words_of(situation.task)

    def likeness(other: str) -> tuple[int, int, int]:
        draw = zlib.crc32(f"{situation.observation} {other}".encode(errors="replace"))
        shared = words_of(other) & own
        return len(shared & asked), len(shared), draw

    others = sorted((other for other in situation.actions if other != action), key=likeness)
    return others if len(others) <= _FEW else [*others[-alike:], others[0]]


def policy_example(model: LocalTextModel, situation: TextSituation, action: str) -> PolicyExample:
    """Returns an action as a training example for the policy, from the prompt that it had."""
    choices = _forks(model, situation, action)
    gradients = torch.zeros(2, len(choices) or 1, model.directions.width)
    for row, (state, options, log_p, taken) in enumerate(choices):
        chances = (1 - _UNIFORM_SHARE) * log_p.exp() + _UNIFORM_SHARE / len(log_p)
        gradients[0, row], gradients[1, row] = state, options[taken] - chances @ options
    return PolicyExample(Example(*gradients), choices)


def _forks(model: LocalTextModel, situation: TextSituation, action: str) -> list[Fork]:
    context = model.encode(prompts.context(situation))
    line = model.encode(prompts.action_line(action))
    prefixes = [line[:at] for at in range(len(line))]
    if situation.actions:
        choices = forks(model.encode(prompts.action_line(a)) for a in (action, *situation.actions))
    else:
        likely = zip(line, model.likeliest([context + prefix for prefix in prefixes]), strict=True)
        choices = dict(zip(prefixes, (tuple({token, *own}) for token, own in likely), strict=True))
    own = [prefix for prefix in prefixes if prefix in choices]
    queries = [Query(context + prefix, choices[prefix]) for prefix in own]
    return [
        Fork(
            model.states([query.prompt])[0],
            model.directions.of(query.options),
            logits.starting.log_softmax(dim=0),
            query.options.index(line[len(prefix)]),
        )
        for prefix, query, logits in zip(own, queries, model.logits(POLICY, queries), strict=True)
    ]
