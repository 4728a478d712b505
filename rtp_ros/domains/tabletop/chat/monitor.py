"""A chat model writes the monitor's critiques and hindsight, as far as the measurements agree."""

from __future__ import annotations

import logging
import re
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.chat import prompts
from rtp_ros.domains.tabletop.hindsight import revise
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.domains.tabletop.state.scene import BOX, COLOURS, CYLINDER
from rtp_ros.llm.chat import ChatModel, Opinion, Question
from rtp_ros.llm.chat_choice import chat_model
from rtp_ros.loop.protocols import Monitor
from rtp_ros.loop.records import Attempt, Verdict
from rtp_ros.support.errors import TaskError

_MOST_A_REVIEW, _MOST_REMEMBERED = 4, 1000
_PASS_MARK = 50
_A_THING = re.compile(rf"\b(?:{'|'.join(COLOURS)}) (?:{BOX}|{CYLINDER})\b")


class ChatMonitor:
    """A `Monitor` whose critiques and scores come from a chat model.

    The outcome and its cause are always the measured ones. If the model does not answer, so is the
    rest of the verdict.
    """

    def __init__(self, model: ChatModel) -> None:
        self._model, self._plain = model, PlainMonitor()
        self._said: OrderedDict[tuple[Attempt, Verdict], Verdict] = OrderedDict()
        """What became of each measured verdict, so that a review does not ask again."""

    def judge(self, attempt: Attempt) -> Verdict:
        """Returns the measured verdict, with the chat model's opinion if that agrees with it."""
        measured = self._plain.judge(attempt)
        if measured.outcome.is_lesson:
            self._consult({(attempt, measured): prompts.judging(attempt, measured)})
        return self._said.get((attempt, measured), measured)

    def review(self, trace: Sequence[Attempt]) -> list[Verdict]:
        """Judges each step again, and asks the chat model about a few that are newly blamed."""
        on_the_spot = [self._plain.judge(attempt) for attempt in trace]
        revised = revise(trace, on_the_spot)
        keys = list(zip(trace, revised, strict=True))
        blamed = [at for at, now in enumerate(revised) if now.cause != on_the_spot[at].cause]
        new = [at for at in blamed if keys[at] not in self._said][:_MOST_A_REVIEW]
        self._consult({keys[at]: prompts.looking_back(trace, revised, at) for at in new})
        return [self._said.get(key, key[1]) for key in keys]

    def _consult(self, questions: dict[tuple[Attempt, Verdict], Question]) -> None:
        try:
            opinions = self._model.assess(list(questions.values()))
        except TaskError as error:
            logging.getLogger(__name__).warning("judged by the measurements alone: %s", error)
            return
        for (attempt, measured), opinion in zip(questions, opinions, strict=True):
            self._said[attempt, measured] = _checked(opinion, attempt, measured)
        while len(self._said) > _MOST_REMEMBERED:
            self._said.popitem(last=False)


def monitor_for(config: Config) -> Monitor:
    """Returns a `ChatMonitor` if `chat.judges` is set, or else a `PlainMonitor`."""
    if not config.chat.judges:
        return PlainMonitor()
    return ChatMonitor(chat_model(config.chat, config.model))


def _checked(opinion: Opinion, attempt: Attempt, measured: Verdict) -> Verdict:
    """Returns the measured verdict with the chat model's opinion merged in.

    An opinion is dropped if it praises what went wrong, blames what met a condition of the goal, or
    speaks of things that are not there. Where the measurements are silent, it is learned.
    """
    goal, before, after = attempt.situation.goal, attempt.situation.scene, attempt.after
    helped = len(unmet(goal, after)) < len(unmet(goal, before)) and not measured.went_wrong
    praises = opinion.score >= _PASS_MARK
    there = " | ".join(f"{item.name} | {item.look}" for item in (*before.objects, *after.objects))
    invented = any(thing not in there for thing in _A_THING.findall(opinion.critique.lower()))
    if invented or not opinion.critique or (measured.went_wrong if praises else helped):
        return measured
    doubts = not (praises or measured.went_wrong)
    return replace(
        measured,
        critique=f"{measured.critique} {opinion.critique}",
        score=opinion.score,
        alignment=opinion.score / 100 if doubts else measured.alignment,
    )
