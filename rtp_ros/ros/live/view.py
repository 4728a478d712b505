"""Streams a stack to Rerun's viewer or to a file, on one timeline."""

from __future__ import annotations

import contextlib
import functools
import logging
import os
import time
import webbrowser
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import rerun as rr
import rerun.blueprint as layout

from rtp_ros.config.schema import Config
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.domain import ros_domain
from rtp_ros.ros.live.decisions import Decisions
from rtp_ros.ros.live.viewer import serving
from rtp_ros.ros.wiring import Wiring

TIMELINE = "time"
"""This machine's clock when a message came, since a robot's clocks need not agree."""
_FLUSH_S = 10.0
_CURVES = {"expected": (47, 95, 208), "judged": (20, 160, 90), "percent_failed": (196, 53, 43)}


@contextlib.contextmanager
def live_view(config: Config, namespace: str, file: Path | None) -> Iterator[None]:
    """Listens to a stack, whose nodes run on `config`. Without a file, it serves the viewer."""
    has_arm = "perception" in ros_domain(config).nodes
    stream = rr.RecordingStream(f"rtp_ros-{'arm' if has_arm else 'skills'}")
    stream.set_log_time_enabled(False)
    stream.set_log_tick_enabled(False)

    def log(path: str, archetype: Any) -> None:
        stream.set_time(TIMELINE, timestamp=time.time())
        stream.log(path, archetype)

    with contextlib.ExitStack() as opened:
        if file:
            stream.save(file, _layout(has_arm))
            print(f"Recording to {file}", flush=True)
        else:
            served = opened.enter_context(serving())
            stream.connect_grpc(served.relay, default_blueprint=_layout(has_arm))
            print(f"Watch it at {served.page}", flush=True)
            if os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"):
                webbrowser.open(served.page)
        opened.callback(_finish, stream)
        with opened.enter_context(ClientNode("live_view", namespace)).paused() as own:
            wiring = own.enter_context(_TolerantWiring(own.node))
            for name, colour in _CURVES.items():
                stream.log(f"learning/scores/{name}", rr.SeriesLines(colors=[colour]), static=True)
            Decisions(wiring, log)
            if has_arm:
                from rtp_ros.ros.live.workcell import Workcell

                stream.log("world", rr.ViewCoordinates.RIGHT_HAND_Z_UP, static=True)
                Workcell(wiring, log, config)
        yield


def _finish(stream: rr.RecordingStream) -> None:
    """Flushes and closes the stream. A failure only warns, so it does not hide the run's result."""
    try:
        stream.flush(timeout_sec=_FLUSH_S)
    except RuntimeError as error:
        _warn_once(str(error))
    stream.disconnect()


def _layout(has_arm: bool) -> layout.Blueprint:
    texts = layout.Vertical(
        layout.TextDocumentView(origin="candidates", name="Candidates"),
        layout.TextDocumentView(origin="lessons", name="Lessons"),
        row_shares=[2, 1],
    )
    rest = layout.Horizontal(
        layout.TextLogView(origin="verdicts", name="Verdicts"),
        layout.TimeSeriesView(origin="learning/scores", name="Learning curve"),
        layout.TimeSeriesView(origin="learning/training", name="Training"),
        column_shares=[3, 2, 1],
    )
    arm = layout.Horizontal(
        layout.Spatial3DView(origin="world", name="Arm and scene"),
        layout.Vertical(
            layout.Spatial2DView(origin="camera", name="Camera"),
            layout.Spatial2DView(origin="detections", name="Detections"),
        ),
        texts,
        column_shares=[3, 2, 2],
    )
    return layout.Blueprint(
        layout.Vertical(arm if has_arm else texts, rest, row_shares=[2, 1]),
        layout.TimePanel(state="collapsed"),
        collapse_panels=True,
    )


class _TolerantWiring(Wiring):
    """Wiring whose callbacks only warn on errors, so that one bad sensor does not end the view."""

    def subscribe(self, kind: Any, topic: str, callback: Callable[..., None], qos: Any) -> None:
        """Subscribes, and turns the callback's errors into warnings."""
        super().subscribe(kind, topic, lambda message: _tolerating(callback, message), qos)

    def timer(self, period_s: float, callback: Callable[[], None]) -> None:
        """Starts a timer, and turns the callback's errors into warnings."""
        super().timer(period_s, lambda: _tolerating(callback))


def _tolerating(callback: Callable[..., None], *arguments: Any) -> None:
    try:
        callback(*arguments)
    except Exception as error:
        _warn_once(str(error) or repr(error))


@functools.lru_cache(maxsize=100)
def _warn_once(cause: str) -> None:
    logging.getLogger(__name__).warning("The live view leaves something out: %s", cause)
