"""An episode's scene as a clip, and the encoding and decoding of frames with ffmpeg."""

from __future__ import annotations

import base64
import contextlib
import subprocess
import tempfile
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from typing import TypedDict

import imageio_ffmpeg
from PIL import Image

from rtp_ros.support.errors import UsageError

FPS, SPEED = 20, 3
FRAME_S = SPEED / FPS
"""The simulated time from one frame to the next."""
SCENE_PIXELS = 800, 720
_RAW = "-f", "rawvideo", "-pix_fmt", "rgb24"
_FOR_BROWSERS = "-c:v libx264 -pix_fmt yuv420p -colorspace smpte170m -movflags +faststart"


class Footage(TypedDict):
    """An episode's clip, in a form that fits JSON, so a worker can return it with its results."""

    clip: str
    """An MP4 file, in base 64."""
    step_ends: list[int]
    """The number of frames up to the end of each step."""


def footage_of(frames: Iterable[Image.Image], step_ends: Sequence[int]) -> Footage:
    """Encodes frames of the scene, at a quality that survives being encoded again."""
    with tempfile.TemporaryDirectory() as folder:
        encode(frames, SCENE_PIXELS, file := Path(folder, "scene.mp4"), crf=16)
        return Footage(clip=base64.b64encode(file.read_bytes()).decode(), step_ends=[*step_ends])


def frames_of(footage: Footage | None) -> Generator[Image.Image, None, None]:
    """Yields the frames of the scene, if there is one."""
    if footage is None:
        return
    width, height = SCENE_PIXELS
    with tempfile.NamedTemporaryFile(suffix=".mp4") as file:
        file.write(base64.b64decode(footage["clip"]))
        file.flush()
        with _ffmpeg("-i", file.name, *_RAW, "-") as decoder:
            assert decoder.stdout
            while pixels := decoder.stdout.read(3 * width * height):
                yield Image.frombytes("RGB", SCENE_PIXELS, pixels)


def encode(frames: Iterable[Image.Image], pixels: tuple[int, int], out: Path, crf: int) -> None:
    """Writes an MP4 file that browsers play. A lower `crf` is finer."""
    source = *_RAW, "-s", "{}x{}".format(*pixels), "-r", str(FPS), "-i", "-"
    quality = "-preset", "veryfast", "-crf", str(crf)
    with _ffmpeg(*source, *_FOR_BROWSERS.split(), *quality, str(out.absolute())) as encoder:
        assert encoder.stdin
        with contextlib.suppress(BrokenPipeError):  # ffmpeg's own error says more
            for frame in frames:
                encoder.stdin.write(frame.tobytes())
        _, complaint = encoder.communicate()
    if encoder.returncode:
        why = complaint.decode(errors="replace").strip().partition("\n")[0]
        raise UsageError(f"ffmpeg could not write the video: {why or encoder.returncode}")


def _ffmpeg(*arguments: str) -> subprocess.Popen[bytes]:
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-loglevel", "error", *arguments]
    pipe = subprocess.PIPE
    # Ctrl-C reaches only us. ffmpeg ends when its pipes are closed.
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0)
