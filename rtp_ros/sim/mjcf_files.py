"""Reads MJCF files. MuJoCo compiles each alone, so its defaults and options affect nothing else."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from rtp_ros.sim.model_limits import ModelError, check_counts, check_file
from rtp_ros.sim.pieces import KINDS, Piece, Texture, points_of

SUFFIXES = (".xml", ".mjcf")
_DRAWN_GROUPS = 3
_DEFAULT_RGBA = (0.5, 0.5, 0.5, 1.0)
_SAME_EXTENT_M = 0.01


class Mjcf:
    """A compiled file, with every body where the file puts it."""

    def __init__(self, path: Path) -> None:
        self.model = model = _compile(path)
        meshes = model.geom_dataid[model.geom_type == KINDS.mjGEOM_MESH.value]
        check_counts(int(model.mesh_facenum[meshes].sum()), model.ngeom)
        self.data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, self.data)
        self.free_bodies = model.jnt_bodyid[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE.value]
        self._textures: dict[int, Texture | None] = {}

    def pieces(self, roots: Iterable[int]) -> list[Piece]:
        """Returns the geoms of these top-level bodies, and of all that they carry."""
        pieces = []
        for body in np.flatnonzero(np.isin(self.model.body_rootid, list(roots))):
            geoms = np.flatnonzero(self.model.geom_bodyid == body)
            own = [self._piece(int(geom)) for geom in geoms]
            pieces += _without_doubles(own, self.model.geom_group[geoms]) if body else own
        return [piece for piece in pieces if piece.solid or piece.drawn]

    def _piece(self, geom: int) -> Piece:
        model, kind = self.model, int(self.model.geom_type[geom])
        if kind in (KINDS.mjGEOM_HFIELD.value, KINDS.mjGEOM_SDF.value):
            raise ModelError("it has a height field or an SDF geom; use meshes and primitives")
        material, rgba = int(model.geom_matid[geom]), model.geom_rgba[geom]
        if material >= 0 and np.allclose(rgba, _DEFAULT_RGBA):
            rgba = model.mat_rgba[material]
        piece = Piece(
            kind,
            model.geom_size[geom].copy(),
            self.data.geom_xpos[geom].copy(),
            Rotation.from_matrix(self.data.geom_xmat[geom].reshape(3, 3)),
            rgba=tuple(rgba.tolist()),
            texture=self._texture(material) if material >= 0 else None,
            solid=bool(model.geom_contype[geom] or model.geom_conaffinity[geom]),
            drawn=bool(model.geom_group[geom] < _DRAWN_GROUPS and rgba[3] > 0),
        )
        if kind != KINDS.mjGEOM_MESH:
            return piece
        mesh = model.geom_dataid[geom]
        faces = model.mesh_faceadr[mesh] + np.arange(model.mesh_facenum[mesh])
        corners = model.mesh_vert[model.mesh_vertadr[mesh] + model.mesh_face[faces]]
        normals = model.mesh_normal[model.mesh_normaladr[mesh] + model.mesh_facenormal[faces]]
        first_uv = model.mesh_texcoordadr[mesh]
        uv = (
            None if first_uv < 0 else model.mesh_texcoord[first_uv + model.mesh_facetexcoord[faces]]
        )
        return replace(piece, corners=corners.astype(float), normals=normals, uv=uv)

    def _texture(self, material: int) -> Texture | None:
        if material not in self._textures:
            model, texture = self.model, None
            if (at := model.mat_texid[material, mujoco.mjtTextureRole.mjTEXROLE_RGB]) >= 0:
                shape = model.tex_height[at], model.tex_width[at], model.tex_nchannel[at]
                pixels = model.tex_data[model.tex_adr[at] :][: np.prod(shape)].reshape(shape)
                texture = Texture(
                    pixels[..., [0, 1, 2] if shape[2] >= 3 else [0, 0, 0]],
                    bool(model.tex_type[at] != mujoco.mjtTexture.mjTEXTURE_2D),
                    tuple(model.mat_texrepeat[material].tolist()),
                    bool(model.mat_texuniform[material]),
                )
            self._textures[material] = texture
        return self._textures[material]


def read_body(path: Path) -> tuple[list[Piece], float]:
    """Returns the one object of an MJCF file as a rigid body, and its mass."""
    file = Mjcf(path)
    if len(file.free_bodies) > 1:
        raise ModelError(f"it has {len(file.free_bodies)} free bodies; name it as the `scene`")
    roots = list(file.free_bodies) or list(range(1, file.model.nbody)) or [0]
    if not (pieces := [own for own in file.pieces(roots) if own.kind != KINDS.mjGEOM_PLANE]):
        raise ModelError("it has no body with a geom")
    return pieces, float(file.model.body_mass[np.isin(file.model.body_rootid, roots)].sum())


def _compile(path: Path) -> mujoco.MjModel:
    try:
        if path.suffix == ".xml":
            spec = mujoco.MjSpec.from_file(str(path.absolute()))
        else:  # MuJoCo chooses its parser by the suffix
            spec = mujoco.MjSpec.from_string(path.read_text("utf-8-sig"))
            spec.modelfiledir = f"{path.absolute().parent}/"
        for what, assets, folder in (
            ("mesh", spec.meshes, spec.meshdir),
            ("texture", spec.textures, spec.texturedir),
        ):
            # MuJoCo reports a missing file itself, since it knows where an include looks.
            for file in (path.parent / folder / own.file for own in assets if own.file):
                if file.exists():
                    check_file(file, f"its {what} {file}")
        return spec.compile()
    except ModelError:
        raise
    except (OSError, ValueError, mujoco.FatalError) as error:
        raise ModelError(f"MuJoCo cannot load it: {' '.join(str(error).split()):.300}") from error


def _without_doubles(pieces: list[Piece], groups: Iterable[int]) -> list[Piece]:
    """Hides a body's contact geoms of group 0 where other groups draw the same thing, as
    robosuite and LIBERO do."""
    grouped = list(zip(pieces, groups, strict=True))
    if not (skins := [own for own, group in grouped if group and own.drawn and not own.solid]):
        return pieces
    points = points_of(skins)
    low, high = points.min(axis=0) - _SAME_EXTENT_M, points.max(axis=0) + _SAME_EXTENT_M
    return [
        replace(own, drawn=False)
        if own.solid and not group and ((low < own.points()) & (own.points() < high)).all()
        else own
        for own, group in grouped
    ]
