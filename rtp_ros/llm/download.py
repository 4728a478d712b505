"""Fetches a model once, with progress shown, and finds it in the cache afterwards."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import expanded

_NEEDED = (".json", ".txt", ".model", ".jinja", ".safetensors")
_MOST_QUOTED = 400


def ensure_model(name: str) -> None:
    """Downloads a model unless it is cached or is a folder, or raises a `UsageError`."""
    folder = expanded(name, "cannot load the model")
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise UsageError(f"cannot load the model {name!r}: the folder has no config.json")
        return
    if name.startswith(("/", ".", "~")):
        raise UsageError(f"cannot load the model {name!r}: there is no such folder")

    if (cached := cached_folder(name)) and _has_weights(cached):
        return

    from huggingface_hub.errors import HfHubHTTPError, RevisionResolutionError

    try:
        print(f"Downloading {name} (once)", file=sys.stderr)
        _download(name)
    except (OSError, ValueError, HfHubHTTPError, RevisionResolutionError) as error:
        cause = " ".join(str(error).split())[:_MOST_QUOTED]
        raise UsageError(f"cannot download the model {name!r}: {cause}") from error


def _download(name: str) -> None:
    """Fetches file by file, as transformers does: not every mirror can list a file tree."""
    import huggingface_hub as hub

    revision = hub.resolve_revision(name)
    files = [file.rfilename for file in hub.model_info(name).siblings or ()]
    # The weights come last, since their presence marks the download as complete.
    for file in (f for ending in _NEEDED for f in files if f.endswith(ending) and "/" not in f):
        hub.hf_hub_download(name, file, revision=revision)


def cached_folder(name: str) -> Path | None:
    """Returns a hub model's folder in the cache, if any of it has been downloaded."""
    import huggingface_hub

    try:
        config = huggingface_hub.try_to_load_from_cache(name, "config.json")
    except ValueError:  # the name is a path, not a repository id
        return None
    return Path(config).parent if isinstance(config, str) and not Path(name).is_dir() else None


def _has_weights(folder: Path) -> bool:
    index, files = folder / "model.safetensors.index.json", ["model.safetensors"]
    if index.is_file():
        files = list(json.loads(index.read_text())["weight_map"].values())
    return all((folder / file).is_file() for file in files)
