"""The policy: it reads the situation, and writes distinct actions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from rtp_ros.domains.text import prompts, transcript
from rtp_ros.domains.text.action_head import ActionHead
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.llm.prefix_tree import Tokens, forks
from rtp_ros.llm.text_model import POLICY, Query, TextModel
from rtp_ros.loop.settings import Planning

LONGEST_ACTION_TOKENS = 32
_GREEDY = 0.01


class TextPolicy:
    """Samples candidate actions. Where actions are listed, decoding is constrained to them."""

    def __init__(
        self, model: TextModel, head: ActionHead, settings: Planning, log: transcript.Transcript
    ) -> None:
        self._model, self._head, self._settings, self._log = model, head, settings, log

    def propose(self, situation: TextSituation, count: int, seed: int) -> list[str]:
        """Returns up to `count` actions, sampled without replacement."""
        prompt = prompts.context(situation)
        draw = self._choose if situation.actions else self._write
        actions = draw(self._model.encode(prompt), situation, count, seed)
        self._log.add(transcript.POLICY, prompt, "".join(map(prompts.action_line, actions)))
        return actions

    def _choose(
        self, context: Tokens, situation: TextSituation, count: int, seed: int
    ) -> list[str]:
        settings, actions = self._settings, situation.actions
        discounts = torch.tensor(list(map(situation.discount, actions)), dtype=torch.float64)
        logits = log_chances(self._model, context, actions) + discounts.log()
        logits += torch.tensor(self._head.shifts(situation, actions))
        own = (logits / settings.temperature).log_softmax(dim=0).numpy()
        with np.errstate(divide="ignore"):
            shares = np.log([1 - settings.exploration, settings.exploration / len(actions)])
        # The largest Gumbel-perturbed log-probabilities are a sample without replacement.
        noise = np.random.default_rng(seed).gumbel(size=len(actions))
        keys = np.logaddexp(shares[0] + own, shares[1]) + noise
        return [actions[index] for index in np.argsort(-keys)[:count]]

    def _write(self, context: Tokens, situation: TextSituation, count: int, seed: int) -> list[str]:
        """Writes one greedy line and samples more, with two spare ones to replace duplicates."""
        temperatures = [_GREEDY, *[max(self._settings.temperature, 0.7)] * (count + 1)]
        lines = self._model.sample(context, temperatures, LONGEST_ACTION_TOKENS, seed)
        distinct = dict.fromkeys(filter(None, map(prompts.one_line, lines)))
        return sorted(distinct, key=situation.discount, reverse=True)[:count]


def log_chances(model: TextModel, context: Tokens, actions: Sequence[str]) -> torch.Tensor:
    """Returns each action's log-probability when decoding is held to these actions.

    The model is asked only where actions part ways, since any other token is forced.
    """
    lines = [model.encode(prompts.action_line(action)) for action in actions]
    choices = forks(lines)
    answers = model.logits(POLICY, [Query(context + at, own) for at, own in choices.items()])
    log_p = {
        (*prefix, token): value
        for (prefix, options), logits in zip(choices.items(), answers, strict=True)
        for token, value in zip(options, torch.add(*logits).log_softmax(0).tolist(), strict=True)
    }
    return torch.tensor(
        [sum(log_p.get(line[: at + 1], 0.0) for at in range(len(line))) for line in lines]
    )
