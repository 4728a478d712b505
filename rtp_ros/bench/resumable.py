"""Runs jobs on all cores or on Ray, and goes on from where an interrupted run stopped."""

from __future__ import annotations

import functools
import hashlib
import json
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rtp_ros.bench.options import SuiteOptions
from rtp_ros.install.extras import ensure_extra
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import PACKAGE, SHARE, cache_folder
from rtp_ros.support.portable import fingerprint
from rtp_ros.support.workers import run_all

_ASSETS = ("adapters", "household", "meaning", "perception", "reader", "text")


def run_folder(recipe: object, inputs: Sequence[Path] = ()) -> Path:
    """Returns a folder that only runs with the same recipe, code, assets and inputs share."""
    digest = hashlib.sha256(repr(recipe).encode())
    for source in (PACKAGE, *(SHARE / "assets" / name for name in _ASSETS), *inputs):
        digest.update(fingerprint(source).encode())
    return cache_folder() / "bench" / digest.hexdigest()[:16]


def run_jobs(
    jobs: dict[str, functools.partial[Any]], options: SuiteOptions, inputs: Sequence[Path] = ()
) -> list[Any]:
    """Returns the jobs' results in order, and stores each as it comes, for a run that resumes.

    The jobs' arguments name the run, wherever it is made. `inputs` are the files that they read.
    """
    if options.ray:
        ensure_extra("ray", "--ray")
    recipe = [(job.func.__module__, job.func.__name__, job.args) for job in jobs.values()]
    folder = run_folder(recipe, inputs)
    folder.mkdir(parents=True, exist_ok=True)

    names, started = list(jobs), time.monotonic()
    results = {int(file.stem): json.loads(file.read_text()) for file in folder.glob("*.json")}
    left = [number for number in range(len(jobs)) if number not in results]
    if results:
        print(f"Resuming: {len(results)} of {len(jobs)} are done", file=sys.stderr)
    unfinished = [jobs[names[number]] for number in left]
    finishing = run_all(unfinished, options.workers, options.ray, inputs)
    for done, (index, result) in enumerate(finishing, 1):
        results[left[index]] = result
        write_whole(folder / f"{left[index]}.json", json.dumps(result).encode())
        minutes = (time.monotonic() - started) / 60 * (len(left) - done) / done
        progress = f"{len(results)} of {len(jobs)}; about {minutes:.0f} min to go"
        print(f"{names[left[index]]} is done ({progress})", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    return [results[number] for number in range(len(jobs))]
