"""A folder of starting adapters, as `rtp pretrain` writes it."""

from __future__ import annotations

import hashlib
import json
import logging
from pathlib import Path

import safetensors.torch

from rtp_ros.core.errors import UsageError
from rtp_ros.core.settings import Model
from rtp_ros.files import FORMAT
from rtp_ros.models.language_model import WEIGHTS_FILE, LanguageModel
from rtp_ros.models.policy import POLICY
from rtp_ros.models.prior import Prior
from rtp_ros.models.prompts import PROMPT_VERSION
from rtp_ros.models.reflector import REFLECTOR
from rtp_ros.paths import SHARE, home_folder

SHIPPED = SHARE / "assets" / "adapters"
MANIFEST, PRIOR_FILE, READER = "manifest.json", "prior.safetensors", "reader"
LEARNED_ROLES = (POLICY, REFLECTOR)


class Starting:
    def __init__(self, settings: Model, fingerprint: str = "") -> None:
        """Without the model's fingerprint, its name must be the one that they were made under."""
        self.folder = _find(settings, fingerprint)
        """None for a model that has none."""
        self._prior_file = (self.folder or SHIPPED) / PRIOR_FILE
        self.prior = load_prior(self._prior_file)

    def of(self, role: str) -> Path | None:
        return self.folder / role if self.folder else None

    @property
    def origin(self) -> str:
        """Changes whenever weights learned from these starting ones would lose their meaning."""
        files = [self._prior_file]
        files += [self.folder / role / WEIGHTS_FILE for role in LEARNED_ROLES if self.folder]
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in files))
        return f"prompts {PROMPT_VERSION}, adapters {digest.hexdigest()[:16]}, last layer"


def load_prior(file: Path) -> Prior:
    prior = Prior()
    try:
        prior.load_state_dict(safetensors.torch.load_file(file))
    except (OSError, RuntimeError, safetensors.SafetensorError) as error:
        raise UsageError(f"{file}: cannot load the reflector's prior: {error}") from error
    return prior.eval()


def default_folder(model: LanguageModel) -> Path:
    return home_folder() / ".adapters" / model.fingerprint


def write_manifest(folder: Path, model: LanguageModel, seed: int) -> None:
    manifest = {
        "format": FORMAT,
        "base_model": model.name,
        "fingerprint": model.fingerprint,
        "prompt_version": PROMPT_VERSION,
        "seed": seed,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")


def _find(settings: Model, fingerprint: str) -> Path | None:
    if settings.adapters:
        if problem := _mismatch(Path(settings.adapters), settings.name, fingerprint):
            raise UsageError(f"model.adapters: {settings.adapters}: {problem}")
        return Path(settings.adapters)
    for folder in (SHIPPED, *sorted((home_folder() / ".adapters").glob("*"))):
        if not _mismatch(folder, settings.name, fingerprint):
            return folder
    logging.getLogger(__name__).warning(
        "%s has no starting adapters, so it proposes at random and reads no instructions. "
        "Make them with: rtp pretrain --model %s",
        settings.name,
        settings.name,
    )
    return None


def _mismatch(folder: Path, name: str, fingerprint: str) -> str | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        if manifest["format"] != FORMAT:
            return f"this release reads format {FORMAT}, not {manifest['format']}"
        if (fingerprint or name) != manifest["fingerprint" if fingerprint else "base_model"]:
            return f"these were made for {manifest['base_model']}, not {name}"
        if manifest["prompt_version"] != PROMPT_VERSION:
            return "these were made for other prompts; run rtp pretrain again"
    except (OSError, ValueError, KeyError, TypeError) as error:
        return f"it has no readable {MANIFEST} ({error})"
    return None
