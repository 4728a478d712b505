"""How the workers of `run_all` end."""

import multiprocessing
import os
import signal
import sys
import time
from functools import partial

import pytest
from commands import run

from rtp_ros.support.errors import ErrorCode, TaskError, UsageError
from rtp_ros.support.workers import run_all

PROGRAM = """
import multiprocessing
from rtp_ros.support.workers import run_all

def keep_a_lock():
    multiprocessing.kept = multiprocessing.RLock()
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


def test_a_task_error_comes_back_with_its_code():
    def fail():
        raise TaskError(ErrorCode.MODEL_UNAVAILABLE, "no model")

    with pytest.raises(TaskError, match="no model") as raised:
        list(run_all([fail], 1))
    assert raised.value.code == ErrorCode.MODEL_UNAVAILABLE


def test_a_killed_worker_loses_no_job(tmp_path):
    def square(number):
        with (tmp_path / str(number)).open("a") as starts:
            starts.write("x")
        if number == 2 and (tmp_path / "2").read_text() == "x":
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    results = sorted(run_all([partial(square, number) for number in range(5)], 2))
    assert results == [(number, number**2) for number in range(5)]
    assert (tmp_path / "2").read_text() == "xx"


def test_a_job_that_always_kills_its_worker_ends_the_run():
    with pytest.raises(UsageError, match="a worker died 4 times in a row"):
        list(run_all([partial(os._exit, 1)], 1))


def test_a_worker_has_one_thread_unless_the_user_asks_for_more(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("MKL_NUM_THREADS", "3")
    jobs = [partial(os.getenv, name) for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS")]
    assert dict(run_all(jobs, 1)) == {0: "1", 1: "3"}
