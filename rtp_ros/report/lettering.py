"""Writes paragraphs on an image, from the top down, in whatever script they are in."""

from __future__ import annotations

import functools
import textwrap
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

from rtp_ros.support.terminal import printable

MARGIN = 24
_FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
_LEADING = 1.3


class Sheet:
    """An image, and the height `y` at which the next paragraph goes."""

    def __init__(self, pixels: tuple[int, int], paper: str) -> None:
        self.image = Image.new("RGB", pixels, paper)
        self.pen, self.y = ImageDraw.Draw(self.image), MARGIN

    def write(
        self, text: str, ink: str, size: int, lines: int = 1, bold: bool = False, inset: int = 0
    ) -> None:
        """Wraps the text, and cuts it after so many lines. `inset` is kept free on the right."""
        width = self.image.width - 2 * MARGIN - inset
        text = printable(text[: lines * width // 2])
        font = font_for(text, size, bold)
        wrapped = [line for part in text.splitlines() for line in _wrapped(part, font, width)]
        if len(wrapped) > lines:
            wrapped[lines - 1 :] = [f"{wrapped[lines - 1][:-1]}…"]
        for line in wrapped:
            self.pen.text((MARGIN, self.y), line, ink, font)
            self.y += round(_LEADING * size)


def font_for(text: str, size: int, bold: bool = False) -> ImageFont.FreeTypeFont:
    """Returns DejaVu Sans or, if that lacks a letter of the text, a system font that has all."""
    usual = str(_FONTS / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"))
    letters = {ord(letter) for letter in text if not letter.isspace()}
    if letters <= _letters_of(usual):
        return _font(usual, size)
    return _font(next((f for f in _system_fonts() if letters <= _letters_of(f)), usual), size)


def _wrapped(paragraph: str, font: ImageFont.FreeTypeFont, width: int) -> list[str]:
    """Wraps text by its measured width, since letters differ in width."""
    columns = max(1, len(paragraph))
    while True:
        lines = textwrap.wrap(paragraph, columns) or [""]
        if (widest := max(map(font.getlength, lines))) <= width or columns == 1:
            return lines
        columns = max(1, min(columns - 1, int(columns * width / widest)))


_font = functools.cache(ImageFont.truetype)


@functools.cache
def _letters_of(file: str) -> set[int]:
    return set(FT2Font(file).get_charmap())


@functools.cache
def _system_fonts() -> list[str]:
    from matplotlib.font_manager import fontManager

    installed = {Path(font.fname) for font in fontManager.ttflist if font.style == "normal"}
    return sorted(str(file) for file in installed if file.parent != _FONTS and file.exists())
