"""Splits a concave mesh into convex parts with CoACD, since MuJoCo collides only those."""

from __future__ import annotations

import hashlib
import io
import os
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from rtp_ros.sim.model_limits import ModelError
from rtp_ros.sim.pieces import Array, Piece, hull_of, points_of, sample
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import PACKAGE, cache_folder

_TIMEOUT_S = 600
_SETTINGS = {
    "threshold": 0.06, "max_convex_hull": 32, "preprocess_resolution": 40, "resolution": 1000,
    "mcts_nodes": 8, "mcts_iterations": 20, "mcts_max_depth": 2,
}  # fmt: skip
"""The search is much shorter than CoACD's default, which takes minutes on one core."""


def convex_parts(pieces: Sequence[Piece], dent_m: float) -> list[Array]:
    """Returns the corners of convex solids that together have the shape of these surfaces.

    With no dent as deep as `dent_m`, that is their convex hull.
    """
    hull = ConvexHull(points_of(pieces))
    planes = hull.equations[:: 1 + len(hull.equations) // 4000]
    depths = -(sample(pieces, 1000).points @ planes[:, :3].T + planes[:, 3]).max(axis=1)
    if depths.max() < dent_m:
        return [hull.points[hull.vertices]]
    triangles = np.concatenate([piece.triangles() for piece in pieces]).round(6) + 0.0
    key = hashlib.sha256(repr(_SETTINGS).encode() + triangles.tobytes()).hexdigest()[:32]
    file = cache_folder() / "convex" / f"{key}.npz"
    if not (parts := _read(file)):
        _run_coacd(triangles, file)
        parts = _read(file)
    solids = [solid for part in parts if (solid := _within(part, planes)) is not None]
    if not solids:
        raise ModelError("CoACD found no solid in it; repair the mesh")
    return solids


def _read(file: Path) -> list[Array]:
    try:
        with file.open("rb") as stream:
            return list(np.load(stream).values())
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return []


def _within(points: Array, planes: Array) -> Array | None:
    """Trims a part to the whole mesh's hull, and returns None if nothing is left.

    CoACD thickens an open mesh, and the object must stand on the table and be as wide as it looks.
    """
    for _ in range(6):
        beyond = points @ planes[:, :3].T + planes[:, 3]
        points = points - beyond.max(axis=1).clip(0)[:, None] * planes[beyond.argmax(axis=1), :3]
    try:
        return hull_of(points) if ConvexHull(points).volume > 1e-9 else None
    except QhullError:
        return None


def _run_coacd(triangles: Array, file: Path) -> None:
    """Runs CoACD in a process of its own, because it can abort or hang on a bad mesh."""
    print("Splitting a concave mesh into convex parts. This is done once.", file=sys.stderr)
    search_path = os.pathsep.join((str(PACKAGE.parent), *filter(None, sys.path)))
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "rtp_ros.sim.convex_parts"],
            input=triangles.tobytes(),
            capture_output=True,
            timeout=_TIMEOUT_S,
            env=os.environ | {"PYTHONPATH": search_path},
            check=True,
        )
    except subprocess.TimeoutExpired as error:
        raise ModelError(f"CoACD did not finish in {_TIMEOUT_S} s; simplify the mesh") from error
    except subprocess.CalledProcessError as error:
        last = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ModelError(f"CoACD could not split it; repair the mesh ({last:.200})") from error
    write_whole(file, done.stdout)


def _main() -> None:
    import coacd

    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # CoACD logs to the standard output
    corners = np.frombuffer(sys.stdin.buffer.read()).reshape(-1, 3)
    vertices, faces = np.unique(corners, axis=0, return_inverse=True)
    coacd.set_log_level("error")
    parts = coacd.run_coacd(coacd.Mesh(vertices, faces.reshape(-1, 3)), **_SETTINGS)
    np.savez(archive := io.BytesIO(), *(points for points, _ in parts))
    with results:
        results.write(archive.getvalue())


if __name__ == "__main__":
    _main()
