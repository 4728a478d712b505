"""Runs independent jobs on all cores, one thread each, and leaves no process behind."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from typing import TypeVar

from rtp_ros.support.interrupts import uninterrupted

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LP_NUM_THREADS"), "1"
)
"""Thread pools that share cores with other processes run ten times slower than one thread."""

Result = TypeVar("Result")


def run_all(jobs: Sequence[Callable[[], Result]], workers: int) -> Iterator[tuple[int, Result]]:
    """Yields each job's index and result as it finishes. Jobs must be picklable."""
    os.environ.update(ONE_THREAD | dict(os.environ))
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(
        max(1, min(workers, len(jobs))),
        multiprocessing.get_context("spawn"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        with uninterrupted():
            futures = {pool.submit(job): index for index, job in enumerate(jobs)}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BaseException:
        # Only now, since a worker that is terminated leaks its semaphores, such as tqdm's.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
