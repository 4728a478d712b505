"""The internal reflector: a score and a written critique for each candidate, before any is run."""

from __future__ import annotations

from collections.abc import Sequence

import torch

from rtp_ros.domains.text import prompts, transcript
from rtp_ros.domains.text.action_head import ActionHead
from rtp_ros.domains.text.opinions import critiques, described, verdict_query
from rtp_ros.domains.text.records import Opinion, TextSituation
from rtp_ros.llm.text_model import REFLECTOR, Logits, Query, TextModel
from rtp_ros.loop.records import Candidate


class TextReflector:
    """The internal reflector, which reads each score from the logits of one verdict token."""

    def __init__(
        self, model: TextModel, head: ActionHead, written: str, log: transcript.Transcript
    ) -> None:
        """Wraps the model and the head.

        `written` says which candidates get a critique: all, chosen or none.
        """
        self._model, self._head, self._written, self._log = model, head, written, log

    def score(self, situation: TextSituation, actions: Sequence[str]) -> list[Candidate]:
        """Returns a candidate for each action."""
        asked = [readings(self._model, situation, action) for action in actions]
        queries = [query for own in asked for query in own]
        # The scores are not known yet, so the first of the least discounted is taken for the best.
        likely = self._critiqued(list(map(situation.discount, actions)))
        answers = iter(self._model.logits(REFLECTOR, queries, [asked[x][0].prompt for x in likely]))
        read = torch.stack([log_odds([next(answers) for _ in own]) for own in asked])
        shifts = torch.tensor(self._head.shifts(situation, actions))
        expected = (100 * (read + shifts).sigmoid()).tolist()
        scores = [
            x * situation.discount(action) for x, action in zip(expected, actions, strict=True)
        ]

        written = self._critiqued(scores)
        texts = critiques(self._model, [(asked[row][0].prompt, expected[row]) for row in written])
        reasons, candidates = dict(zip(written, texts, strict=True)), []
        for row, action in enumerate(actions):
            opinion = Opinion(expected[row], reasons.get(row, ""))
            prompt = prompts.context(situation) + prompts.action_line(action)
            self._log.add(transcript.INTERNAL, prompt, described(opinion))
            reminder = "It was tried before." if scores[row] < expected[row] else ""
            reason = f"{opinion.critique} {reminder}".strip()
            candidates.append(Candidate(action, scores[row], reason=reason))
        return candidates

    def _critiqued(self, scores: list[float]) -> list[int]:
        """Returns the indices of the candidates that get a critique, given their scores."""
        best = scores.index(max(scores))
        return {"all": list(range(len(scores))), "chosen": [best], "none": []}[self._written]


def readings(model: TextModel, situation: TextSituation, action: str) -> list[Query]:
    """Returns the query for the verdict, and then those through which learning corrects it."""
    prompt = model.encode(prompts.context(situation)) + model.encode(prompts.action_line(action))
    return [verdict_query(model, prompt), *learned_readings(model, situation, action)]


def starting_log_odds(model: TextModel, situation: TextSituation, action: str) -> float:
    """Returns the log-odds of a good verdict under the starting adapter."""
    good, bad = model.logits(REFLECTOR, readings(model, situation, action)[:1])[0].starting
    return float(good - bad)


def learned_readings(model: TextModel, situation: TextSituation, action: str) -> list[Query]:
    """Returns a query for a verdict, and one for each of the action's tokens.

    The prompts omit the episode's history, so that what is learned on a retry applies to first
    tries too. The verdict's hidden state mixes the object with what is done to it, and so learns
    slowly. At the action's own tokens, the state encodes the object and the token the choice.
    """
    line = model.encode(prompts.action_line(action))
    context = model.encode(prompts.context(situation.without_history()))
    own = [Query(context + line[:at], (token,)) for at, token in enumerate(line)]
    return [verdict_query(model, context + line), *own]


def log_odds(answers: Sequence[Logits]) -> torch.Tensor:
    """Returns the starting verdict's log-odds, plus all that the adapter adds to the others."""
    (good, bad), (more_good, more_bad) = answers[0].starting, answers[1].shift
    return good - bad + more_good - more_bad + torch.cat([x.shift for x in answers[2:]]).sum()
