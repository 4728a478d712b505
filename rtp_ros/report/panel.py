"""What a video shows beside the scene: the task, a step's candidates, its verdict, the lessons."""

from __future__ import annotations

from collections.abc import Sequence

from PIL import Image

from rtp_ros.report.episodes import Episode, Step
from rtp_ros.report.footage import SCENE_PIXELS
from rtp_ros.report.lettering import MARGIN, Sheet, font_for

PANEL_PIXELS = 480, SCENE_PIXELS[1]
# The report page's colours.
_PAPER, _SHADE, _INK, _QUIET, _RULE = "#ffffff", "#eef1f6", "#1c2330", "#626c7c", "#d5dae3"
GOOD, BAD, UNSURE, LEARNED = "#14804a", "#c4352b", "#96690a", "#2f5fd0"
_MOST_CANDIDATES, _CANDIDATE_LINES, _BAR, _NUMBER = 6, 8, 70, 44
_LESSON_LINE = 25


def step_panel(
    heading: str, episode: Episode, at: int, is_judged: bool, before: Sequence[str]
) -> Image.Image:
    """Draws a step while it runs, or once it is judged. `before` are the lessons up to then."""
    sheet, step = _sheet(heading, episode), episode.steps[at]
    sheet.write(f"Step {at + 1} · candidates and their scores", _QUIET, 16)
    sheet.y += 8
    _write_candidates(sheet, step)
    sheet.y += 10
    if is_judged:
        _write_verdict(sheet, step)
    now = step.lessons if is_judged and step.lessons is not None else before
    _write_lessons(sheet, now, before)
    return sheet.image


def ending_panel(heading: str, episode: Episode, lessons: Sequence[str]) -> Image.Image:
    """Draws how the episode ended."""
    sheet, count = _sheet(heading, episode), len(episode.steps)
    steps = f"{count} step{'s' * (count != 1)}"
    words = f"Succeeded in {steps}" if episode.success else f"Not done after {steps}"
    sheet.write(words, GOOD if episode.success else BAD, 26, bold=True)
    sheet.y += 8
    sheet.write(episode.error_msg, _INK, 18, lines=6)
    _write_lessons(sheet, lessons, lessons)
    return sheet.image


def observation_picture(text: str) -> Image.Image:
    """Draws an observation in words, in place of a scene."""
    sheet, size = Sheet(SCENE_PIXELS, _SHADE), 26 if len(text) < 600 else 17
    sheet.write("Observation", _QUIET, 16)
    sheet.y += 10
    sheet.write(text, _INK, size, lines=490 // size)
    return sheet.image


def _sheet(heading: str, episode: Episode) -> Sheet:
    sheet = Sheet(PANEL_PIXELS, _PAPER)
    sheet.write(heading, _QUIET, 15)
    sheet.y += 6
    sheet.write(episode.instruction or "; ".join(episode.conditions), _INK, 19, lines=3, bold=True)
    _rule(sheet)
    return sheet


def _rule(sheet: Sheet) -> None:
    sheet.pen.line((MARGIN, sheet.y + 12, sheet.image.width - MARGIN, sheet.y + 12), _RULE)
    sheet.y += 24


def _write_candidates(sheet: Sheet, step: Step) -> None:
    shown, right = step.candidates[:_MOST_CANDIDATES], sheet.image.width - MARGIN
    for candidate in shown:
        top, is_chosen = sheet.y, candidate.action == step.action
        if is_chosen:
            sheet.pen.polygon([(8, top + 5), (8, top + 17), (18, top + 11)], _INK)
        lines, inset = min(2, _CANDIDATE_LINES // len(shown)), _BAR + _NUMBER + 8
        sheet.write(candidate.action, _INK if is_chosen else _QUIET, 18, lines, is_chosen, inset)
        sheet.y += 6
        if (score := candidate.score) is not None:
            left = right - _NUMBER - _BAR
            for share, ink in ((1, _RULE), (max(0, score) / 100, GOOD if score >= 50 else BAD)):
                sheet.pen.rounded_rectangle((left, top + 6, left + share * _BAR, top + 16), 5, ink)
            sheet.pen.text((right, top), f"{score:.0f}", _INK, font_for("", 18), anchor="ra")


def _write_verdict(sheet: Sheet, step: Step) -> None:
    if verdict := step.verdict:
        ink = GOOD if step.ok else BAD if step.failed else UNSURE
        sheet.write(f"{verdict.outcome.capitalize()} ({verdict.score:.0f})", ink, 21, bold=True)
        sheet.write(verdict.critique, ink, 18, lines=3)
    sheet.y += 6
    if blamed := [own for own in step.hindsight if own.score < 50]:
        last = blamed[-1]
        sheet.write(f"Hindsight on step {last.step + 1}: {last.critique}", UNSURE, 16, lines=2)
    if (update := step.update) and update.accepted:
        loss = f"loss {update.loss_before:.3f} → {update.loss_after:.3f}"
        sheet.write(f"Trained adapters v{update.version}: {loss}", _QUIET, 16)


def _write_lessons(sheet: Sheet, now: Sequence[str], before: Sequence[str]) -> None:
    """Draws the lessons, with new ones first so that they are the last to be cut off."""
    if not now:
        return
    sheet.y = max(sheet.y, sheet.image.height - 110 - 2 * _LESSON_LINE * min(len(now), 3))
    _rule(sheet)
    sheet.write("Lessons" if len(now) < 4 else f"Lessons ({len(now)})", _QUIET, 16)
    for lesson in sorted(now, key=lambda lesson: lesson in before):
        sheet.y += 6
        if (room := (sheet.image.height - sheet.y) // _LESSON_LINE) > 0:
            is_new = lesson not in before
            sheet.write("New: " * is_new + lesson, LEARNED, 19, min(room, 3), bold=is_new)
