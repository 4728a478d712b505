"""Object models from robosuite (Zhu et al.) and Meta-World (Yu et al.), both under the MIT licence.

They are read from those packages' own MJCF files, which are fetched on first use.
"""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from rtp_ros.sim.pieces import Array, geom_points
from rtp_ros.support.package_data import fetched

LONGEST_M = 0.18
"""A model that is longer is scaled down to this."""
_DRAWN_GROUPS = 3


class Source(NamedTuple):
    """Where an object model is found in robosuite or Meta-World."""

    name: str
    """The stem of its file."""
    dependencies: str = ""
    """For one of Meta-World's, the stem of the file that has its meshes and materials."""
    handle: str = ""
    """The mesh of a handle on the side of a vessel."""


TUNED_ON = (
    Source("bottle"), Source("bread"), Source("cereal"), Source("square-nut"),
    Source("basketball", "basketball"), Source("block", "block"), Source("puck", "puck_goal"),
    Source("mug", "coffeemachine", "handle"), Source("hammer", "hammer"),
    Source("buttonbox", "buttonbox"), Source("plug", "plug"), Source("faucet", "faucet"),
)  # fmt: skip
REPORTED = (
    Source("can"), Source("lemon"), Source("milk"), Source("round-nut"),
    Source("soccer_ball", "soccer"), Source("block_cyl", "block"), Source("stick", "stick"),
    Source("thermos", "thermos", "therm_handle"), Source("assembly_peg", "assembly_peg"),
    Source("dial", "dial"), Source("club", "club"), Source("boxtop", "box"),
)  # fmt: skip


class Model(NamedTuple):
    """A loaded object model, with a flag for each point that belongs to its handle."""

    name: str
    spec: mujoco.MjSpec
    points: Array
    """Points on its surface that have the same convex hull as it has."""
    is_handle: NDArray[np.bool_]


def folders() -> tuple[Path, Path]:
    """Returns the folders of robosuite's and Meta-World's objects."""
    robosuite = fetched("robosuite==1.5.2", "textured objects")
    metaworld = fetched("metaworld==3.1.2", "models of objects")
    return robosuite / "robosuite/models/assets/objects", metaworld / "metaworld/assets/objects"


def load(source: Source) -> Model:
    """Loads a model, scaled down to `LONGEST_M` if it is longer."""
    spec = _read(source)
    scale = min(1.0, LONGEST_M / np.ptp(model_of(source, spec).points, axis=0).max())
    for mesh in spec.meshes:
        mesh.scale *= scale
    for part in (*spec.bodies, *spec.geoms):
        part.pos *= scale
    for geom in spec.geoms:
        geom.size *= scale
    return model_of(source, spec)


def model_of(source: Source, spec: mujoco.MjSpec) -> Model:
    """Compiles a spec, and returns it as a model with the points of its visible geoms."""
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    handle = model.mesh(source.handle).id if source.handle else None
    points, is_handle = [], []
    for geom in np.flatnonzero(model.geom_group < _DRAWN_GROUPS):
        own = geom_points(model, data, int(geom))
        points.append(own)
        is_handle += [model.geom_dataid[geom] == handle] * len(own)
    return Model(source.name, spec, np.concatenate(points), np.array(is_handle))


def _read(source: Source) -> mujoco.MjSpec:
    """Returns a model as one rigid body, without its joints and markers."""
    robosuite, metaworld = folders()
    if source.dependencies:
        stems = f"{source.dependencies}_dependencies", source.name
        assets, body = (_inside(metaworld / "assets" / f"{stem}.xml") for stem in stems)
        xml = f"<mujoco>{assets}<worldbody>{body}</worldbody></mujoco>"
        spec, folder = mujoco.MjSpec.from_string(xml), metaworld
    else:
        spec, folder = mujoco.MjSpec.from_file(str(robosuite / f"{source.name}.xml")), robosuite
    for asset in (*spec.meshes, *spec.textures):
        asset.file = str((folder / asset.file).resolve())
    for part in (*spec.joints, *spec.sites):
        spec.delete(part)
    for texture in spec.textures:
        if texture.type == mujoco.mjtTexture.mjTEXTURE_SKYBOX:  # it would be drawn as the sky too
            texture.type = mujoco.mjtTexture.mjTEXTURE_CUBE
    return spec


def _inside(file: Path) -> str:
    return file.read_text("utf-8").replace("<mujocoinclude>", "").replace("</mujocoinclude>", "")
