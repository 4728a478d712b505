"""What is asked of a vLLM server: log-probabilities of chosen tokens, under adapters that come
and go while it runs."""

from __future__ import annotations

import contextlib
import hashlib
import json
import math
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import openai
import peft
import safetensors.torch

from rtp_ros.llm.endpoint import Endpoint, Unusable
from rtp_ros.llm.language_model import ALPHA_A_RANK, WEIGHTS_FILE
from rtp_ros.llm.settings import Vllm
from rtp_ros.support.files import write_whole
from rtp_ros.support.paths import cache_folder

_MOST_OPTIONS = 128
_UNLOAD_S = 2.0
_HINT = (
    "start it with --enable-lora and VLLM_ALLOW_RUNTIME_LORA_UPDATING=True, "
    "where it can read {folder}"
)


@dataclass(frozen=True)
class Adapter:
    """Named by its content. So nodes agree on a name unasked, and no cached prefix goes stale."""

    name: str
    files: dict[str, bytes] = field(compare=False, repr=False)

    @classmethod
    def made_of(cls, role: str, start: Path | None, learned: bytes, layers: int) -> Adapter | None:
        """The starting adapter with its last layer as learned. None if there is neither."""
        tensors = safetensors.torch.load_file(start / WEIGHTS_FILE) if start else {}
        for name, value in safetensors.torch.load(learned).items():
            if name.startswith(f"{role}/"):
                tensors[f"base_model.model.model.layers.{layers - 1}.{name.split('/')[1]}"] = value
        if not tensors:
            return None
        rank = min(next(iter(tensors.values())).shape)
        targets = sorted({name.split(".")[-3] for name in tensors})
        config = {"r": rank, "lora_alpha": ALPHA_A_RANK * rank, "target_modules": targets}
        weights = safetensors.torch.save({name: value.float() for name, value in tensors.items()})
        about = json.dumps({"peft_type": "LORA", **config}).encode()
        name = f"rtp-{role}-{hashlib.sha256(weights).hexdigest()[:16]}"
        return cls(name, {WEIGHTS_FILE: weights, peft.utils.CONFIG_NAME: about})

    @property
    def folder(self) -> Path:
        return cache_folder() / "vllm" / self.name


class VllmServer:
    def __init__(self, settings: Vllm, model: str) -> None:
        self._endpoint, self._model = Endpoint(settings, "vllm"), model
        self._used: set[Adapter] = set()

    def log_p(
        self, adapter: Adapter | None, prompts: list[list[int]], options: list[int]
    ) -> list[list[float]]:
        """For each prompt, of each option as the next token."""
        rows: list[list[float]] = [[] for _ in prompts]
        for start in range(0, len(options), _MOST_OPTIONS):
            some = options[start : start + _MOST_OPTIONS]
            for row, more in zip(rows, self._persist(adapter, prompts, some), strict=True):
                row += more
        return rows

    def unload(self, adapter: Adapter) -> None:
        """Whoever still needs it loads it again."""
        if adapter not in self._used:
            return
        self._used.remove(adapter)
        with contextlib.suppress(openai.APIError):
            client = self._endpoint.client.with_options(timeout=_UNLOAD_S)
            client.post("unload_lora_adapter", cast_to=str, body={"lora_name": adapter.name})
        shutil.rmtree(adapter.folder, ignore_errors=True)

    def close(self) -> None:
        for adapter in list(self._used):
            self.unload(adapter)

    def _persist(
        self, adapter: Adapter | None, prompts: list[list[int]], options: list[int]
    ) -> list[list[float]]:
        def ask() -> list[list[float]]:
            if adapter is None:
                return self._ask(self._model, prompts, options)
            self._used.add(adapter)
            with contextlib.suppress(openai.NotFoundError):
                return self._ask(adapter.name, prompts, options)
            self._load(adapter)  # it is new, or the server was started again
            return self._ask(adapter.name, prompts, options)

        return self._endpoint.persist(ask)

    def _ask(self, model: str, prompts: list[list[int]], options: list[int]) -> list[list[float]]:
        body = {
            "model": model,
            "prompt": prompts,
            "max_tokens": 1,
            "temperature": 0,
            "logprobs": len(options),
            "allowed_token_ids": options,
            "logprob_token_ids": options,
            "return_tokens_as_token_ids": True,
        }
        reply: Any = self._endpoint.client.post("completions", cast_to=object, body=body)
        rows = []
        for choice in sorted(reply["choices"], key=lambda choice: choice["index"]):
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
