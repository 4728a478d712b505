"""Finds a folder of starting adapters by its manifest, which `rtp pretrain` writes."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from rtp_ros.llm.settings import Model
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import FORMAT

MANIFEST, WEIGHTS_FILE = "manifest.json", "adapter_model.safetensors"

PromptVersion = int | str


def write_manifest(
    folder: Path, name: str, fingerprint: str, prompts: PromptVersion, seed: int
) -> None:
    """Writes the manifest, which marks a folder as complete. One without it is never loaded."""
    manifest = {
        "format": FORMAT,
        "base_model": name,
        "fingerprint": fingerprint,
        "prompt_version": prompts,
        "seed": seed,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")


def find_adapters(
    settings: Model, fingerprint: str, prompts: PromptVersion, folders: Iterable[Path]
) -> Path | None:
    """Returns the folder that the settings name, or else the first of `folders` that fits.

    If no fingerprint is given, the model's name must be the one that the adapters were trained
    under.
    """
    if settings.adapters:
        if problem := _mismatch(Path(settings.adapters), settings.name, fingerprint, prompts):
            raise UsageError(f"model.adapters: {settings.adapters}: {problem}")
        return Path(settings.adapters)
    return next((f for f in folders if not _mismatch(f, settings.name, fingerprint, prompts)), None)


def _mismatch(folder: Path, name: str, fingerprint: str, prompts: PromptVersion) -> str | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        if manifest["format"] != FORMAT:
            return f"this release reads format {FORMAT}, not {manifest['format']}"
        if (fingerprint or name) != manifest["fingerprint" if fingerprint else "base_model"]:
            return f"these were made for {manifest['base_model']}, not {name}"
        if manifest["prompt_version"] != prompts:
            return "these were made for other prompts or another domain; run rtp pretrain again"
    except (OSError, ValueError, KeyError, TypeError) as error:
        return f"it has no readable {MANIFEST} ({error})"
    return None
