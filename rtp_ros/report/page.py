"""Fills in the page. All text is escaped, and the page runs no script and fetches nothing."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from rtp_ros import __version__
from rtp_ros.report.curve import curves
from rtp_ros.report.episodes import Episode, Step, Verdict
from rtp_ros.support.files import write_whole

DETAILED = 10


class _Card(NamedTuple):
    step: Step
    frame: str
    revisions: list[tuple[int, Verdict]]
    """Each later verdict on this step, with the index of the step that it came after."""
    learned: list[str]
    unlearned: list[str]
    next_version: int


def write_page(
    episodes: Sequence[Episode], title: str, out: Path, detailed: int = DETAILED
) -> None:
    """The curve covers every episode, and the last few are shown step by step."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shown = list(enumerate(episodes, 1))[max(0, len(episodes) - detailed) :]
    page = templates.get_template("page.html").render(
        title=title,
        version=__version__,
        episodes=episodes,
        steps=[step for episode in episodes for step in episode.steps],
        curves=curves(episodes),
        shown=[(number, episode, _cards(episode)) for number, episode in reversed(shown)],
    )
    write_whole(out, page.encode(errors="replace"))


def _cards(episode: Episode) -> list[_Card]:
    cards, before, steps = [], episode.lessons_before, episode.steps
    for at, step in enumerate(steps):
        now = before if step.lessons is None else step.lessons
        revisions = [
            (n, v) for n, later in enumerate(steps) for v in later.hindsight if v.step == at
        ]
        cards.append(
            _Card(
                step,
                base64.b64encode(episode.frame(at)).decode(),
                revisions,
                learned=[lesson for lesson in now if lesson not in before],
                unlearned=[lesson for lesson in before if lesson not in now],
                next_version=steps[min(at + 1, len(steps) - 1)].adapter_version,
            )
        )
        before = now
    return cards
