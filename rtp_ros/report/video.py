"""Puts a run's video together: each episode's scene, beside what was decided and learned."""

from __future__ import annotations

import contextlib
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from rtp_ros.report import panel
from rtp_ros.report.episodes import Episode
from rtp_ros.report.footage import FPS, SCENE_PIXELS, SPEED, Footage, encode, frames_of
from rtp_ros.report.video_index import VideoIndex, checksum
from rtp_ros.support.errors import UsageError

PIXELS = SCENE_PIXELS[0] + panel.PANEL_PIXELS[0], SCENE_PIXELS[1]
_READING_S, _NEWS_S = 1.0, 3.0
"""How long a picture stands still: as a rule, and for a failure, a new lesson or the ending."""


def write_video(episodes: Sequence[tuple[Episode, Footage | None]], out: Path) -> VideoIndex:
    """Writes an MP4 file. An episode without footage shows its observations instead."""
    starts_s: dict[str, list[float]] = {}

    def frames() -> Iterator[Image.Image]:
        count = 0
        for number, (episode, footage) in enumerate(episodes, 1):
            starts = starts_s[episode.episode_id] = []
            about = [f"Episode {number} of {len(episodes)}"] * (len(episodes) > 1)
            about += [episode.method, f"seed {episode.seed}"] * bool(episode.method)
            about += [f"{SPEED}\N{MULTIPLICATION SIGN} speed"] * bool(footage)
            for at, frame in _frames(" · ".join(about), episode, footage):
                starts += [count / FPS] * (at == len(starts))
                count += 1
                yield frame

    try:
        # An earlier video is replaced only when this one is complete.
        with tempfile.TemporaryDirectory(prefix=".video-", dir=out.parent) as folder:
            encode(frames(), PIXELS, partial := Path(folder, "partial.mp4"), crf=24)
            partial.replace(out)
    except OSError as error:
        raise UsageError(f"{out}: {error.strerror}") from error
    starts_s.pop("", None)  # episodes that crashed have no id
    return VideoIndex(file=out.absolute(), sha256=checksum(out), starts_s=starts_s)


def _frames(
    heading: str, episode: Episode, footage: Footage | None
) -> Iterator[tuple[int | None, Image.Image]]:
    """Yields each frame with its step's index, which is None for the ending."""
    with contextlib.closing(frames_of(footage)) as clip:
        scene, shown = next(clip, None) or panel.observation_picture(""), 1
        lessons = episode.lessons_before
        for at, step in enumerate(episode.steps):
            if step.observation is not None:
                scene = panel.observation_picture(step.observation)
            beside = panel.step_panel(heading, episode, at, False, lessons)
            yield from _held(at, scene, beside, _READING_S * (1 if footage else 2))
            end = max(shown, footage["step_ends"][at]) if footage else shown
            for scene in itertools.islice(clip, end - shown):
                yield at, _joined(scene, beside)
            if step.after is not None:
                scene = panel.observation_picture(step.after)
            now = lessons if step.lessons is None else step.lessons
            is_news = step.failed or not set(now) <= set(lessons)
            beside = panel.step_panel(heading, episode, at, True, lessons)
            yield from _held(at, scene, beside, _NEWS_S if is_news else _READING_S)
            lessons, shown = now, end
        beside = panel.ending_panel(heading, episode, lessons)
        for scene in clip:
            yield None, _joined(scene, beside)
        yield from _held(None, scene, beside, _NEWS_S)


def _held(
    at: int | None, scene: Image.Image, beside: Image.Image, seconds: float
) -> Iterator[tuple[int | None, Image.Image]]:
    return itertools.repeat((at, _joined(scene, beside)), round(seconds * FPS))


def _joined(scene: Image.Image, beside: Image.Image) -> Image.Image:
    frame = Image.new("RGB", PIXELS)
    frame.paste(scene)
    frame.paste(beside, (scene.width, 0))
    return frame
