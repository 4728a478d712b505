"""The base model with its starting adapters, whose last layer test-time learning changes."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator

import safetensors.torch
import torch

from rtp_ros.domains.tabletop.models.reader import LocalDecoder, Reader
from rtp_ros.domains.tabletop.models.starting import LEARNED_ROLES, READER, Starting
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.lines import LineScorer
from rtp_ros.llm.settings import Model
from rtp_ros.support.errors import UsageError


class Pretrained:
    def __init__(self, settings: Model) -> None:
        self.model = LanguageModel(settings.name, settings.device, settings.threads)
        self.starting = Starting(settings, self.model.fingerprint)
        self.scorer, self.prior = LineScorer(self.model), self.starting.prior
        for role in LEARNED_ROLES:
            self._add_adapter(role)
        self.starting_weights = self.weights()

    @functools.cached_property
    def reader(self) -> Reader:
        return Reader(LocalDecoder(self.model, self.starting.of(READER)))

    @property
    def origin(self) -> str:
        return self.starting.origin

    def trainable(self, role: str) -> dict[str, torch.nn.Parameter]:
        return self.model.last_layer(role)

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

    def _add_adapter(self, role: str) -> None:
        if folder := self.starting.of(role):
            self.model.load_adapter(role, folder)
        else:
            self.scorer.add_adapter(role)

    def _learned(self) -> dict[str, torch.nn.Parameter]:
        return {
            f"{role}/{name}": value
            for role in LEARNED_ROLES
            for name, value in self.trainable(role).items()
        }
