"""All the text that the three roles read and write.

What lasts longest comes first, and the roles' prompts begin alike, so that most of each prompt is
already in the model's cache. Text from outside is put on one line, so it cannot pose as a heading.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

from rtp_ros.domains.text.records import Opinion, TextSituation
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Attempt

PROMPT_VERSION = "text 1"
"""Raise this whenever the wording changes: adapters are only valid for the prompts they saw."""

GOOD, BAD = "Good", "Bad"
"""A reflector's reply starts with one of these. The score is the chance of the first."""
REWARDED = "It earned a reward."
ACTION_ALONE = "Action:"
"""The last line of the policy's prompt."""

_MOST_NEWS, _MOST_IN_REVIEW = 160, 80


def one_line(text: str) -> str:
    """The text with each run of spaces, line breaks and control characters as one space."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def context(situation: TextSituation) -> str:
    """The policy's prompt. The reflectors' prompts go on from it."""
    lines = {
        "Remembered": " ".join(situation.notes),
        "Done": "; ".join(situation.done),
        "Failed": "; ".join(situation.failures),
        "Last action": situation.last_action,
        "Reflection": situation.reflection,
    }
    told = "".join(f"{heading}: {one_line(text)}\n" for heading, text in lines.items() if text)
    return f"{_opening(situation.task, situation.observation)}{told}{ACTION_ALONE}"


def action_line(action: str) -> str:
    """Returns an action as the policy writes it. The internal reflector's verdict follows it."""
    return f" {one_line(action)}\n"


def outcome(attempt: Attempt) -> str:
    """What the external reflector reads after the action's line."""
    return f"Result: {_news(attempt, _MOST_NEWS)}\n{_ran(attempt)}\n"


def review(window: Sequence[Attempt]) -> str:
    """Returns the hindsight prompt: the task, the present observation and the recent steps."""
    lines = []
    for number, attempt in enumerate(window, 1):
        why = f" {_news(attempt, _MOST_IN_REVIEW)}" if has_failed(attempt) else ""
        lines.append(f"{number}. {one_line(attempt.action)}: {_ran(attempt, brief=True)}{why}\n")
    return f"{_opening(window[-1].situation.task, window[-1].after.text)}Steps:\n{''.join(lines)}"


def review_question(number: int, attempt: Attempt) -> str:
    """Returns the line that follows `review` to ask about one step of the window."""
    return f"Hindsight on {number}. {one_line(attempt.action)}\n"


def reply(opinion: Opinion) -> str:
    """An opinion as a reflector writes it."""
    return f"{verdict_word(opinion.score)}. {one_line(opinion.critique)}".strip()


def note(action: str, opinion: Opinion) -> str:
    """A critique as later episodes are reminded of it."""
    return f"{one_line(action)}: {reply(opinion)}"


def verdict_word(score: float) -> str:
    """The word with which a critique of this score begins."""
    return GOOD if score >= 50 else BAD


def has_failed(attempt: Attempt) -> bool:
    """Whether the environment said that the step did not work."""
    return attempt.report.outcome in (Outcome.FAILED, Outcome.REFUSED)


def was_rewarded(attempt: Attempt) -> bool:
    """Whether the environment gave the step a positive reward."""
    return attempt.report.detail == REWARDED


def _opening(task: str, observation: str) -> str:
    return f"Task: {one_line(task)}\nObservation: {one_line(observation)}\n"


def _ran(attempt: Attempt, brief: bool = False) -> str:
    if has_failed(attempt):
        return "It failed."
    if attempt.after.success:
        return "It finished the task."
    if was_rewarded(attempt):
        return REWARDED if brief else f"It worked. {REWARDED}"
    return "It worked."


def _news(attempt: Attempt, width: int) -> str:
    """The step's own message, and the sentences of the observation that are new."""
    old = set(_sentences(attempt.situation.observation))
    said = [] if was_rewarded(attempt) else _sentences(attempt.report.detail)
    new = dict.fromkeys([*said, *(s for s in _sentences(attempt.after.text) if s not in old)])
    return next(iter(textwrap.wrap(" ".join(new), width)), "Nothing changed.")


def _sentences(text: str) -> list[str]:
    return list(filter(None, map(one_line, re.split(r"(?<=[.!?])\s+|\n", text))))
