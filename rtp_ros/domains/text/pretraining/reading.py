"""Reads a user's episodes for `rtp pretrain`: written demonstrations, and recorded episodes."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rtp_ros.config.text import TextSettings
from rtp_ros.domains.text.goal import LONGEST_ACTION, LONGEST_TASK, shortened
from rtp_ros.domains.text.pretraining import recorded
from rtp_ros.domains.text.pretraining.demonstrations import DemonstratedStep, Demonstration
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import FORMAT, Format, validate
from rtp_ros.support.text import decoded

MOST_BYTES = 100_000_000
MOST_STEPS, MOST_STEPS_AN_EPISODE = 50_000, 1000

_Placed = tuple[str, Demonstration]
"""An episode, after the words that say where it was found."""


class _Line(Demonstration):
    format: Format = FORMAT


def read_demonstrations(sources: Sequence[Path], limits: TextSettings) -> list[Demonstration]:
    """Returns the episodes of these files and folders, with long texts cut as the loop does."""
    episodes: list[Demonstration] = []
    try:
        for source in sources:
            found = [placed for file in _files(source) for placed in _episodes(file)]
            if not found:
                raise UsageError(f"{source}: it holds no step to learn from")
            episodes += [_checked(where, episode, limits) for where, episode in found]
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from error
    if (steps := sum(len(episode.steps) for episode in episodes)) > MOST_STEPS:
        raise UsageError(f"the demonstrations have {steps} steps; the limit is {MOST_STEPS}")
    return episodes


def _files(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    if (source / "episodes").is_dir():
        return sorted(source.glob("episodes/*.jsonl"))
    return sorted([*source.glob("*.jsonl"), *source.glob("*.json")])


def _episodes(file: Path) -> Iterator[_Placed]:
    """Yields a file's episodes. Its content, not its name, tells which of three kinds it is."""
    values = list(_objects(file))
    first = values[0][1] if values else {}
    if "episodes" in first:
        yield from recorded.from_results(first, file)
    elif isinstance(first.get("task"), dict):
        yield from recorded.from_record(values, file)
    else:
        yield from ((where, validate(_Line, value, where)) for where, value in values)


def _objects(file: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each JSON object with its file and line. One may take several lines."""
    text, decoder = _text(file), json.JSONDecoder()
    at, line, counted = 0, 1, 0
    while True:
        while text[at : at + 1].isspace():
            at += 1
        if at == len(text):
            return
        line, counted = line + text.count("\n", counted, at), at
        where = f"{file}: line {line}"
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            cause = f"{error.msg} (at line {error.lineno}, column {error.colno})"
            raise UsageError(f"{where}: not valid JSON: {cause}") from error
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{where}: not valid JSON: {error}") from error
        if not isinstance(value, dict):
            raise UsageError(f"{where}: expected one JSON object a line, not {value!r:.60}")
        yield where, value


def _text(file: Path) -> str:
    with file.open("rb") as opened:
        content = opened.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise UsageError(f"{file}: the file is larger than {MOST_BYTES} bytes; split it")
    return decoded(content, file)


def _checked(where: str, episode: Demonstration, limits: TextSettings) -> Demonstration:
    if not episode.task.strip() or len(episode.task) > LONGEST_TASK:
        why = f"it has {len(episode.task.strip())} characters, and needs 1 to {LONGEST_TASK}"
        raise UsageError(f"{where}: task: {why}")
    if len(episode.steps) > MOST_STEPS_AN_EPISODE:
        why = f"there are {len(episode.steps)}; the limit is {MOST_STEPS_AN_EPISODE} an episode"
        raise UsageError(f"{where}: steps: {why}")
    steps = []
    for index, step in enumerate(episode.steps):
        if problem := _problem(step, limits):
            raise UsageError(f"{where}: steps[{index}].{problem}")
        texts = {"observation": step.observation, "detail": step.detail}
        cut = {key: shortened(text, limits.max_observation) for key, text in texts.items()}
        steps.append(step.model_copy(update=cut))
    last = shortened(episode.observation, limits.max_observation)
    return episode.model_copy(update={"steps": tuple(steps), "observation": last})


def _problem(step: DemonstratedStep, limits: TextSettings) -> str | None:
    if len(step.actions) > limits.max_actions:
        return f"actions: there are {len(step.actions)}; text.max_actions is {limits.max_actions}"
    for key, actions in (
        ("action", [step.action]),
        ("actions", step.actions),
        ("ratings", step.ratings),
    ):
        for action in actions:
            if not action.strip() or len(action) > LONGEST_ACTION:
                return f"{key}: {action!r:.40} must have 1 to {LONGEST_ACTION} characters"
            if step.actions and action not in step.actions:
                return f"{key}: {action!r} is not among the step's actions; add it to them"
    opinions = {f"ratings.{action}": opinion for action, opinion in step.ratings.items()}
    for key, opinion in (
        opinions | {"reflection": step.reflection, "hindsight": step.hindsight}
    ).items():
        if opinion and not 0 <= opinion.score <= 100:
            return f"{key}: the score must be from 0 to 100, not {opinion.score:g}"
    return None
