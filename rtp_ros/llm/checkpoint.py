"""Reads a model's embeddings from its files, for a process that does not load the model."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import safetensors
import torch
import transformers

from rtp_ros.llm.download import cached_folder, ensure_model
from rtp_ros.llm.fingerprint import FINGERPRINTED_TOKENS, fingerprint_of
from rtp_ros.llm.language_model import load
from rtp_ros.support.errors import UsageError


class Checkpoint:
    """The safetensors files of a causal model."""

    def __init__(self, name: str) -> None:
        ensure_model(name)
        self.name, self._folder = name, cached_folder(name) or Path(name).expanduser()
        with torch.device("meta"):  # which gives the weights' names, and takes no memory
            config = load(transformers.AutoConfig, name)
            self._outline: Any = transformers.AutoModelForCausalLM.from_config(config)

    def fingerprint(self) -> str:
        """Returns what `LanguageModel.fingerprint` would be."""
        embeddings = self._outline.get_input_embeddings()
        return fingerprint_of(self._weight(embeddings, slice(FINGERPRINTED_TOKENS)))

    def output_embeddings(self) -> torch.Tensor:
        """Returns the output layer's weights, as [tokens, width]."""
        return self._weight(self._outline.get_output_embeddings(), slice(None))

    def _weight(self, module: torch.nn.Module, rows: slice) -> torch.Tensor:
        """Reads one weight from the files.

        Tied weights are stored under only one of their names, with or without the model's prefix.
        """
        named = self._outline.named_parameters(remove_duplicate=False)
        names = [name for name, value in named if value is module.weight]
        for file in sorted(self._folder.glob("*.safetensors")):
            try:
                with safetensors.safe_open(file, "pt") as tensors:
                    stored = set(tensors.keys())
                    for key in (*names, *(name.partition(".")[2] for name in names)):
                        if key in stored:
                            return torch.as_tensor(tensors.get_slice(key)[rows])
            except (OSError, safetensors.SafetensorError) as error:
                raise UsageError(f"{file}: cannot read the model's weights: {error}") from error
        how = "save it with transformers' save_pretrained"
        raise UsageError(f"model.name: no safetensors file of {self.name} has {names[0]}; {how}")
