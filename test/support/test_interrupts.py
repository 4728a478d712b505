"""Ctrl-C at the worst moment: a child process exists, and its parent has not yet noted it."""

import contextlib
import os
import signal
import subprocess

import loky.backend.popen_loky_posix
import psutil
import pytest

from rtp_ros.ros.processes import Processes
from rtp_ros.support.workers import run_all


@pytest.fixture
def interrupt_in(monkeypatch):
    children = []

    def interrupt_in(starter):
        start = starter.__init__

        def interrupted(self, *arguments, **options):
            start(self, *arguments, **options)
            children.append(psutil.Process(self.pid))
            signal.raise_signal(signal.SIGINT)

        monkeypatch.setattr(starter, "__init__", interrupted)
        return children

    # A shell's background job starts with the signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield interrupt_in
    signal.signal(signal.SIGINT, previous)
    for child in children:
        with contextlib.suppress(psutil.NoSuchProcess):
            child.kill()


def test_a_node_that_was_just_started_is_ended(interrupt_in, tmp_path):
    processes = Processes(tmp_path, "/interrupted", None, False)
    children = interrupt_in(subprocess.Popen)
    with pytest.raises(KeyboardInterrupt), contextlib.closing(processes):
        processes.start("monitor")
    assert [child.is_running() for child in children] == [False]


def test_a_worker_that_was_just_started_is_ended(interrupt_in):
    children = interrupt_in(loky.backend.popen_loky_posix.Popen)
    with pytest.raises(KeyboardInterrupt):
        list(run_all([os.getpid], 1))
    assert [child.is_running() for child in children] == [False]
