"""Films a LIBERO episode through its own camera, between steps of its physics."""

from __future__ import annotations

import io

from PIL import Image

from rtp_ros.bench.libero.cell import HEIGHT, WIDTH
from rtp_ros.bench.libero.client import Libero
from rtp_ros.bench.libero.drivers import LiberoDrivers
from rtp_ros.report.footage import FRAME_S, SCENE_PIXELS, Footage, footage_of


class Film:
    """Takes frames from now on. They are kept as JPEGs until the episode is over."""

    def __init__(self, libero: Libero, drivers: LiberoDrivers) -> None:
        self._libero, self._drivers, self._due_s = libero, drivers, drivers.now()
        self._frames: list[io.BytesIO] = []
        self._step_ends: list[int] = []
        # The first capture sizes the buffer, which must hold perception's images too.
        libero.call("capture", *map(max, (WIDTH, HEIGHT), SCENE_PIXELS))
        self._expose()
        drivers.after_tick = self._expose

    def end_step(self) -> None:
        """Notes that a step of the episode is over."""
        self._step_ends.append(len(self._frames))

    def footage(self) -> Footage:
        """Encodes the frames."""
        return footage_of(map(Image.open, self._frames), self._step_ends)

    def _expose(self) -> None:
        if self._drivers.now() >= self._due_s:
            self._due_s += FRAME_S
            rgb = self._libero.call("capture", *SCENE_PIXELS)["rgb"]
            Image.fromarray(rgb).save(frame := io.BytesIO(), "JPEG", quality=92)
            self._frames.append(frame)
