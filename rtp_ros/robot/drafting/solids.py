"""A link's geometry as points."""

from __future__ import annotations

import itertools

import numpy as np

from rtp_ros.robot.drivers import Array
from rtp_ros.robot.urdf.meshes import read_triangles
from rtp_ros.robot.urdf.repair import mesh_file, shapes
from rtp_ros.robot.urdf.tree import Tree, numbers, origin_of

_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


def link_points(tree: Tree, name: str) -> Array:
    """Returns the vertices of a link's solids, in its frame. A round primitive gives a box's."""
    link, found = tree.links[name], [np.empty((0, 3))]
    for part, shape in shapes(link, "collision") or shapes(link, "visual"):
        if shape.tag == "mesh":
            points = read_triangles(*mesh_file(shape)).reshape(-1, 3)
        elif shape.tag == "box":
            points = _CORNERS * numbers(shape, "size", "0 0 0")
        else:
            across = 2 * numbers(shape, "radius", "0").item()
            points = _CORNERS * (across, across, numbers(shape, "length", str(across)).item())
        found.append(moved(points, origin_of(part)))
    return np.vstack(found)


def moved(points: Array, pose: Array) -> Array:
    """Returns points of a frame that has this pose, in the outer frame."""
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def inverse(pose: Array) -> Array:
    """Returns the outer frame's pose in a frame that has this one."""
    return np.asarray(np.linalg.inv(pose), float)
