"""Turns a maker's meshes, of any format and size, into small STL files in the cache."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import math
import os
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from rtp_ros.robot.drivers import Array
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import cache_folder

_VERSION = 1
_HULL_ERROR_M = 0.0002
_SLICE_M, _MOST_SLICES, _FILLED_SHARE = 0.004, 60, 0.04
_MOST_DRAWN_FACES = 3000
_STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def convex_solids(path: Path, scale: Array, along: Array | None = None) -> list[Path]:
    """Returns the mesh's convex hull, or the hulls of its slices across the direction `along`.

    MuJoCo collides only convex solids, and one hull of a bent finger would fill the hand.
    """

    def make() -> list[Array]:
        triangles = read_triangles(path, scale)
        parts = [triangles.reshape(-1, 3)] if along is None else _slices(triangles, along)
        return [_hull_triangles(points) for points in parts]

    return _cached(path, ("solids", *scale, *(() if along is None else along.round(4))), make)


def drawn_surface(path: Path, scale: Array) -> Path:
    """Returns the mesh with few enough faces for a camera that is rendered without a GPU."""
    return _cached(path, ("drawn", *scale), lambda: [_coarsened(read_triangles(path, scale))])[0]


def read_triangles(path: Path, scale: Array) -> Array:
    """Returns the corners of each face, in metres. As in rviz, COLLADA's unit counts, and its up
    axis does not."""
    import trimesh

    _status(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            scene = trimesh.load_scene(path, process=False, skip_materials=True)
            parts = []
            for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry):
                if len(getattr(mesh := scene.geometry[name], "faces", ())):
                    unit_m = trimesh.units.unit_conversion(mesh.units or "m", "m")
                    corners = unit_m * scale * trimesh.transform_points(mesh.vertices, matrix)
                    is_mirrored = np.linalg.det(matrix) * scale.prod() < 0
                    parts.append(corners[mesh.faces[:, :: -1 if is_mirrored else 1]])
    except Exception as error:  # trimesh's parsers raise whatever their first bad index causes
        raise UsageError(f"the mesh {path} is damaged or unknown ({error!s:.100})") from error
    if not parts or not np.isfinite(triangles := np.concatenate(parts)).all():
        raise UsageError(f"the mesh {path} is empty or damaged; does it need `git lfs pull`?")
    return triangles


def _status(path: Path) -> os.stat_result:
    """Raises if there is no such file."""
    try:
        return path.stat()
    except OSError as error:
        raise UsageError(f"cannot read the mesh {path}: {error.strerror}") from error


def _cached(path: Path, recipe: tuple[object, ...], make: Callable[[], list[Array]]) -> list[Path]:
    status = _status(path)
    recipe = (_VERSION, path, status.st_size, status.st_mtime_ns, *recipe)
    folder = cache_folder() / "meshes"
    index = folder / hashlib.sha256(repr(recipe).encode()).hexdigest()[:24]
    with contextlib.suppress(OSError):
        files = [folder / name for name in index.read_text().split()]
        if files and all(map(Path.is_file, files)):
            return files
    files = []
    for number, triangles in enumerate(make()):
        faces = np.zeros(len(triangles), _STL_FACE)
        faces["corners"] = triangles
        files.append(folder / f"{index.name}-{number}.stl")
        write_whole(files[-1], bytes(80) + len(faces).to_bytes(4, "little") + faces.tobytes())
    write_whole(index, " ".join(file.name for file in files).encode())
    return files


def _hull(points: Array) -> ConvexHull:
    """Returns the convex hull, which is given a little thickness if the points are flat."""
    with contextlib.suppress(QhullError):
        if (hull := ConvexHull(points)).volume > _HULL_ERROR_M * hull.area / 10:
            return hull
    shifts = _HULL_ERROR_M * np.r_[np.eye(3), -np.eye(3)]
    return ConvexHull((points[:, None] + shifts).reshape(-1, 3))


def _hull_triangles(points: Array) -> Array:
    """A hull with few corners: the furthest point outside each face is added, until none is far."""
    whole = _hull(points)
    corners = whole.points[whole.vertices]
    directions = np.array(list(itertools.product((-1, 0, 1), repeat=3)))
    kept = np.unique((directions @ corners.T).argmax(axis=1))
    while True:
        hull = _hull(corners[kept])
        outside = hull.equations[:, :3] @ corners.T + hull.equations[:, 3:]
        far = outside.argmax(axis=1)[outside.max(axis=1) > _HULL_ERROR_M]
        if not len(far):
            break
        kept = np.union1d(kept, far)
    triangles = hull.points[hull.simplices]
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    inwards = (normals * hull.equations[:, :3]).sum(axis=1) < 0
    triangles[inwards] = triangles[inwards, ::-1]
    return np.asarray(triangles)


def _slices(triangles: Array, along: Array) -> list[Array]:
    """Returns the corners of each slice. Neighbours that are convex together are one."""
    starts, ends = triangles.reshape(-1, 3), np.roll(triangles, 1, axis=1).reshape(-1, 3)
    first, last = starts @ along, ends @ along
    count = min(max(1, math.ceil(np.ptp(first) / _SLICE_M)), _MOST_SLICES)

    def section(level: float) -> Array:
        cut = (first - level) * (last - level) < 0
        share = (level - first[cut]) / (last[cut] - first[cut])
        return np.asarray(starts[cut] + share[:, None] * (ends[cut] - starts[cut]))

    parts: list[Array] = []
    volume = 0.0
    for low, high in itertools.pairwise(np.linspace(first.min(), first.max(), count + 1)):
        points = np.vstack([starts[(low <= first) & (first <= high)], section(low), section(high)])
        if not len(points):
            continue
        own = _hull(points)
        points = own.points[own.vertices]
        both = _hull(np.vstack([parts[-1], points])) if parts else None
        if both and both.volume < (1 + _FILLED_SHARE) * (volume + own.volume):
            parts[-1], volume = both.points[both.vertices], volume + own.volume
        else:
            parts, volume = [*parts, points], own.volume
    return parts


def _coarsened(triangles: Array) -> Array:
    """Merges the vertices in each cell of a grid, which grows until few faces are left."""
    vertices, cell_m = triangles.reshape(-1, 3), np.ptp(triangles, axis=(0, 1)).max() / 80
    while len(triangles) > _MOST_DRAWN_FACES:
        cells = ((vertices - vertices.min(axis=0)) / cell_m).astype(int) @ (1, 128, 128**2)
        _, merged, counts = np.unique(cells, return_inverse=True, return_counts=True)
        middles = np.array([np.bincount(merged, column) / counts for column in vertices.T]).T
        faces = merged.reshape(-1, 3)
        faces = np.unique(faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)], axis=0)
        triangles, cell_m = middles[faces], 1.3 * cell_m
    is_solid = len(np.unique(triangles.reshape(-1, 3), axis=0)) > 3  # or MuJoCo refuses it
    return triangles if is_solid else _hull_triangles(vertices)
