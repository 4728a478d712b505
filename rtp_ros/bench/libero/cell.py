"""Our executor and perception on a LIBERO task, with its physics in lockstep."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from rtp_ros.bench.libero.client import Libero
from rtp_ros.bench.libero.drivers import LiberoDrivers
from rtp_ros.config.schema import Config
from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import Scene, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.perception.assembly import tracker_for
from rtp_ros.perception.frame import Frame, Intrinsics, Mount
from rtp_ros.perception.picture import annotated, jpeg
from rtp_ros.robot.executor import Executor

WIDTH, HEIGHT = 1280, 960
_TABLE_X, _TABLE_Y, _REACH = (0.25, 1.0), (-0.45, 0.45), (0.3, 0.82)
"""The part of the table that is worked on. It is the same in every task."""
_SETTLING_S = 0.5
"""Objects start a little above the table. LIBERO's own evaluation waits for them too."""


class LiberoCell:
    """One episode's robot. Its parts get images, joint states and the workcell, and no more."""

    def __init__(self, libero: Libero, state: int, config: Config) -> None:
        self._libero, self._draws = libero, config.chat.vision
        self.instruction: str = libero.call("start", state)
        self.drivers = LiberoDrivers(libero, config.arm)
        self.drivers.sleep(_SETTLING_S)
        table_z = libero.call("table_height", _TABLE_X, _TABLE_Y)
        workcell = Workcell(table_x=_TABLE_X, table_y=_TABLE_Y, table_z=table_z, reach=_REACH)
        self.config = config.changed(workcell=workcell.model_dump())
        self.executor = Executor(self.config, self.drivers, self.drivers, self)
        self._tracker = tracker_for(self.config)
        self.first_scene: Scene | None = None
        """What perception found before the first action, for the record."""
        self._last: tuple[float, View] | None = None

    def frame(self) -> Frame:
        """Returns what the camera sees now, with depth in whole millimetres as a sensor's is."""
        shot = self._libero.call("capture", WIDTH, HEIGHT)
        lens = Intrinsics(shot["focal"], shot["focal"], (WIDTH - 1) / 2, (HEIGHT - 1) / 2)
        orientation = Rotation.from_matrix(shot["rotation"]).as_quat().tolist()
        mount = Mount(tuple(shot["position"]), tuple(orientation))
        return Frame(shot["rgb"], np.round(shot["depth_m"], 3), lens, mount)

    def look(self, expectation: Expectation, cancel: Cancel) -> View:
        """Implements `Perceiver`. The view is cached until the physics has run again."""
        if self._last is None or self._last[0] != self.drivers.now():
            self._last = self.drivers.now(), self._view(expectation)
        return self._last[1]

    def _view(self, expectation: Expectation) -> View:
        frame = self.frame()
        view = self._tracker.perceive(frame, expectation)
        if self.first_scene is None and not expectation.glimpse:
            self.first_scene = view.scene
        return replace(view, picture=jpeg(annotated(frame, view.scene))) if self._draws else view
