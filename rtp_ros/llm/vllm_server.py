"""A vLLM client, which gets text and chosen tokens' log-probabilities under LoRA adapters.

Adapters are loaded and unloaded while the server runs.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import math
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import openai
import peft
import safetensors.torch

from rtp_ros.llm.adapter_folder import WEIGHTS_FILE
from rtp_ros.llm.endpoint import Endpoint, Reply, Unusable
from rtp_ros.llm.language_model import ALPHA_A_RANK, Weights
from rtp_ros.llm.settings import Vllm
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import cache_folder

MOST_OPTIONS = 128
_UNLOAD_S = 2.0
_A = ".lora_A.weight"
_HINT = (
    "start it with --enable-lora and VLLM_ALLOW_RUNTIME_LORA_UPDATING=True, "
    "where it can read {folder}"
)


@dataclass(frozen=True)
class Adapter:
    """A LoRA adapter for the server.

    Its name comes from its content, so all nodes agree on it, and no cached prefix goes stale.
    """

    name: str
    files: dict[str, bytes] = field(compare=False, repr=False)

    @classmethod
    def from_folder(cls, role: str, folder: Path | None) -> Adapter | None:
        """Returns the adapter that `rtp pretrain` wrote in a folder, or None without a folder."""
        tensors = safetensors.torch.load_file(folder / WEIGHTS_FILE) if folder else {}
        return cls._packed(role, tensors, ALPHA_A_RANK)

    @classmethod
    def of_factors(cls, role: str, factors: Weights) -> Adapter | None:
        """Returns the adapter that adds `B @ A` to each map, unscaled, or None without factors.

        Their ranks may differ: the server pads each with zeros up to `--max-lora-rank`.
        """
        return cls._packed(role, factors, 1)

    @classmethod
    def _packed(cls, role: str, tensors: Weights, scale: int) -> Adapter | None:
        if not tensors:
            return None
        ranks = {
            name.removeprefix("base_model.model.").removesuffix(_A): len(value)
            for name, value in sorted(tensors.items())
            if name.endswith(_A)
        }
        rank = min(ranks.values())
        targets = sorted({name.split(".")[-3] for name in tensors})
        config = {"r": rank, "lora_alpha": scale * rank, "target_modules": targets}
        if larger := {name: own for name, own in ranks.items() if own != rank}:
            alphas = {name: scale * own for name, own in larger.items()}
            config |= {"rank_pattern": larger, "alpha_pattern": alphas}
        weights = safetensors.torch.save({k: v.float().contiguous() for k, v in tensors.items()})
        about = json.dumps({"peft_type": "LORA", **config}).encode()
        name = f"rtp-{role}-{hashlib.sha256(weights).hexdigest()[:16]}"
        return cls(name, {WEIGHTS_FILE: weights, peft.utils.CONFIG_NAME: about})

    @property
    def folder(self) -> Path:
        """The folder from which the server reads this adapter."""
        return cache_folder() / "vllm" / self.name


def scaled_factors(folder: Path) -> Weights:
    """Returns the factors of an adapter in peft's format, with its scale multiplied into each B."""
    try:
        config = json.loads((folder / peft.utils.CONFIG_NAME).read_text())
        scale = config["lora_alpha"] / config["r"]
        tensors = safetensors.torch.load_file(folder / WEIGHTS_FILE)
    except (OSError, ValueError, KeyError, safetensors.SafetensorError) as error:
        raise UsageError(f"{folder}: cannot load this adapter: {error}") from error
    return {k: v.float() * (1 if k.endswith(_A) else scale) for k, v in tensors.items()}


class VllmServer:
    """A client of one server, which loads adapters there as they are needed."""

    def __init__(self, settings: Vllm, model: str) -> None:
        self._endpoint, self._model = Endpoint(settings, "vllm"), model
        self._used: set[Adapter] = set()

    def log_p(
        self, adapter: Adapter | None, prompts: list[list[int]], options: list[int]
    ) -> list[list[float]]:
        """Returns for each prompt the log-probability of each option as the next token."""
        rows: list[list[float]] = [[] for _ in prompts]
        for start in range(0, len(options), MOST_OPTIONS):
            some = options[start : start + MOST_OPTIONS]
            ask = functools.partial(self._log_p, prompts, some)
            for row, more in zip(rows, self._persist(adapter, ask), strict=True):
                row += more
        return rows

    def lines(
        self, adapter: Adapter | None, prompts: list[list[int]], sampling: Mapping[str, float]
    ) -> list[str]:
        """Returns the rest of each prompt's line, or `n` samples of it if the sampling sets `n`."""
        # A model's own generation config would otherwise fill in these.
        neutral = {"top_p": 1, "min_p": 0, "repetition_penalty": 1}

        def ask(model: str) -> list[str]:
            choices = self._complete(model, prompts, {"stop": ["\n"], **neutral, **sampling})
            if len(choices) != len(prompts) * sampling.get("n", 1):
                raise Unusable(f"answered {len(prompts)} prompts with {len(choices)} lines")
            return [choice["text"].partition("\n")[0] for choice in choices]

        return self._persist(adapter, ask)

    def unload(self, adapter: Adapter) -> None:
        """Unloads an adapter from the server. Any node that still needs it loads it again."""
        if adapter not in self._used:
            return
        self._used.remove(adapter)
        with contextlib.suppress(openai.APIError):
            client = self._endpoint.client.with_options(timeout=_UNLOAD_S)
            client.post("unload_lora_adapter", cast_to=str, body={"lora_name": adapter.name})
        shutil.rmtree(adapter.folder, ignore_errors=True)

    def close(self) -> None:
        """Unloads the adapters that it has used."""
        for adapter in list(self._used):
            self.unload(adapter)

    def _persist(self, adapter: Adapter | None, request: Callable[[str], Reply]) -> Reply:
        """Calls `request` with the model's or adapter's name, and retries or loads as needed."""

        def ask() -> Reply:
            if adapter is None:
                return request(self._model)
            self._used.add(adapter)
            with contextlib.suppress(openai.NotFoundError):
                return request(adapter.name)
            self._load(adapter)  # it is new, or the server was started again
            return request(adapter.name)

        return self._endpoint.persist(ask)

    def _complete(self, model: str, prompts: list[list[int]], more: dict[str, Any]) -> list[Any]:
        body = {"model": model, "prompt": prompts, **more}
        reply: Any = self._endpoint.client.post("completions", cast_to=object, body=body)
        return sorted(reply["choices"], key=lambda choice: choice["index"])

    def _log_p(self, prompts: list[list[int]], options: list[int], model: str) -> list[list[float]]:
        body = {
            "max_tokens": 1,
            "temperature": 0,
            "logprobs": len(options),
            "allowed_token_ids": options,
            "logprob_token_ids": options,
            "return_tokens_as_token_ids": True,
        }
        rows = []
        for choice in self._complete(model, prompts, body):
            (top,) = choice["logprobs"]["top_logprobs"]
            rows.append([top.get(f"token_id:{token}", math.nan) for token in options])
        if len(rows) != len(prompts) or not all(math.isfinite(p) for row in rows for p in row):
            raise Unusable("left out log-probabilities; does it know `logprob_token_ids`?")
        return rows

    def _load(self, adapter: Adapter) -> None:
        for name, content in adapter.files.items():
            write_whole(adapter.folder / name, content)
        body = {"lora_name": adapter.name, "lora_path": str(adapter.folder)}
        try:
            self._endpoint.client.post("load_lora_adapter", cast_to=str, body=body)
        except openai.NotFoundError as error:
            hint = _HINT.format(folder=adapter.folder.parent)
            raise Unusable(f"takes no adapters; {hint}") from error
        except openai.BadRequestError as error:
            if "already been loaded" not in error.message:  # by another node, just now
                raise
