"""Turns a `moveit_msgs/CollisionObject` into upright boxes. It does not need that package."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import trimesh

from rtp_ros.config.workcell import Region
from rtp_ros.domains.tabletop.state.scene import Solid
from rtp_ros.perception.frame import Mount
from rtp_ros.ros.moveit.box_cover import Array, bounding_box, cover
from rtp_ros.ros.tf_link import mount_from

_PRIMITIVES = {1: "box", 2: "sphere", 3: "cylinder", 4: "cone", 5: "prism"}
"""The types of `shape_msgs/SolidPrimitive`."""
_SECTIONS = 24
_PLANE_M = 50.0
_TABLE_TOP_M, _SUNK_M = 0.015, 0.002
"""What rises no more than this above our table is the same table, and is sunk below its top."""
_LOOSE_M = 0.006
"""One box will do for a primitive if it stands off by no more than this, on average."""


def obstacles_of(thing: Any, frame: Mount, table_z: float, workspace: Region) -> list[Solid]:
    """Returns boxes in the base frame. `frame` is the pose there of the object's header frame.

    Raises a ValueError for a shape that cannot be avoided, since it is unknown or malformed.
    """
    origin, boxes = frame.carrying(_mount(thing.pose)), []
    for shape, pose, is_convex in _shapes(thing):
        posed = origin.carrying(_mount(pose))
        triangles = shape @ posed.rotation().T + posed.position
        if not np.isfinite(triangles).all():
            raise ValueError("it has a number that is not finite")
        if is_convex and _fills(box := bounding_box(triangles.reshape(-1, 3)), shape):
            boxes.append(box)
            continue
        for axis, (_, (low, high)) in enumerate(workspace):
            triangles = _beyond(_beyond(triangles, axis, low, 1), axis, high, -1)
        for side in (1, -1) if table_z > 0 else (1,):
            boxes += cover(_beyond(triangles, 2, table_z + _TABLE_TOP_M, side))
    name, found = f"MoveIt's {thing.id!r}", []
    for box in boxes:
        if (rise_m := box.pose.z + box.size.z - table_z) > _TABLE_TOP_M + _SUNK_M:
            found.append(replace(box, name=name))
        elif table_z > 0:  # an arm that stands on the table or over it cannot get under its top
            z = box.pose.z - max(0.0, rise_m + _SUNK_M)
            found.append(Solid(box.pose._replace(z=z), box.size, name))
    return found


def _shapes(thing: Any) -> Iterator[tuple[Array, Any, bool]]:
    """Yields each shape's triangles and pose, and whether it is a convex solid."""
    for primitive, pose in zip(thing.primitives, thing.primitive_poses, strict=True):
        yield _primitive(primitive), pose, True
    for mesh, pose in zip(thing.meshes, thing.mesh_poses, strict=True):
        corners = np.array([(point.x, point.y, point.z) for point in mesh.vertices]).reshape(-1, 3)
        faces = np.array([face.vertex_indices for face in mesh.triangles], int).reshape(-1, 3)
        if (faces >= len(corners)).any():
            raise ValueError("a triangle of its mesh names a vertex that it does not have")
        yield corners[faces], pose, False
    for plane, pose in zip(thing.planes, thing.plane_poses, strict=True):
        normal, offset = np.array(plane.coef[:3]), plane.coef[3]
        if not normal @ normal > 0:
            raise ValueError("its plane has no normal")
        one, other = _PLANE_M * np.linalg.svd(normal[None])[2][1:]
        square = [[one, other, -one], [one, -other, -one]]
        yield np.array(square) - offset * normal / (normal @ normal), pose, False


def _primitive(primitive: Any) -> Array:
    """Returns a primitive's triangles. A round one is grown, so that its facets lie outside it."""
    sizes, grown = list(primitive.dimensions), 1 / math.cos(math.pi / _SECTIONS)
    match _PRIMITIVES.get(primitive.type), sizes:
        case "box", [_, _, _]:
            mesh = trimesh.creation.box(sizes)
        case "sphere", [radius, *_]:
            mesh = trimesh.creation.icosphere(3, grown * radius)
        case "cylinder", [height, radius, *_]:
            mesh = trimesh.creation.cylinder(grown * radius, height, _SECTIONS)
        case "cone", [height, radius, *_]:
            mesh = trimesh.creation.cone(grown * radius, height, _SECTIONS)
            mesh.apply_translation((0, 0, -height / 2))
        case "prism", [height, *_] if len(primitive.polygon.points) > 2:
            ends = (-height / 2, height / 2)
            corners = [(point.x, point.y, z) for point in primitive.polygon.points for z in ends]
            mesh = trimesh.convex.convex_hull(np.array(corners))
        case _:
            raise ValueError(f"its primitive of type {primitive.type} has the dimensions {sizes}")
    return np.asarray(mesh.triangles)


def _fills(box: Solid, triangles: Array) -> bool:
    (x, y, z), volume = box.size, abs(np.linalg.det(triangles).sum()) / 6
    return bool(x * y * z - volume <= _LOOSE_M * 2 * (x * y + y * z + z * x))


def _beyond(triangles: Array, axis: int, at: float, side: int) -> Array:
    """Returns the parts of the triangles that lie on one side of a plane."""
    corners, normal = triangles.reshape(-1, 3), np.eye(3)[axis]
    if (side * (corners[:, axis] - at) >= 0).all():
        return triangles
    faces = np.arange(len(corners)).reshape(-1, 3)
    cut = trimesh.intersections.slice_faces_plane(corners, faces, side * normal, at * normal)
    return np.asarray(cut[0][cut[1]]).reshape(-1, 3, 3)


def _mount(pose: Any) -> Mount:
    return mount_from(pose.position, pose.orientation)
