"""A folder of starting adapters, as `rtp pretrain` writes it, and the parts that are made of it."""

from __future__ import annotations

import contextlib
import hashlib
import json
import logging
from collections.abc import Iterator
from pathlib import Path

import safetensors.torch
import torch

from rtp_ros.core.errors import UsageError
from rtp_ros.core.settings import Model
from rtp_ros.files import FORMAT
from rtp_ros.models.language_model import WEIGHTS_FILE, LanguageModel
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
        return f"prompts {PROMPT_VERSION}, adapters {digest.hexdigest()[:16]}, last layer"

    def weights(self) -> bytes:
        """What test-time training can change of both adapters, as one safetensors file."""
        tensors = {name: value.detach().cpu() for name, value in self._learned().items()}
        return safetensors.torch.save(tensors)

    @torch.no_grad()
    def set_weights(self, data: bytes) -> None:
        """A file with no tensors stands for the starting adapters."""
        try:
            tensors = safetensors.torch.load(data) or safetensors.torch.load(self.starting_weights)
        except safetensors.SafetensorError as error:
            raise UsageError(f"the learned adapters are damaged: {error}") from error
        learned = self._learned()
        if {k: v.shape for k, v in tensors.items()} != {k: v.shape for k, v in learned.items()}:
            raise UsageError(f"the learned adapters do not fit {self.model.name}")
        if not all(value.isfinite().all() for value in tensors.values()):
            raise UsageError("the learned adapters are damaged: some numbers are not finite")
        for name, value in tensors.items():
            learned[name].copy_(value)

    def is_finite(self) -> bool:
        return all(value.isfinite().all() for value in self._learned().values())

    @contextlib.contextmanager
    def kept_as_it_is(self) -> Iterator[None]:
        """Undoes whatever is done to the weights inside."""
        weights = self.weights()
        try:
            yield
        finally:
            self.set_weights(weights)

    @contextlib.contextmanager
    def as_at_first(self) -> Iterator[None]:
        with self.kept_as_it_is():
            self.set_weights(self.starting_weights)
            yield

    def _learned(self) -> dict[str, torch.nn.Parameter]:
        return {
            f"{role}/{name}": value
            for role in LEARNED_ROLES
            for name, value in self.model.last_layer(role).items()
        }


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
