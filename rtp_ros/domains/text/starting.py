"""The adapter that taught a model the three roles, as `rtp pretrain --domain text` writes it."""

from __future__ import annotations

import hashlib
import logging
from pathlib import Path

from rtp_ros.domains.text.prompts import PROMPT_VERSION
from rtp_ros.llm.adapter_folder import WEIGHTS_FILE, find_adapters
from rtp_ros.llm.settings import Model
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE, home_folder

SHIPPED = SHARE / "assets" / "text" / "adapters"
ROLES = "roles"
"""The adapter's name, and that of its folder beside the manifest."""


def default_folder(fingerprint: str) -> Path:
    """Returns where a model's adapter is written, and looked for."""
    return home_folder() / ".adapters" / f"text-{fingerprint}"


def starting_adapter(settings: Model, fingerprint: str = "") -> Path | None:
    """Returns the adapter's folder. One that the user made comes before the shipped one."""
    own = sorted((home_folder() / ".adapters").glob("text-*"))
    if folder := find_adapters(settings, fingerprint, PROMPT_VERSION, [*own, SHIPPED]):
        return folder / ROLES
    logging.getLogger(__name__).warning(
        "%s has not been taught the three roles, so its scores mean little until it has learned. "
        "Teach it with: rtp pretrain --domain text --model %s",
        settings.name,
        settings.name,
    )
    return None


def origin_of(adapter: Path | None) -> str:
    """Returns a name that changes whenever weights learned on this adapter lose their meaning."""
    try:
        digest = hashlib.sha256((adapter / WEIGHTS_FILE).read_bytes() if adapter else b"")
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from error
    return f"prompts {PROMPT_VERSION}, adapters {digest.hexdigest()[:16]}, output layer"
