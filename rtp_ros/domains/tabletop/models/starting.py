"""A folder of starting adapters, as `rtp pretrain` writes it."""

from __future__ import annotations

import hashlib
import logging
from pathlib import Path
from typing import TYPE_CHECKING

import safetensors.torch

from rtp_ros.domains.tabletop.models.learned import ROLES
from rtp_ros.domains.tabletop.models.policy import POLICY
from rtp_ros.domains.tabletop.models.prior import Prior
from rtp_ros.domains.tabletop.models.prompts import PROMPT_VERSION
from rtp_ros.domains.tabletop.models.reflector import REFLECTOR
from rtp_ros.learning import head
from rtp_ros.llm.adapter_folder import WEIGHTS_FILE, find_adapters
from rtp_ros.llm.settings import Model
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE, home_folder

if TYPE_CHECKING:
    from rtp_ros.llm.language_model import LanguageModel

SHIPPED = SHARE / "assets" / "adapters"
PRIOR_FILE, HEADS_FILE = "prior.safetensors", "heads.safetensors"
LEARNED_ROLES = (POLICY, REFLECTOR)


class Starting:
    """The adapters, the prior and the heads from which a model starts."""

    def __init__(self, settings: Model, fingerprint: str = "") -> None:
        """Finds the model's starting adapters, by its fingerprint or else by its name."""
        self.folder = _find(settings, fingerprint)
        """None for a model that has none."""
        self._prior_file = (self.folder or SHIPPED) / PRIOR_FILE
        self.prior = load_prior(self._prior_file)
        file = (self.folder or SHIPPED) / HEADS_FILE
        self._heads = file.read_bytes() if file.exists() else b""
        self.heads = head.loaded(self._heads, ROLES)[0] if self._heads else {}
        """What `rtp pretrain --corrections` taught."""

    def of(self, role: str) -> Path | None:
        """Returns the folder of a role's adapter, if there is one."""
        return self.folder / role if self.folder else None

    @property
    def origin(self) -> str:
        """An id of the starting weights. When it changes, weights learned on them are invalid."""
        files = [self._prior_file]
        files += [self.folder / role / WEIGHTS_FILE for role in LEARNED_ROLES if self.folder]
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in files) + self._heads)
        return f"prompts {PROMPT_VERSION}, adapters {digest.hexdigest()[:16]}, heads"


def load_prior(file: Path) -> Prior:
    """Reads the reflector's prior."""
    prior = Prior()
    try:
        prior.load_state_dict(safetensors.torch.load_file(file))
    except (OSError, RuntimeError, safetensors.SafetensorError) as error:
        raise UsageError(f"{file}: cannot load the reflector's prior: {error}") from error
    return prior.eval()


def default_folder(model: LanguageModel) -> Path:
    """Returns where `rtp pretrain` puts this model's adapters, unless it is told otherwise."""
    return home_folder() / ".adapters" / model.fingerprint


def _find(settings: Model, fingerprint: str) -> Path | None:
    folders = SHIPPED, *sorted((home_folder() / ".adapters").glob("*"))
    if folder := find_adapters(settings, fingerprint, PROMPT_VERSION, folders):
        return folder
    logging.getLogger(__name__).warning(
        "%s has no starting adapters, so it proposes at random. "
        "Make them with: rtp pretrain --model %s",
        settings.name,
        settings.name,
    )
    return None
