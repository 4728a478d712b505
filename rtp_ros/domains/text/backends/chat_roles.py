"""A frozen chat model as the policy, as the candidates' critic, and as the external reflector.

It reads what the local model would read, and then a question, since it was never taught the roles.
"""

from __future__ import annotations

import functools
import logging
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.text import prompts, transcript
from rtp_ros.domains.text.monitor import PlainMonitor, TextMonitor
from rtp_ros.domains.text.records import Opinion, TextSituation
from rtp_ros.llm.chat import ChatModel, Question
from rtp_ros.loop.protocols import Reflector
from rtp_ros.loop.records import Attempt, Candidate, Verdict
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import TaskError

_ROLE = "An agent carries out a task, one action at a time."
_SCALE = "0 is harmful or useless, and 100 is just what the task needs."
_ASKED = {
    transcript.CRITIC: f"It has not been taken yet. Will it work, and help? {_SCALE}",
    transcript.EXTERNAL: f"How good was that action, and what should be kept in mind? {_SCALE}",
    transcript.HINDSIGHT: f"Given what came after it, how good was that step? {_SCALE}",
}
_LEAST_SHARE = 0.5
"""The frozen critic can halve a score and never raise one, so what was learned still counts."""


class ChatPolicy:
    """Asks the chat model for actions. Where they are listed, only exact matches are accepted."""

    def __init__(self, model: ChatModel, settings: Planning, log: transcript.Transcript) -> None:
        self._model, self._temperature, self._log = model, settings.temperature, log

    def propose(self, situation: TextSituation, count: int, seed: int) -> list[str]:
        """Returns up to `count` actions, from one request."""
        options = {_defused(prompts.one_line(action)): action for action in situation.actions}
        if len(options) == 1:
            return list(options.values())
        count = min(count, len(options) or count)
        told = prompts.context(situation).removesuffix(prompts.ACTION_ALONE)
        if tried := "; ".join(map(prompts.one_line, dict.fromkeys(situation.repeats))):
            told += f"Already tried on this observation: {tried}\n"
        ask = f"Which {count} different actions are the most promising now? Give the best first."
        ask = ask if count > 1 else "Which action is the most promising now?"
        question = _question(transcript.POLICY, told, ask, self._log)
        if not options:
            return self._model.suggest(question, count, self._temperature, seed)
        chosen = self._model.choose(question, list(options), count, self._temperature, seed)
        return [options[words] for words in chosen]


class ChatCritic:
    """Adds the chat model's critiques to the scores of the reflector that learns."""

    def __init__(
        self, learned: Reflector, model: ChatModel, only_best: bool, log: transcript.Transcript
    ) -> None:
        self._learned, self._model, self._only_best, self._log = learned, model, only_best, log

    def score(self, situation: TextSituation, actions: Sequence[str]) -> list[Candidate]:
        """Returns a candidate for each action."""
        candidates = self._learned.score(situation, actions)
        best = max(candidates, key=lambda candidate: candidate.score or 0)
        asked, context = [best.action] if self._only_best else actions, prompts.context(situation)
        told = [(context, prompts.action_line(action)) for action in asked]
        opinions = _opinions(self._model, transcript.CRITIC, told, self._log)
        heard = dict(zip(asked, opinions, strict=True))
        unheard = Opinion(opinions[0].score)  # the others must not gain by going without a critique
        return [_weighed(one, heard.get(one.action, unheard)) for one in candidates]


class ChatJudge:
    """The chat model as the external reflector's `Judge`."""

    def __init__(self, model: ChatModel, log: transcript.Transcript) -> None:
        self._model, self._log = model, log

    def opinions(
        self, role: str, questions: Sequence[Sequence[str]], earlier: Sequence[float | None]
    ) -> list[Opinion]:
        """Returns an opinion for each question."""
        return _opinions(self._model, role, questions, self._log)


class ChatMonitor(TextMonitor):
    """Judges with the chat model, and by the outcome alone if the model does not answer."""

    def __init__(self, model: ChatModel, window: int, log: transcript.Transcript) -> None:
        super().__init__(ChatJudge(model, log), window)

    def judge(self, attempt: Attempt) -> Verdict:
        """Judges with the chat model or, if that fails, by the outcome alone."""
        try:
            return super().judge(attempt)
        except TaskError as error:
            logging.getLogger(__name__).warning("judged by the outcome alone: %s", error)
            return PlainMonitor().judge(attempt)

    def review(self, trace: Sequence[Attempt]) -> list[Verdict]:
        """Judges the steps again with the chat model. If that fails, it returns no verdicts."""
        try:
            return super().review(trace)
        except TaskError as error:
            logging.getLogger(__name__).warning("no step was judged again: %s", error)
            return []


def _opinions(
    model: ChatModel, role: str, told: Sequence[Sequence[str]], log: transcript.Transcript
) -> list[Opinion]:
    questions = [_question(role, "".join(parts), _ASKED[role], log) for parts in told]
    return [Opinion(answer.score, answer.critique) for answer in model.assess(questions)]


def _question(role: str, told: str, ask: str, log: transcript.Transcript) -> Question:
    return Question(f"{_ROLE}\n\n{_defused(told)}\n{ask}", record=functools.partial(log.add, role))


def _defused(text: str) -> str:
    """Breaks up `<|im_end|>` and its like, which some servers would read as special tokens."""
    return text.replace("<|", "< |")


def _weighed(candidate: Candidate, opinion: Opinion) -> Candidate:
    share = _LEAST_SHARE + (1 - _LEAST_SHARE) * opinion.score / 100
    reason = f"{opinion.critique} {candidate.reason}".strip()
    return replace(candidate, score=share * (candidate.score or 0), reason=reason)
