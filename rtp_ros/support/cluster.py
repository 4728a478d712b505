"""Runs jobs on Ray: on a cluster that is running, or on one of its own on this machine."""

from __future__ import annotations

import contextlib
import functools
import logging
import os
import secrets
import site
import socket
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import PACKAGE, SHARE
from rtp_ros.support.portable import WORKING_FOLDER, Packer, fingerprint, unpack
from rtp_ros.support.threads import one_thread

Result = TypeVar("Result")

_CONNECT_S = 10
_HIDDEN = ".?*"
"""Matches hidden files. The pattern `.*` would also match the folder itself."""
_SEE_GPUS = {"RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1"}
"""Jobs share a node's GPU, as they do without Ray, which would hide it from them."""


def run_on_ray(
    jobs: Sequence[Callable[[], Result]],
    workers: int,
    address: str,
    inputs: Sequence[Path],
    retries: int,
) -> Iterator[tuple[int, Result]]:
    """Yields each job's index and result as it finishes. A job takes one of the cluster's CPUs."""
    packer = Packer()
    packed = [packer.pack(job) for job in jobs]
    packer.pack([PACKAGE, SHARE / "assets", *inputs])
    is_sent = WORKING_FOLDER in packer.paths.values()
    expected = packer.pack([(file, fingerprint(file)) for file in packer.paths])
    with _own_cluster(workers) if address == "local" else _joined(address, is_sent):
        import ray

        task = ray.remote(num_cpus=1, max_retries=retries)(_run)
        pending = {task.remote(job, expected): index for index, job in enumerate(packed)}
        while pending:
            (done,), _ = ray.wait(list(pending))
            try:
                result = ray.get(done)
            except ray.exceptions.RayTaskError as error:
                raise error.cause from error
            except ray.exceptions.RayError as error:
                raise UsageError(f"Ray lost a job. The same command resumes. {error}") from error
            yield pending.pop(done), result


def _run(job: bytes, expected: bytes) -> Any:
    _check_files(expected)
    return unpack(job)()


@functools.cache
def _check_files(expected: bytes) -> None:
    """Refuses to work with other code or files than the driver's, which would alter results."""
    for file, digest in unpack(expected):
        if not file.exists() or fingerprint(file) != digest:
            problem = "differs from this machine's" if file.exists() else "is missing"
            raise UsageError(
                f"on the Ray node {socket.gethostname()}, {file} {problem}. Install the same "
                "rtp_ros on every node. Keep your own files in the working folder, which is sent "
                "along but for hidden files and what .gitignore lists."
            )


@contextlib.contextmanager
def _joined(address: str, sends_folder: bool) -> Iterator[None]:
    """Joins a running cluster, and gives its workers a copy of the working folder if asked."""
    if sends_folder and Path.home().resolve().is_relative_to(Path.cwd()):
        raise UsageError(
            f"--ray would send all of {Path.cwd()} to the cluster. "
            "Put the files of this run in a folder of their own, and run it from there."
        )
    host, _, port = address.rpartition(":")
    try:  # Ray itself would go on trying for many minutes
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_S).close()
    except OSError as error:
        raise UsageError(f"--ray: no cluster answers at {address}: {error}") from error
    folder = {"working_dir": str(Path.cwd()), "excludes": [_HIDDEN]} if sends_folder else {}
    with _session(folder, {}, address=address):
        yield


@contextlib.contextmanager
def _own_cluster(workers: int) -> Iterator[None]:
    """Starts a cluster that listens on loopback alone, wants a token, and calls nobody."""
    with tempfile.TemporaryDirectory(prefix="rtp-ray-") as home:
        # Without this file in its home, Ray asks cloud providers' metadata servers where it
        # runs, even with usage statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        before = dict(os.environ)
        for_workers = {"HOME": str(Path.home())}
        os.environ.update(
            HOME=home,
            PYTHONUSERBASE=site.getuserbase(),
            RAY_USAGE_STATS_ENABLED="0",
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # on any system, this means loopback
            RAY_AUTH_MODE="token",
            RAY_AUTH_TOKEN=secrets.token_hex(),
        )
        options = {"address": "local", "num_cpus": max(1, workers), "include_dashboard": False}
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(_session({}, for_workers, **options))
            finally:
                os.environ.clear()
                os.environ.update(before)
            yield


@contextlib.contextmanager
def _session(folder: dict[str, Any], variables: dict[str, str], **options: Any) -> Iterator[None]:
    import ray

    runtime = folder | {"env_vars": one_thread() | _SEE_GPUS | variables}
    try:
        try:
            ray.init(runtime_env=runtime, logging_level=logging.ERROR, **options)
        except Exception as error:  # Ray's have no common class
            raise UsageError(f"--ray {options['address']}: {error}") from error
        yield
    finally:
        ray.shutdown()
