"""Tells base models apart by their weights, whatever name or folder they came from."""

from __future__ import annotations

import contextlib
import glob
import hashlib
import os
from pathlib import Path

import safetensors
import torch

from rtp_ros.llm.download import cached_folder

FINGERPRINTED_TOKENS = 256
_EMBEDDINGS = "model.embed_tokens.weight"


def fingerprint_of(embeddings: torch.Tensor) -> str:
    """Returns a hash of a model's first input embeddings, whatever precision they are held in."""
    sample = embeddings[:FINGERPRINTED_TOKENS].detach().cpu().bfloat16()
    return hashlib.sha256(sample.float().numpy().tobytes()).hexdigest()[:16]


def stored_fingerprint(name: str) -> str | None:
    """Returns a model's fingerprint from its files, if its embeddings have a usual name.

    This avoids transformers, whose import alone takes 130 MB.
    """
    folder = cached_folder(name) or os.path.expanduser(name)
    for file in glob.glob("model*.safetensors", root_dir=folder):
        with (
            contextlib.suppress(OSError, safetensors.SafetensorError),
            safetensors.safe_open(Path(folder, file), "pt") as tensors,
        ):
            return fingerprint_of(tensors.get_slice(_EMBEDDINGS)[:FINGERPRINTED_TOKENS])
    return None
