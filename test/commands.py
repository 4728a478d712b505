"""Runs commands as a user would, each under a hard timeout."""

import contextlib
import resource
import signal
import subprocess
import sys
import time

import psutil

RTP = [sys.executable, "-P", "-m", "rtp_ros.cli"]


def run(command, timeout=600, **options):
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, timeout=timeout, **options)


def rtp(*arguments, **options):
    return run([*RTP, *arguments], **options)


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return value


@contextlib.contextmanager
def background(command, log, until):
    """Yields the process once its output holds `until`, and interrupts it afterwards."""
    with log.open("w") as output:
        process = subprocess.Popen([str(w) for w in command], stdout=output, stderr=output)
    try:
        eventually(lambda: until in log.read_text() or process.poll() is not None, 400)
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(30)
        finally:
            process.kill()


def nodes_of(process):
    """By name."""
    lines = {}
    for child in psutil.Process(process.pid).children():
        with contextlib.suppress(psutil.NoSuchProcess):
            lines[child] = child.cmdline()
    return {
        line[line.index("rtp_ros.ros.nodes") + 1]: child
        for child, line in lines.items()
        if "rtp_ros.ros.nodes" in line
    }


@contextlib.contextmanager
def no_room_beyond(size):
    """Writes past this offset fail in the kernel, as they do on a full disk."""
    old = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, old[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, old)
