"""Builds a decision's situation from the steps of the episode so far."""

from __future__ import annotations

from collections.abc import Sequence

from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.records import Observation, Opinion, TextSituation
from rtp_ros.loop.records import Attempt

_MOST_DONE, _MOST_FAILURES = 4, 5


def situation_after(
    task: str,
    observation: Observation,
    trace: Sequence[Attempt],
    reflection: Opinion | None,
    notes: Sequence[str] = (),
) -> TextSituation:
    """Returns the next situation. `reflection` is the opinion on the last step, if it is shown."""
    latest = {attempt.action: attempt for attempt in trace}
    failed = sorted((a for a in latest.values() if prompts.has_failed(a)), key=lambda a: a.index)
    return TextSituation(
        task,
        observation.text,
        observation.actions or (),
        done=tuple(a.action for a in trace[:-1] if not prompts.has_failed(a))[-_MOST_DONE:],
        failures=tuple(attempt.action for attempt in failed[-_MOST_FAILURES:]),
        last_action=trace[-1].action if trace else "",
        reflection=prompts.reply(reflection) if reflection else "",
        notes=tuple(notes),
        repeats=tuple(
            attempt.action
            for attempt in trace
            if attempt.situation.observation == observation.text
            and not prompts.was_rewarded(attempt)
        ),
        setbacks=_setbacks(trace),
        worked=tuple(dict.fromkeys(a.action for a in trace if not prompts.has_failed(a))),
    )


def still_failing(trace: Sequence[Attempt], observation: Observation) -> set[str]:
    """Returns the actions that failed, and would meet the same world again.

    The world has changed if it looks as it has not looked before, or if an action has worked for
    the first time. The second covers changes that the observation does not show.
    """
    failed_in: dict[str, set[str]] = {}
    worked: set[str] = set()
    for attempt in trace:
        if prompts.has_failed(attempt):
            views = failed_in.setdefault(attempt.action, set())
            views |= {attempt.situation.observation, attempt.after.text}
            # A failure's own message is no change in the world.
            for others in failed_in.values():
                if attempt.situation.observation in others:
                    others.add(attempt.after.text)
        elif attempt.action not in worked:
            worked.add(attempt.action)
            failed_in.clear()
    return {action for action, views in failed_in.items() if observation.text in views}


def _setbacks(trace: Sequence[Attempt]) -> tuple[str, ...]:
    """Returns the failed actions, less those that later worked or whose object was handled anew."""
    failed: list[str] = []
    worked: set[str] = set()
    for attempt in trace:
        if prompts.has_failed(attempt):
            failed.append(attempt.action)
        elif attempt.action not in worked:
            worked.add(attempt.action)
            failed = [action for action in failed if not _nouns(action) & _nouns(attempt.action)]
        else:
            failed = [action for action in failed if action != attempt.action]
    return tuple(failed)


def _nouns(action: str) -> set[str]:
    """Guesses an action's nouns: the words after the verb, less the short ones."""
    return {word for word in action.lower().split()[1:] if len(word) > 2 and word != "the"}
