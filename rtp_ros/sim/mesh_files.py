"""Reads OBJ, STL, COLLADA and glTF files through trimesh, with their textures and colours."""

from __future__ import annotations

import io
import json
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import trimesh
from numpy.typing import NDArray
from PIL import Image

from rtp_ros.sim.model_limits import ModelError, check_counts, check_file
from rtp_ros.sim.pieces import Array, Piece, Texture

FORMATS = {".obj": "OBJ", ".stl": "STL", ".dae": "COLLADA", ".gltf": "glTF", ".glb": "glTF"}
_TEXTURE_PIXELS = 1024
_UNPAINTED = (0.6, 0.6, 0.6, 1.0)
_SMOOTH_COS = np.cos(np.radians(25))
_LEVELS = 16
"""Of each channel, in the palette through which the colours of vertices are drawn."""


class _Resolver(trimesh.resolvers.FilePathResolver):
    """Finds the files that a mesh names, and keeps the errors, which trimesh would only log."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self._folder = path.parent
        self.errors: list[ModelError] = []

    def get(self, name: str) -> bytes:
        written = name.strip().strip('"').replace("\\", "/").removeprefix("file://")
        if written.startswith("-"):  # an MTL file's options come before the name
            written = written.split()[-1]
        # Exporters write paths of the machine that they ran on, so the bare name is tried too.
        paths = [self._folder / form for form in (written, unquote(written), Path(written).name)]
        path = next((own for own in paths if own.exists()), paths[0])
        is_image = path.suffix.lower() in Image.registered_extensions()
        what = f"its {'texture' if is_image else 'companion file'} {path}"
        try:
            check_file(path, what)
            if is_image:
                _check_image(path, what)
        except ModelError as error:
            self.errors.append(error)
            raise
        return path.read_bytes()


def _check_image(path: Path, what: str) -> None:
    try:
        with Image.open(path) as image:
            image.load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ModelError(f"{what} is not a readable image: {error}") from error


def read_mesh(path: Path, needs_looks: bool = True) -> tuple[list[Piece], str]:
    """Returns a file's parts in metres, if it states a unit, and the axis that points up in it.

    Without `needs_looks`, a missing material or texture is no error.
    """
    suffix, resolver = path.suffix.lower(), _Resolver(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            content = path.read_bytes()
            unit_m, up = _conventions(suffix, content)
            if suffix == ".obj":  # its comments and names may be in any encoding
                content = content.decode("utf-8-sig", "replace").encode()
            if suffix == ".gltf":  # trimesh would hide the syntax error, and look for another file
                json.loads(content)
            scene = trimesh.load_scene(io.BytesIO(content), suffix[1:], resolver, process=False)
            nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
            placed = [(matrix, scene.geometry[name]) for matrix, name in nodes]
            placed = [(matrix, own) for matrix, own in placed if len(getattr(own, "faces", ()))]
            check_counts(sum(len(own.faces) for _, own in placed), len(placed))
            textures: dict[int, Texture] = {}
            pieces = [_piece(own, matrix, textures).scaled(unit_m) for matrix, own in placed]
    except ModelError:
        raise
    except Exception as error:  # trimesh's parsers raise whatever their first bad index causes
        cause = f"it is damaged, or is no {FORMATS[suffix]} file"
        detail = "" if isinstance(error, ImportError) else f" ({error!s:.100})"
        raise ModelError(cause + detail) from error
    if resolver.errors and needs_looks:
        raise ModelError(f"{resolver.errors[0]}; supply it, or give the object a colour")
    if not pieces:
        raise ModelError(f"it has no faces: it is empty, damaged, or no {FORMATS[suffix]} mesh")
    return pieces, up


def _conventions(suffix: str, content: bytes) -> tuple[float, str]:
    if suffix != ".dae":
        return 1.0, "y" if FORMATS[suffix] == "glTF" else "z"
    root = ElementTree.fromstring(content)
    unit, up = root.find("{*}asset/{*}unit"), root.findtext("{*}asset/{*}up_axis") or "Y_UP"
    axis = {"X_UP": "x", "Y_UP": "y", "Z_UP": "z"}[up.strip().upper()]
    return 1.0 if unit is None else float(unit.get("meter", 1)), axis


def _piece(mesh: trimesh.Trimesh, matrix: Array, textures: dict[int, Texture]) -> Piece:
    if not np.isfinite(mesh.vertices).all():
        raise ModelError("it is damaged: some of its vertices are not finite numbers")
    vertices = trimesh.transform_points(mesh.vertices, matrix)
    order = slice(None, None, -1 if np.linalg.det(matrix[:3, :3]) < 0 else 1)
    faces = np.asarray(mesh.faces)[:, order]
    corners = vertices[faces]
    return Piece(corners=corners, normals=_normals(corners), **_looks(mesh, faces, textures))


def _normals(corners: Array) -> Array:
    """Returns a normal for each corner: smooth over a curve, and flat beside an edge."""
    flat = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    _, vertex = trimesh.grouping.unique_rows(corners.reshape(-1, 3))
    sums = np.zeros((vertex.max() + 1, 3))
    np.add.at(sums, vertex, np.repeat(flat, 3, axis=0))
    smooth = trimesh.unitize(sums)[vertex].reshape(-1, 3, 3)
    flat = trimesh.unitize(flat)[:, None]
    return np.where((smooth * flat).sum(axis=2, keepdims=True) > _SMOOTH_COS, smooth, flat)


def _looks(mesh: Any, faces: NDArray[np.int_], textures: dict[int, Texture]) -> dict[str, Any]:
    visual = mesh.visual
    if visual.kind in ("vertex", "face"):
        return _through_palette(visual.face_colors[:, :3])
    if (material := getattr(visual, "material", None)) is None:
        return {"rgba": _UNPAINTED}
    is_pbr = isinstance(material, trimesh.visual.material.PBRMaterial)
    image = material.baseColorTexture if is_pbr else material.image
    colour = material.baseColorFactor if is_pbr else material.diffuse
    rgba = (1.0,) * 4 if colour is None else (*(np.asarray(colour[:3]) / 255), 1.0)
    if image is None or visual.uv is None:
        painted = visual.vertex_attributes.get("color")
        if painted is None:
            return {"rgba": rgba}
        return _through_palette(trimesh.visual.to_rgba(painted)[faces, :3].mean(axis=1) * rgba[:3])
    if id(image) not in textures:
        small = image.convert("RGB")
        small.thumbnail((_TEXTURE_PIXELS, _TEXTURE_PIXELS))
        textures[id(image)] = Texture(np.asarray(small))
    uv = np.asarray(visual.uv)[faces, :2] * (1, -1) + (0, 1)
    # Exporters leave a grey `Kd` beside an OBJ's texture, and viewers ignore it.
    return {"texture": textures[id(image)], "uv": uv, "rgba": rgba if is_pbr else (1.0,) * 4}


def _through_palette(face_rgb: Array) -> dict[str, Any]:
    """Returns a texture that gives each face its colour, since MuJoCo has no vertex colours."""
    side, step = round(_LEVELS**1.5), 255 // (_LEVELS - 1)
    palette = step * np.indices((_LEVELS,) * 3, np.uint8).reshape(3, side, side).transpose(1, 2, 0)
    index = np.rint(face_rgb / step).astype(int) @ (_LEVELS**2, _LEVELS, 1)
    uv = (np.c_[index % side, index // side] + 0.5) / side
    return {"texture": Texture(palette), "uv": np.repeat(uv[:, None], 3, axis=1)}
