"""Reads a folder of `category/picture` files, and gives what learned perception makes of each."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from rtp_ros.llm.settings import NAMER, Model
from rtp_ros.perception.colours import name_colour
from rtp_ros.perception.outside import plain_name
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import cache_folder

_SUFFIXES = (".jpg", ".jpeg", ".png")


class Photograph(NamedTuple):
    """What learned perception makes of one picture, with the picture's true category."""

    category: str
    """The ground truth."""
    name: str
    """From the built-in list. Empty if perception is unsure."""
    colour: str
    """Of the middle of the picture."""
    appearance: tuple[float, ...]


def categories_in(folder: Path) -> dict[str, list[Path]]:
    """Returns the pictures in each subfolder that has any, all in alphabetical order."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder; give one that holds `category/picture` files")
    found: dict[str, list[Path]] = {}
    for file in sorted(folder.glob("*/*")):
        is_hidden = file.name.startswith(".") or file.parent.name.startswith(".")
        if file.suffix.lower() in _SUFFIXES and not is_hidden:
            found.setdefault(file.parent.name, []).append(file)
    return found


def perceived(files: Sequence[Path], settings: Model) -> list[Photograph]:
    """Names and embeds each picture, as the close-up of one thing. Embeddings are cached."""
    from rtp_ros.perception.learned.appearance import appearance_of
    from rtp_ros.perception.learned.embedder import Embedder, close_up
    from rtp_ros.perception.learned.vocabulary import Vocabulary, built_in_names

    embedder = functools.cache(lambda: Embedder(settings))
    vocabulary, found = Vocabulary(lambda names: embedder().of_names(names)), []
    for file in files:
        if (bgr := cv2.imread(str(file))) is None:
            raise UsageError(f"cannot read {file} as a picture")
        rgb, whole = np.ascontiguousarray(bgr[..., ::-1], np.uint8), np.ones(bgr.shape[:2], bool)
        picture = close_up(rgb, whole, ~whole)
        key = hashlib.sha256(NAMER.encode() + picture.tobytes()).hexdigest()[:32]
        if not (cached := cache_folder() / "pictures" / key).is_file():
            write_whole(cached, embedder().of_pictures([picture])[0].tobytes())
        vector = np.frombuffer(cached.read_bytes(), np.float32)
        name = vocabulary.name(vector).name
        name = "" if name in built_in_names().surroundings else plain_name(name)
        third = len(picture) // 3
        colour = name_colour(picture[third:-third, third:-third].reshape(-1, 3), 1.0)
        found.append(Photograph(file.parent.name, name, colour, appearance_of(vector)))
    return found
