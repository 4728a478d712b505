"""Runs independent jobs in worker processes of one thread each, on this machine or on Ray."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from pathlib import Path
from typing import TypeVar

import loky
from loky.process_executor import TerminatedWorkerError

from rtp_ros.support.errors import UsageError
from rtp_ros.support.interrupts import uninterrupted
from rtp_ros.support.threads import one_thread

Result = TypeVar("Result")

_RETRIES = 3
"""How often a job is started again after its worker has died."""
_KEEP_MODELS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
"""loky would take a model that a later job loads for a leak, and restart the worker."""


def run_all(
    jobs: Sequence[Callable[[], Result]],
    workers: int,
    ray: str | None = None,
    inputs: Sequence[Path] = (),
) -> Iterator[tuple[int, Result]]:
    """Yields each job's index and result as it finishes. A job whose worker dies is run again.

    Jobs must be picklable. `ray` is a cluster's address or `local`, and `inputs` are the files
    that the jobs read without naming them in their arguments.
    """
    if ray and jobs:
        from rtp_ros.support.cluster import run_on_ray

        yield from run_on_ray(jobs, workers, ray, inputs, _RETRIES)
        return
    left, deaths = dict(enumerate(jobs)), 0
    while left:
        try:
            for index, result in _run_in_pool(left, workers):
                del left[index]
                deaths = 0
                yield index, result
        except TerminatedWorkerError as error:
            if (deaths := deaths + 1) > _RETRIES:
                why = "If memory ran out, lower --workers. The same command resumes."
                raise UsageError(f"a worker died {deaths} times in a row. {why}") from error
            print("A worker died, so the unfinished jobs start again", file=sys.stderr)


def _run_in_pool(
    jobs: dict[int, Callable[[], Result]], workers: int
) -> Iterator[tuple[int, Result]]:
    pool = loky.ProcessPoolExecutor(
        max(1, min(workers, len(jobs))),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        env=one_thread() | _KEEP_MODELS,
    )
    try:
        with uninterrupted():
            futures = {pool.submit(job): index for index, job in jobs.items()}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BaseException:
        # Only now, since a worker that is killed leaks its semaphores, such as tqdm's.
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()
