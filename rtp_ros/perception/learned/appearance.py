"""What a thing looks like, in few enough numbers to store with each step."""

from __future__ import annotations

import functools

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from rtp_ros.support.paths import SHARE


def appearance_of(vector: NDArray[np.float32]) -> tuple[float, ...]:
    """Returns SigLIP 2's vector of a picture as a shorter one of unit length. The dot product of
    two is about 0 for unrelated things, and about 0.65 for things of one kind."""
    projection = _projection()
    short = projection["axes"].astype(np.float32) @ (vector - projection["mean"])
    return tuple(round(value, 3) for value in (short / np.linalg.norm(short)).tolist())


def usual_picture() -> NDArray[np.float32]:
    """Returns the mean vector of pictures of things on tables."""
    return _projection()["mean"]


@functools.cache
def _projection() -> dict[str, NDArray[np.float32]]:
    return safetensors.numpy.load_file(SHARE / "assets" / "perception" / "appearance.safetensors")
