"""A user's mesh or MJCF body as an object: checked, stood on the table, and measured."""

from __future__ import annotations

import functools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, QhullError
from scipy.spatial.transform import Rotation

from rtp_ros.domains.tabletop.state.scene import BOX, CYLINDER, PAINT, Compartment, Pose, Size
from rtp_ros.perception.colours import name_colour
from rtp_ros.sim.convex_parts import convex_parts
from rtp_ros.sim.hollows import cells_of, hollow_of, top_view
from rtp_ros.sim.mesh_files import FORMATS, read_mesh
from rtp_ros.sim.mjcf_files import SUFFIXES, read_body
from rtp_ros.sim.model_limits import ModelError, check_file
from rtp_ros.sim.pieces import Array, Piece, points_of, sample
from rtp_ros.sim.resting import hull_centre, resting_direction, upright_box

SHORTEST_M, LONGEST_M, TALLEST_M, THINNEST_M = 0.01, 0.5, 0.28, 0.001
_LEAST_CONTAINER_M = 0.1
_DENT_M, _DENT_IN_A_CONTAINER_M = 0.01, 0.004
_UNITS = {"millimetres": 0.001, "centimetres": 0.01}
_TO_Z_UP = {"x": ("y", -90), "y": ("x", 90), "z": ("z", 0)}
_LIGHT = 0.95
"""How bright the simulator draws a surface that faces up."""


@dataclass(frozen=True, eq=False)
class ObjectModel:
    """A user's model as an object, with its size, outline, colour and any hollow.

    Its frame is at the centre of its underside, with the axes of the upright box around it.
    """

    pieces: tuple[Piece, ...]
    size: Size
    outline: str
    colour: str
    """The word for how it looks from above."""
    centre: Array
    """Of mass."""
    heights: Array
    """Of its top, on a grid over its footprint."""
    hollow: Compartment | None
    mass: float | None = None
    """If its file states one."""

    @property
    def is_container(self) -> bool:
        """Whether it is hollow, and too wide to be a cup or the top of a can."""
        return bool(self.hollow) and self.size.width >= _LEAST_CONTAINER_M

    @functools.cached_property
    def solids(self) -> list[Piece]:
        """The convex pieces that collide: an MJCF body's own, unless they fill a container."""
        own = [replace(piece, drawn=False) for piece in self.pieces if piece.solid]
        if own and not (self.is_container and any(map(self._fills_hollow, own))):
            return own
        dent_m = _DENT_IN_A_CONTAINER_M if self.is_container else _DENT_M
        parts = convex_parts([piece for piece in self.pieces if piece.drawn], dent_m)
        return [Piece(corners=part, solid=True, drawn=False) for part in parts]

    def _fills_hollow(self, piece: Piece) -> bool:
        assert self.hollow
        middle = self.hollow.pose.carrying(Pose(z=self.hollow.size.z / 2))
        return bool((ConvexHull(piece.points()).equations @ (*middle[:3], 1) < 0).all())

    def height_under(self, pose: Pose, size: Size) -> float:
        """Returns the height of its highest point within a footprint, given in its own frame."""
        shares = np.linspace(-0.5, 0.5, 15)
        spots = np.array([pose.to_base(a * size.x, b * size.y) for a in shares for b in shares])
        return float(self.heights[cells_of(spots, self.size)].max())

    def painted(self, colour: str | None) -> ObjectModel:
        """Returns it in one colour. It keeps its textures if they already look that colour."""
        if not colour or (colour == self.colour and any(own.texture for own in self.pieces)):
            return self
        pieces = (replace(own, rgba=(*PAINT[colour], 1.0), texture=None) for own in self.pieces)
        return replace(self, pieces=tuple(pieces), colour=colour)


def load_model(path: Path, scale: float, up: str | None, colour: str | None) -> ObjectModel:
    """Reads a file, and stands its model with `up`, or its format's own axis, pointing up."""
    if (suffix := path.suffix.lower()) not in (*FORMATS, *SUFFIXES):
        raise ModelError(f"expected a file that ends in {', '.join((*FORMATS, *SUFFIXES))}")
    check_file(path)
    mass, own_up = None, "z"
    if suffix in FORMATS:
        pieces, own_up = read_mesh(path, needs_looks=not colour)
    else:
        pieces, mass = read_body(path)
    upright = Rotation.from_euler(*_TO_Z_UP[up or own_up], degrees=True)
    pieces = [piece.scaled(scale).moved(turn=upright) for piece in pieces]
    check_extent(pieces, scale)
    touching = points_of([own for own in pieces if own.solid] or pieces)
    down = resting_direction(touching, np.array([0.0, 0.0, -1.0]), random.Random(0))
    toppled = Rotation.align_vectors([(0, 0, -1)], [down])[0]
    model, _ = measured([piece.moved(turn=toppled) for piece in pieces])
    return replace(model, mass=mass and mass * scale**3).painted(colour)


def check_extent(pieces: Sequence[Piece], scale: float | None = None) -> None:
    """Refuses what is too large, too small or flat, and says which `scale` may be meant."""
    points = points_of(pieces)
    longest = float(np.ptp(points, axis=0).max())
    if longest > LONGEST_M:
        hint = "" if scale is None else "; give a smaller `scale`"
        unscaled = longest / (scale or 1)
        units = [
            f"in {unit}, give `scale: {factor}`"
            for unit, factor in _UNITS.items()
            if 2 * SHORTEST_M <= unscaled * factor <= LONGEST_M
        ]
        if units and scale is not None:
            hint = f". Lengths are read as metres: if it is {'; if '.join(units)}"
        raise ModelError(f"it is {longest:.4g} m long, and the limit is {LONGEST_M} m{hint}")
    if longest < SHORTEST_M:
        raise ModelError(
            f"it is {longest:.2g} m long, and the least is {SHORTEST_M} m; scale it up"
        )
    try:
        hull = ConvexHull(points_of([own for own in pieces if own.solid] or pieces))
        is_flat = 2 * hull.volume / hull.area < THINNEST_M / 2
    except QhullError:
        is_flat = True
    if is_flat:
        raise ModelError(f"it is flat, and an object must be {THINNEST_M} m thick")


def measured(pieces: Sequence[Piece]) -> tuple[ObjectModel, Pose]:
    """Returns the model that these pieces make as they now stand, and where that is."""
    if not any(piece.drawn for piece in pieces):
        pieces = [replace(piece, drawn=True, rgba=(*piece.rgba[:3], 1.0)) for piece in pieces]
    touching = points_of([own for own in pieces if own.solid] or pieces)
    points = points_of([own for own in pieces if own.drawn])
    pose, size = upright_box(points)
    footprint = ConvexHull(points[:, :2]).volume
    is_round = size.width > 0.9 * size.length and 0.74 < footprint / size.area < 0.86
    # Of the four boxes that are the same, this takes the one nearest to the file's own axes.
    quarters = round(pose.yaw / (math.pi / 2))
    pose = pose._replace(z=float(touching[:, 2].min()), yaw=pose.yaw - quarters * math.pi / 2)
    x, y = size[1::-1] if quarters % 2 else size[:2]
    size = Size(x, y, float(max(points[:, 2].max(), touching[:, 2].max())) - pose.z)
    if size.z > TALLEST_M:
        raise ModelError(f"it stands {size.z:.3g} m tall, and the limit is {TALLEST_M} m")

    back = Rotation.from_euler("z", -pose.yaw)
    own = tuple(piece.moved(-back.apply(pose[:3]), back) for piece in pieces)
    seen = sample([piece for piece in own if piece.drawn], 60_000)
    heights, above = top_view(seen.points, size)
    on_top = seen.rgb[seen.points[:, 2] > above - 0.002]
    colour = name_colour((255 * _LIGHT * on_top).clip(0, 255).astype(np.uint8))
    centre = back.apply(hull_centre(ConvexHull(touching)) - pose[:3])
    outline = CYLINDER if is_round else BOX
    return ObjectModel(own, size, outline, colour, centre, heights, hollow_of(heights, size)), pose
