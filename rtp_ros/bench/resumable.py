"""Runs a job for each seed on all cores, and goes on from where an interrupted run stopped."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rtp_ros.paths import PACKAGE, SHARE, cache_folder
from rtp_ros.workers import run_all


def run_seeds(
    job: Callable[[int], Any], seeds: range, workers: int, inputs: list[Path]
) -> list[Any]:
    """`job` is a partial, whose arguments name the run. `inputs` are files or folders it reads."""
    assert isinstance(job, functools.partial)
    digest = hashlib.sha256(
        repr((job.func.__module__, job.func.__name__, job.args, seeds)).encode()
    )
    # Results are never mixed across versions of the code, the adapters or the worlds.
    for source in (PACKAGE, SHARE / "assets" / "adapters", *inputs):
        for file in sorted(source.rglob("*")) if source.is_dir() else [source]:
            if file.is_file() and file.suffix != ".pyc":
                digest.update(file.read_bytes())
    folder = cache_folder() / "bench" / digest.hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)

    results = {int(file.stem): json.loads(file.read_text()) for file in folder.glob("*.json")}
    left = [seed for seed in seeds if seed not in results]
    if results:
        print(f"Resuming: {len(results)} of {len(seeds)} seeds are done", file=sys.stderr)
    for index, result in run_all([functools.partial(job, seed) for seed in left], workers):
        results[left[index]] = result
        folder.mkdir(exist_ok=True)
        partial = folder / f"{os.getpid()}.partial"
        partial.write_text(json.dumps(result))
        partial.replace(folder / f"{left[index]}.json")
        print(f"seed {left[index]} is done ({len(results)} of {len(seeds)})", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    return [results[seed] for seed in seeds]
