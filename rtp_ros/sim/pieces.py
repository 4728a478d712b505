"""The geometry of a user's model or scene, in one form whichever kind of file it came from."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]
KINDS = mujoco.mjtGeom


@dataclass(frozen=True, eq=False)
class Texture:
    """An image for a piece's surface, and how MuJoCo maps it."""

    pixels: NDArray[np.uint8]
    """RGB, with the top row first."""
    is_cube: bool = False
    repeat: tuple[float, ...] = (1.0, 1.0)
    uniform: bool = False


@dataclass(frozen=True, eq=False)
class Piece:
    """One geom: a MuJoCo primitive, or a mesh. A solid mesh collides as its convex hull."""

    kind: int = int(KINDS.mjGEOM_MESH)
    size: Array = field(default_factory=lambda: np.zeros(3))
    position: Array = field(default_factory=lambda: np.zeros(3))
    turn: Rotation = field(default_factory=Rotation.identity)
    corners: Array | None = None
    """Of a mesh, in its own frame: (faces, 3, 3). If it is not drawn, any points will do."""
    uv: Array | None = None
    """For each corner, from the top left of the texture."""
    normals: Array | None = None
    rgba: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    texture: Texture | None = None
    solid: bool = False
    drawn: bool = True

    def moved(self, offset: Array | float = 0.0, turn: Rotation | None = None) -> Piece:
        """Returns it turned about the origin, and then shifted."""
        turn = Rotation.identity() if turn is None else turn
        return replace(self, position=turn.apply(self.position) + offset, turn=turn * self.turn)

    def scaled(self, factor: float) -> Piece:
        """Returns it scaled about the origin."""
        corners = None if self.corners is None else factor * self.corners
        return replace(
            self, size=factor * self.size, position=factor * self.position, corners=corners
        )

    def points(self) -> Array:
        """Returns points on it that have the same convex hull."""
        own = primitive_points(self.kind, self.size) if self.corners is None else self.corners
        return np.asarray(self.turn.apply(own.reshape(-1, 3)) + self.position)

    def triangles(self) -> Array:
        """Returns its surface, as (faces, 3, 3)."""
        points = self.points()
        is_mesh = self.corners is not None and self.corners.ndim == 3
        return points.reshape(-1, 3, 3) if is_mesh else points[ConvexHull(points).simplices]


class Samples(NamedTuple):
    """Points spread evenly over a surface."""

    points: Array
    rgb: Array
    """From 0 to 1."""


def points_of(pieces: Sequence[Piece]) -> Array:
    """Returns points that have the convex hull of all the pieces."""
    return np.concatenate([piece.points() for piece in pieces])


def primitive_points(kind: int, size: Array) -> Array:
    """Returns points on a geom that is no mesh, in its own frame."""
    if kind in (int(KINDS.mjGEOM_BOX), int(KINDS.mjGEOM_PLANE)):
        half = size if kind == KINDS.mjGEOM_BOX else np.array([*(s or 50.0 for s in size[:2]), 0])
        return np.asarray(half * np.array(list(itertools.product((-1, 1), repeat=3))))
    rises = [0.0] if kind == KINDS.mjGEOM_CYLINDER else np.linspace(-np.pi / 2, np.pi / 2, 17)
    turn, rise = (own.ravel() for own in np.meshgrid(np.arange(48) * np.pi / 24, rises))
    ball = np.c_[np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise)]
    if kind == KINDS.mjGEOM_ELLIPSOID:
        return np.asarray(size * ball)
    half = np.array([0, 0, 0 if kind == KINDS.mjGEOM_SPHERE else size[1]])
    return np.concatenate([size[0] * ball - half, size[0] * ball + half])


def geom_points(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Array:
    """Returns points that have the convex hull of a compiled geom, where it now is."""
    if model.geom_type[geom] == KINDS.mjGEOM_MESH:
        mesh = model.geom_dataid[geom]
        own = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    else:
        own = primitive_points(int(model.geom_type[geom]), model.geom_size[geom])
    return np.asarray(own @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom])


def sample(pieces: Sequence[Piece], count: int) -> Samples:
    """Returns the same points, with their colours, each time that it is given the same pieces."""
    rng, surfaces = np.random.default_rng(0), [piece.triangles() for piece in pieces]
    areas = [
        np.linalg.norm(np.cross(t[:, 1] - t[:, 0], t[:, 2] - t[:, 0]), axis=1) for t in surfaces
    ]
    total, points, colours = sum(area.sum() for area in areas), [], []
    for piece, triangles, area in zip(pieces, surfaces, areas, strict=True):
        if not (share := round(count * area.sum() / total)):
            continue
        faces = rng.choice(len(area), share, p=area / area.sum())
        weights = rng.dirichlet((1, 1, 1), share)[..., None]
        points.append((weights * triangles[faces]).sum(axis=1))
        colours.append(np.tile(piece.rgba[:3], (share, 1)).astype(float))
        if texture := piece.texture:
            uv = rng.random((share, 2)) if piece.uv is None else (weights * piece.uv[faces]).sum(1)
            shape = np.array(texture.pixels.shape[1::-1])
            columns, rows = (np.floor(uv * shape).astype(int) % shape).T
            colours[-1] *= texture.pixels[rows, columns] / 255
    return Samples(np.concatenate(points), np.concatenate(colours))


def add_piece(
    spec: mujoco.MjSpec, body: mujoco.MjsBody, piece: Piece, name: str, **attributes: Any
) -> mujoco.MjsGeom:
    """Adds a piece to a body as one geom, with the mesh, texture and material that it needs."""
    if piece.corners is not None:
        _add_mesh(spec, piece, piece.corners, name)
        attributes["meshname"] = name
    if piece.drawn and (texture := piece.texture):
        attributes["material"] = _material(spec, texture)
    return body.add_geom(
        name=name,
        type=KINDS(piece.kind),
        size=piece.size,
        pos=piece.position,
        quat=piece.turn.as_quat(scalar_first=True),
        rgba=piece.rgba,
        **attributes,
    )


def _add_mesh(spec: mujoco.MjSpec, piece: Piece, corners: Array, name: str) -> None:
    if not piece.drawn:
        spec.add_mesh(name=name, uservert=hull_of(corners.reshape(-1, 3)).ravel())
        return
    copies = 2 if len(corners) == 1 else 1  # MuJoCo wants four vertices
    mesh = spec.add_mesh(name=name, uservert=np.tile(corners.ravel(), copies))
    mesh.userface = np.arange(3 * copies * len(corners))
    mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # it may enclose no volume
    if piece.normals is not None:
        mesh.usernormal = np.tile(piece.normals.ravel(), copies)
    if piece.uv is not None:
        mesh.usertexcoord = np.tile(piece.uv.ravel(), copies)


def _material(spec: mujoco.MjSpec, texture: Texture) -> str:
    name = f"texture/{id(texture)}"
    if spec.material(name) is None:
        kinds = mujoco.mjtTexture
        kind = kinds.mjTEXTURE_CUBE if texture.is_cube else kinds.mjTEXTURE_2D
        image = spec.add_texture(name=name, type=kind, nchannel=3)
        image.height, image.width = texture.pixels.shape[:2]
        image.data = texture.pixels.tobytes()
        material = spec.add_material(name=name, texrepeat=texture.repeat)
        material.texuniform = texture.uniform
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    return name


def hull_of(points: Array) -> Array:
    """Returns those of the points that are corners of their convex hull."""
    return np.asarray(points[ConvexHull(points).vertices])
