"""Writes the HTML report. All text is escaped, and the page fetches nothing from a network."""

from __future__ import annotations

import base64
import hashlib
import os
import urllib.parse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from rtp_ros import __version__
from rtp_ros.report.curve import curves
from rtp_ros.report.episodes import Episode, Step, Verdict
from rtp_ros.report.video_index import VideoIndex
from rtp_ros.support.files import write_whole

DETAILED = 10
_MOST_EMBEDDED_BYTES = 30e6


class _Card(NamedTuple):
    step: Step
    frame: str
    revisions: list[tuple[int, Verdict]]
    """Each later verdict on this step, with the index of the step that it came after."""
    learned: list[str]
    unlearned: list[str]
    next_version: int
    video_s: float | None


def write_page(
    episodes: Sequence[Episode],
    title: str,
    out: Path,
    detailed: int = DETAILED,
    video: VideoIndex | None = None,
) -> None:
    """Writes the page. The curve covers every episode, and the last few are shown step by step."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = Path(__file__).with_name("page.js").read_bytes()
    starts_s = video.starts_s if video else {}
    # A video may have only some of the episodes, and those are the ones to show.
    numbered = list(enumerate(episodes, 1))
    numbered = [pair for pair in numbered if pair[1].episode_id in starts_s] or numbered
    shown = numbered[max(0, len(numbered) - detailed) :]
    page = templates.get_template("page.html").render(
        title=title,
        version=__version__,
        episodes=episodes,
        steps=[step for episode in episodes for step in episode.steps],
        curves=curves(episodes),
        shown=[(n, e, _cards(e, starts_s.get(e.episode_id, []))) for n, e in reversed(shown)],
        video=_address(video.file, out) if video else "",
        script=script.decode(),
        script_hash=base64.b64encode(hashlib.sha256(script).digest()).decode(),
    )
    write_whole(out, page.encode(errors="replace"))


def _address(video: Path, page: Path) -> str:
    """Returns the video's URL. A small video is embedded, so the page can be shared as one file."""
    if video.stat().st_size > _MOST_EMBEDDED_BYTES:
        return urllib.parse.quote(os.fsencode(os.path.relpath(video, page.parent)))
    return f"data:video/mp4;base64,{base64.b64encode(video.read_bytes()).decode()}"


def _cards(episode: Episode, starts_s: Sequence[float]) -> list[_Card]:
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
                video_s=starts_s[at] if at < len(starts_s) else None,
            )
        )
        before = now
    return cards
