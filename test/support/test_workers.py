"""How the workers of `run_all` end."""

import multiprocessing
import sys
import time
from functools import partial

import pytest
from commands import run

from rtp_ros.support.workers import run_all

PROGRAM = """
import multiprocessing
from rtp_ros.support.workers import run_all

LOCKS = []

def keep_a_lock():
    LOCKS.append(multiprocessing.RLock())
    return "kept"

if __name__ == "__main__":
    print(list(run_all([keep_a_lock], 1)))
"""


def test_workers_that_have_finished_leak_no_semaphore(write):
    done = run([sys.executable, write(PROGRAM, "program.py")], timeout=60)
    assert (done.stdout, done.stderr) == ("[(0, 'kept')]\n", "")


def test_a_job_that_fails_ends_the_others():
    before = set(multiprocessing.active_children())
    with pytest.raises(ValueError, match="invalid literal"):
        list(run_all([partial(time.sleep, 3600), partial(int, "x")], 2))
    assert set(multiprocessing.active_children()) == before
