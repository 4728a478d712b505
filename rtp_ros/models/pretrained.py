"""A folder of starting adapters, as `rtp pretrain` writes it, and the parts that are made of it."""

from __future__ import annotations

import hashlib
import json
import logging
from pathlib import Path

import safetensors.torch

from rtp_ros.core.errors import UsageError
from rtp_ros.core.settings import Model
from rtp_ros.files import FORMAT
from rtp_ros.models.language_model import WEIGHTS_FILE, LanguageModel, Weights
from rtp_ros.models.lines import LineScorer
from rtp_ros.models.policy import POLICY
from rtp_ros.models.prior import Prior
from rtp_ros.models.prompts import PROMPT_VERSION
from rtp_ros.models.reflector import REFLECTOR
from rtp_ros.paths import SHARE, home_folder

SHIPPED = SHARE / "assets" / "adapters"
MANIFEST, PRIOR_FILE, READER = "manifest.json", "prior.safetensors", "reader"
LEARNED_ROLES = (POLICY, REFLECTOR)


class Pretrained:
    """The base model with the policy's and the reflector's starting adapters, and the prior."""

    def __init__(self, settings: Model) -> None:
        self.model = LanguageModel(settings.name, settings.device, settings.threads)
        self.folder = _find_adapters(settings, self.model)
        self.scorer = LineScorer(self.model)
        for role in LEARNED_ROLES:
            if self.folder:
                self.model.load_adapter(role, self.folder / role)
            else:
                self.scorer.add_adapter(role)
        self.prior = load_prior((self.folder or SHIPPED) / PRIOR_FILE)
        self.starting_weights = self.weights()

    @property
    def reader_folder(self) -> Path | None:
        return self.folder / READER if self.folder else None

    @property
    def origin(self) -> str:
        """Changes whenever weights learned from these starting ones would lose their meaning."""
        files = [(self.folder or SHIPPED) / PRIOR_FILE]
        files += [self.folder / role / WEIGHTS_FILE for role in LEARNED_ROLES if self.folder]
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in files))
        return f"prompts {PROMPT_VERSION}, adapters {digest.hexdigest()[:16]}"

    def weights(self) -> bytes:
        """Both learned adapters, as one safetensors file."""
        tensors = {
            f"{role}/{key}": value.contiguous()
            for role in LEARNED_ROLES
            for key, value in self.model.weights(role).items()
        }
        return safetensors.torch.save(tensors)

    def set_weights(self, data: bytes) -> None:
        by_role: dict[str, Weights] = {role: {} for role in LEARNED_ROLES}
        try:
            for name, value in safetensors.torch.load(data).items():
                role, key = name.split("/", 1)
                by_role[role][key] = value
            for role, weights in by_role.items():
                self.model.set_weights(role, weights)
        except (safetensors.SafetensorError, KeyError, ValueError) as error:
            raise UsageError(f"the learned adapters are damaged: {error}") from error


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


def _find_adapters(settings: Model, model: LanguageModel) -> Path | None:
    if settings.adapters:
        if problem := _mismatch(Path(settings.adapters), model):
            raise UsageError(f"model.adapters: {settings.adapters}: {problem}")
        return Path(settings.adapters)
    for folder in (SHIPPED, default_folder(model)):
        if not _mismatch(folder, model):
            return folder
    logging.getLogger(__name__).warning(
        "%s has no starting adapters, so it proposes at random and reads no instructions. "
        "Make them with: rtp pretrain --model %s",
        model.name,
        model.name,
    )
    return None


def _mismatch(folder: Path, model: LanguageModel) -> str | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        if manifest["format"] != FORMAT:
            return f"this release reads format {FORMAT}, not {manifest['format']}"
        if manifest["fingerprint"] != model.fingerprint:
            return f"these were made for {manifest['base_model']}, not {model.name}"
        if manifest["prompt_version"] != PROMPT_VERSION:
            return "these were made for other prompts; run rtp pretrain again"
    except (OSError, ValueError, KeyError, TypeError) as error:
        return f"it has no readable {MANIFEST} ({error})"
    return None
