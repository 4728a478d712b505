"""Fetches each model once, with progress shown, before several processes want it."""

from __future__ import annotations

import sys
from collections.abc import Collection
from pathlib import Path

from rtp_ros.config import Config
from rtp_ros.core.errors import UsageError
from rtp_ros.stack import NODES

_NEEDED = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]


def ensure_models(config: Config, nodes: Collection[str] = NODES) -> None:
    """Only those that these nodes load, since the others may run on another machine."""
    chat = config.chat
    users = {"planner": config.model.backend == "chat", "reflector": chat.critiques}
    users |= {"monitor": chat.judges}
    for name, needed_by in (
        (config.model.name, ("planner", "reflector", "learner")),
        (config.perception.detector, ("perception",)),
        ("" if chat.url else chat.name, [node for node, uses in users.items() if uses]),
    ):
        if name and any(node in nodes for node in needed_by):
            ensure_model(name)


def ensure_model(name: str) -> None:
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file():
            raise UsageError(f"cannot load the model {name!r}: the folder has no config.json")
        return
    if name.startswith(("/", ".", "~")):
        raise UsageError(f"cannot load the model {name!r}: there is no such folder")

    import huggingface_hub

    def is_cached(file: str) -> bool:
        return isinstance(huggingface_hub.try_to_load_from_cache(name, file), str)

    try:
        if is_cached("config.json") and is_cached("model.safetensors"):
            return
        if not is_cached("model.safetensors.index.json"):
            print(f"Downloading {name} (once)", file=sys.stderr)
        huggingface_hub.snapshot_download(name, allow_patterns=_NEEDED, ignore_patterns="*/*")
    except (OSError, ValueError, huggingface_hub.errors.HfHubHTTPError) as error:
        cause = str(error).strip().splitlines()[0]
        hint = "check its name, and the network"
        raise UsageError(f"cannot download the model {name!r}; {hint}: {cause}") from error
