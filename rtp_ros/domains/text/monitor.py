"""The external reflector: it judges each step in words, and earlier steps again with hindsight."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from rtp_ros.domains.text import prompts, transcript
from rtp_ros.domains.text.opinions import critiques, described, verdict_query
from rtp_ros.domains.text.records import FAILED, WORKED, Opinion
from rtp_ros.llm.text_model import REFLECTOR, TextModel
from rtp_ros.loop.records import Attempt, Verdict

_BEST_FOR_A_FAILURE = 15.0
_WORTH_REVISING = 20.0
"""Hindsight replaces a verdict when their scores are this far apart."""
_LED_TO_THE_END = Opinion(15, "It led to the failure that ended the episode.")
_LED_TO_A_GAIN = Opinion(85, "It made the next step possible, and that one paid off.")


class Judge(Protocol):
    """A frozen model that answers the external reflector's questions."""

    def opinions(
        self, role: str, questions: Sequence[Sequence[str]], earlier: Sequence[float | None]
    ) -> list[Opinion]:
        """Returns an opinion for each question, which is given as the parts of its prompt.

        It may leave out the critique of a score that is close to the `earlier` one.
        """


class TextMonitor:
    """Makes verdicts from the environment's outcome and the judge's score and critique."""

    def __init__(self, judge: Judge, window: int) -> None:
        """Wraps a judge.

        Hindsight reads the last `window` steps.
        """
        self._judge, self._window = judge, max(window, 2)

    def judge(self, attempt: Attempt) -> Verdict:
        """Returns a verdict from the action, the observations around it, and whether it ran."""
        if not attempt.report.outcome.is_lesson:
            return verdict_of(attempt, Opinion(50, attempt.report.detail))
        context, line = prompts.context(attempt.situation), prompts.action_line(attempt.action)
        question = context, line, prompts.outcome(attempt)
        return verdict_of(attempt, self._judge.opinions(transcript.EXTERNAL, [question], [None])[0])

    def review(self, trace: Sequence[Attempt]) -> list[Verdict]:
        """Returns new verdicts on the steps that seemed to work, where hindsight differs."""
        window = trace[-self._window :]
        open_ = [
            (number, attempt, attempt.verdict.score)
            for number, attempt in enumerate(window[:-1], 1)
            if attempt.verdict and attempt.verdict.feasibility == 1
        ]
        if not open_:
            return []
        review = prompts.review(window)
        questions = [(review, prompts.review_question(number, one)) for number, one, _ in open_]
        opinions = self._judge.opinions(transcript.HINDSIGHT, questions, [x for *_, x in open_])
        verdicts = []
        for (number, attempt, earlier), opinion in zip(open_, opinions, strict=True):
            opinion = _with_credit(opinion, earlier, attempt, window[number:])
            if _differs(opinion.score, earlier):
                verdicts.append(verdict_of(attempt, opinion))
        return verdicts


class ModelJudge:
    """The model under its starting adapter, which test-time learning never changes."""

    def __init__(self, model: TextModel, log: transcript.Transcript) -> None:
        self._model, self._log = model, log

    def opinions(
        self, role: str, questions: Sequence[Sequence[str]], earlier: Sequence[float | None]
    ) -> list[Opinion]:
        """Scores all in one pass, and writes only the critiques that will be kept."""
        model = self._model
        asked = [sum(map(model.encode, parts), ()) for parts in questions]
        unjudged = [prompt for prompt, score in zip(asked, earlier, strict=True) if score is None]
        answers = model.logits(REFLECTOR, [verdict_query(model, x) for x in asked], unjudged)
        scores = [100 * float(answer.starting.softmax(dim=0)[0]) for answer in answers]
        rows = [row for row, score in enumerate(scores) if _differs(score, earlier[row])]
        written = critiques(model, [(asked[row], scores[row]) for row in rows])
        texts = dict(zip(rows, written, strict=True))
        opinions = [Opinion(score, texts.get(row, "")) for row, score in enumerate(scores)]
        for parts, opinion in zip(questions, opinions, strict=True):
            self._log.add(role, "".join(parts), described(opinion))
        return opinions


class PlainMonitor:
    """A monitor that only repeats whether the step worked, for baselines that do not reflect."""

    def judge(self, attempt: Attempt) -> Verdict:
        """Returns a fixed verdict for the outcome that the environment reported."""
        return verdict_of(attempt, FAILED if prompts.has_failed(attempt) else WORKED)

    def review(self, trace: Sequence[Attempt]) -> list[Verdict]:
        """Returns nothing, since it has no hindsight."""
        return []


def verdict_of(attempt: Attempt, opinion: Opinion) -> Verdict:
    """Returns the opinion as a verdict. No opinion can turn a failure into a good step."""
    report, (score, critique) = attempt.report, opinion
    if not report.outcome.is_lesson:
        return Verdict(attempt.index, report.outcome, report.cause, critique, score)
    if failed := prompts.has_failed(attempt):
        critique = critique if score < 50 else FAILED.critique
        score = min(score, _BEST_FOR_A_FAILURE)
    aspects = float(not failed), None, score / 100
    return Verdict(attempt.index, report.outcome, report.cause, critique, score, *aspects)


def _with_credit(
    opinion: Opinion, earlier: float, attempt: Attempt, later: Sequence[Attempt]
) -> Opinion:
    """Bounds hindsight's score by what the step is known to have led to.

    In a task that is new to it, a small model misses that, and praises steps that led to nothing.
    """
    if not prompts.was_rewarded(attempt):
        if later[-1].after.ended and prompts.has_failed(later[-1]):
            return min(opinion, _LED_TO_THE_END)
        paid_off = prompts.was_rewarded(later[0]) or later[0].after.success
        if paid_off and earlier > _LED_TO_THE_END.score:
            return max(opinion, _LED_TO_A_GAIN)
    return opinion._replace(score=min(opinion.score, earlier))


def _differs(score: float, earlier: float | None) -> bool:
    return earlier is None or abs(score - earlier) >= _WORTH_REVISING
