"""Reads the models and the scene that a world file names, and completes its entries from them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pydantic

from rtp_ros.config.workcell import Workcell
from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.sim.layout import LayoutError
from rtp_ros.sim.model_limits import ModelError
from rtp_ros.sim.world_file import MOST_OBJECTS, ObjectEntry, WorldFile

if TYPE_CHECKING:
    from rtp_ros.sim.object_models import ObjectModel
    from rtp_ros.sim.user_scene import UserScene

_MASSES_KG = (0.02, 3.0)
"""A file's own mass is held to these. Many leave the density to a default, or make it tiny."""


class Imports(NamedTuple):
    """What a world takes from other files. The keys count in `file.objects`."""

    file: WorldFile
    """Every object has a name or a look, and a size. The scene's free bodies are among them."""
    models: dict[int, ObjectModel]
    poses: dict[int, Pose]
    """Of the scene's free bodies."""
    scene: UserScene | None = None


@contextlib.contextmanager
def blaming(key: str, path: object) -> Iterator[None]:
    """Names the key and the file in an error about a model."""
    try:
        yield
    except ModelError as error:
        raise LayoutError(f"{key}: {path}: {error}") from error


def read_imports(file: WorldFile, folder: Path, cell: Workcell) -> Imports:
    """Reads the files, whose paths are relative to `folder`."""
    if not (file.scene or any(entry.model for entry in file.objects)):
        return Imports(file, {}, {})
    # These are imported here so that `rtp stop` need not wait for MuJoCo and trimesh.
    from rtp_ros.sim.object_models import load_model
    from rtp_ros.sim.user_scene import load_scene

    entries, models, poses, scene = list(file.objects), {}, {}, None
    for at, entry in enumerate(entries):
        if entry.model:
            with blaming(f"objects[{at}].model", path := _path(folder, entry.model)):
                models[at] = load_model(path, entry.scale, entry.up, entry.colour)
    if file.scene:
        with blaming("scene", path := _path(folder, file.scene)):
            scene = load_scene(path, cell)
            for name, (model, pose) in scene.objects.items():
                at = _entry_for(name, entries)
                models[at], poses[at] = model.painted(entries[at].colour), pose
            if not 0 < len(entries) <= MOST_OBJECTS:
                raise ModelError(f"a world has 1 to {MOST_OBJECTS} objects, not {len(entries)}")
        for at, entry in enumerate(entries):
            if not (entry.shape or at in models):
                there = ", ".join(scene.objects) or "none"
                why = f"give a shape or a model, or name one of the scene's free bodies: {there}"
                raise LayoutError(f"objects[{at}]: {why}")
    for at, model in models.items():
        known: dict[str, object] = {"colour": model.colour, "shape": model.outline}
        known["size"] = tuple(model.size)
        if model.mass and "mass" not in entries[at].model_fields_set:
            known["mass"] = min(max(model.mass, _MASSES_KG[0]), _MASSES_KG[1])
        entries[at] = entries[at].model_copy(update=known)
    return Imports(file.model_copy(update={"objects": tuple(entries)}), models, poses, scene)


def _path(folder: Path, written: str) -> Path:
    path = Path(written.replace("\\", "/"))
    with contextlib.suppress(RuntimeError):  # if `~name` is no user's home, it is left as written
        path = path.expanduser()
    return folder / path


def _entry_for(name: str, entries: list[ObjectEntry]) -> int:
    """Returns the number of the entry that amends a free body, and adds one if there is none."""
    for at, entry in enumerate(entries):
        if entry.name and entry.name.replace("_", " ") == name:
            if entry.shape or entry.model:
                raise ModelError(f"it has a free body called {name!r}, and so is objects[{at}]")
            return at
    try:
        entries.append(ObjectEntry(name=name))
    except pydantic.ValidationError as error:
        raise ModelError(f"a free body's name: {error.errors()[0]['ctx']['error']}") from error
    return len(entries) - 1
