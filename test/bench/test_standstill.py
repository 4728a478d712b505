"""How the speed benchmark counts the nodes' memory."""

import contextlib
import subprocess
import sys

import psutil

from rtp_ros.bench.standstill import _peak_memory

MAPS_A_FILE = """
import mmap, sys
with open(sys.argv[1], "rb") as file:
    pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
print(sum(pages[:: mmap.PAGESIZE]), flush=True)
sys.stdin.read()
"""


def test_a_mapped_file_counts_once_whoever_else_maps_it(tmp_path):
    (file := tmp_path / "weights").write_bytes(bytes(100_000_000))
    command, pipe = [sys.executable, "-S", "-c", MAPS_A_FILE, file], subprocess.PIPE
    with contextlib.ExitStack() as opened:
        children = [
            opened.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe))
            for _ in range(3)
        ]
        assert [child.stdout.readline() for child in children] == [b"0\n"] * 3
        assert 100e6 < _peak_memory([psutil.Process(child.pid) for child in children[:2]]) < 140e6
