"""The bowls, plates and baskets of a world: their parts, and their true insides."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtp_ros.domains.tabletop.state.scene import BOX, CYLINDER, TOP, Compartment, Pose, Size

FLOOR_M, WALL_M = 0.005, 0.004
_STAVES, _SEGMENTS = 24, 64
_FLAT_SHARE = {"bowl": 0.55, "plate": 0.7, "basket": 1.0}
"""Of the width, how much the flat floor takes."""
OUTLINES = {"bowl": CYLINDER, "plate": CYLINDER, "basket": BOX}


class Board(NamedTuple):
    """A part, posed by its middle from the centre of the container's underside."""

    shape: str
    pose: Pose
    size: Size
    lean_rad: float = 0.0
    """Of its top, towards its own x."""


def boards(shape: str, size: Size) -> list[Board]:
    """Returns the floor, and then the walls."""
    floor = Size(_FLAT_SHARE[shape] * size.x, _FLAT_SHARE[shape] * size.y, FLOOR_M)
    parts = [Board(OUTLINES[shape], Pose(z=FLOOR_M / 2), floor)]
    if OUTLINES[shape] == BOX:
        for at in range(4):
            middle = Pose((size[at % 2] - WALL_M) / 2, 0, size.z / 2)
            wall = Size(WALL_M, size[1 - at % 2], size.z)
            parts.append(Board(BOX, Pose(yaw=at * math.pi / 2).carrying(middle), wall))
        return parts
    out, up = (size.x - WALL_M - floor.x) / 2, size.z - FLOOR_M
    # Each stave has two halves, so that the wider upper one does not cross its neighbours below.
    for share in (0.25, 0.75):
        radius = floor.x / 2 + share * out
        breadth = 2 * (radius + out / 4) * math.tan(math.pi / _STAVES)
        stave = Size(WALL_M, breadth, math.hypot(out, up) / 2)
        middle = Pose(radius, 0, FLOOR_M - WALL_M / 2 + share * up)
        for at in range(_STAVES):
            pose = Pose(yaw=math.tau * at / _STAVES).carrying(middle)
            parts.append(Board(BOX, pose, stave, math.atan2(out, up)))
    return parts


def smooth_mesh(shape: str, size: Size) -> tuple[NDArray[np.float64], NDArray[np.int_]]:
    """Returns the vertices and faces by which a round one is drawn, so that no stave shows."""
    rim, foot = size.x / 2, _FLAT_SHARE[shape] * size.x / 2
    outside = [(0.0, 0.0), (foot, 0.0), (rim, size.z - WALL_M / 2), (rim, size.z)]
    slope = np.linspace((rim - WALL_M, size.z), (foot - WALL_M / 2, FLOOR_M), 4)
    radii, heights = np.vstack([outside, slope, (0.6 * foot, FLOOR_M), (0.0, FLOOR_M)]).T
    rings = np.outer(
        np.maximum(radii, 1e-4), np.exp(1j * math.tau * np.arange(_SEGMENTS) / _SEGMENTS)
    )
    vertices = np.c_[rings.real.ravel(), rings.imag.ravel(), np.repeat(heights, _SEGMENTS)]
    own = np.arange(len(vertices)).reshape(-1, _SEGMENTS)
    beside = np.roll(own, -1, axis=1)
    triangles = (own[:-1], beside[:-1], beside[1:]), (own[:-1], beside[1:], own[1:])
    return vertices, np.concatenate([np.stack(one, -1).reshape(-1, 3) for one in triangles])


def inside_of(name: str, shape: str, size: Size, underside: Pose) -> Compartment:
    """Returns a container as the place that it truly is."""
    x, y = (min(_FLAT_SHARE[shape] * side, side - 2 * WALL_M) for side in size[:2])
    clear, pose = Size(x, y, size.z - FLOOR_M), underside._replace(z=underside.z + FLOOR_M)
    return Compartment(name, clear, pose, TOP, True, outer=size, is_round=OUTLINES[shape] != BOX)
