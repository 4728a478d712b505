"""A causal language model from transformers, with one named LoRA adapter for each role."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import peft
import safetensors.torch
import torch
import transformers

from rtp_ros.llm.adapter_folder import WEIGHTS_FILE
from rtp_ros.llm.cpu_kernels import halve_linear_maps, pack_linear_maps, transpose_storage
from rtp_ros.llm.download import cached_folder, ensure_model
from rtp_ros.llm.fingerprint import fingerprint_of
from rtp_ros.llm.settings import Model
from rtp_ros.support.errors import UsageError

Weights = dict[str, torch.Tensor]

ALPHA_A_RANK = 2
_CAUSAL = transformers.MODEL_FOR_CAUSAL_LM_MAPPING


class LanguageModel:
    """The frozen base model. Not thread-safe: the active adapter is shared state."""

    def __init__(
        self,
        name: str,
        device: str = "auto",
        threads: int = 1,
        half: bool = False,
        adapted_layers: int = 0,
    ) -> None:
        """Loads the model. With `half`, it also computes in bfloat16 on a CPU that supports that.

        With `adapted_layers`, only that many top layers can take adapters. On a CPU the others then
        run faster in less memory, and pass no gradient.
        """
        torch.set_num_threads(threads)
        transformers.utils.logging.disable_progress_bar()
        self.name, self.device = name, device_named(device)
        if sees(name) and type(load(transformers.AutoConfig, name)) not in _CAUSAL:
            how = "name it as chat.name, with chat.vision: true"
            raise UsageError(f"model.name: {name} is a vision-language model; {how}")
        self.tokenizer: Any = load(transformers.AutoTokenizer, name)
        dtype = dtype_on(self.device, half)
        halves = adapted_layers and self.device.type == "cpu" and dtype == torch.float32
        # Loaded as they are stored, the weights are never all in memory in single precision.
        self.network: Any = load(
            transformers.AutoModelForCausalLM, name, dtype="auto" if halves else dtype
        )
        if halves:
            halve_linear_maps(self.layers[: max(1, len(self.layers) - adapted_layers)])
            self.network.float()
        self._is_half_on_cpu = self.device.type == "cpu" and self.network.dtype == torch.bfloat16
        if self._is_half_on_cpu:
            self.network.set_attn_implementation("eager")  # a third faster than the fused kernel
        self.network.name_or_path = name  # which peft writes into each adapter
        self.network.to(self.device).eval().requires_grad_(False)
        self._peft: Any = None
        self._adapted: list[Any] = []
        self._active = ""

    @functools.cached_property
    def layers(self) -> torch.nn.ModuleList:
        """The decoder blocks, whatever this architecture calls them."""
        count = self.network.config.get_text_config().num_hidden_layers
        return next(
            module
            for module in self.network.get_decoder().modules()
            if isinstance(module, torch.nn.ModuleList) and len(module) == count
        )

    @functools.cached_property
    def fingerprint(self) -> str:
        """A hash that identifies the base model by its weights, whatever its name or folder."""
        return fingerprint_of(self.network.get_input_embeddings().weight)

    def encode(self, text: str) -> list[int]:
        """Returns a text's tokens, with no special ones added."""
        return list(self.tokenizer(text, add_special_tokens=False).input_ids)

    def encode_text(self, text: str) -> tuple[int, ...]:
        """Like `encode`, but treats the name of a special token as ordinary text."""
        return tuple(
            self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )

    def add_adapter(self, role: str, rank: int, top_layers: int | None = None) -> None:
        """Adds an adapter that changes nothing yet, on every linear map of the top layers."""
        layers = self.layers
        chosen = {
            id(module)
            for layer in layers[-(top_layers or len(layers)) :]
            for module in layer.modules()
        }
        linear = (torch.nn.Linear, transformers.pytorch_utils.Conv1D, peft.tuners.lora.LoraLayer)
        targets = [
            name
            for name, module in self.network.named_modules()
            if id(module) in chosen and isinstance(module, linear)
            and ".lora_" not in name and not name.endswith(".base_layer")
        ]  # fmt: skip
        transposed = any(isinstance(m, transformers.pytorch_utils.Conv1D) for m in layers.modules())
        config = peft.LoraConfig(
            r=rank,
            lora_alpha=ALPHA_A_RANK * rank,
            target_modules=targets,
            fan_in_fan_out=transposed,
        )
        self._attach(role, config)

    def load_adapter(self, role: str, folder: Path) -> None:
        """Adds an adapter from a folder in peft's format."""
        try:
            if not (folder / peft.utils.CONFIG_NAME).is_file():
                raise FileNotFoundError(f"it has no {peft.utils.CONFIG_NAME}")
            weights = safetensors.torch.load_file(folder / WEIGHTS_FILE)
            self._attach(role, peft.LoraConfig.from_pretrained(str(folder)))
            self.set_weights(role, weights)
        except (OSError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
            raise UsageError(f"{folder}: cannot load this adapter: {error}") from error

    def merge_adapter(self, folder: Path) -> None:
        """Adds the only adapter to the weights themselves, so that it costs no time."""
        self.load_adapter("merged", folder)
        self.network = self._peft.merge_and_unload().requires_grad_(False)
        self._peft, self._adapted, self._active = None, [], ""

    def prepare_for_inference(self) -> None:
        """Makes forward passes faster where it can. No adapter can be added afterwards."""
        if self._is_half_on_cpu:
            pack_linear_maps(self.layers)
        elif self.device.type == "cpu" and torch.backends.mkl.is_available():
            transpose_storage(self.network)

    def save_adapter(self, role: str, folder: Path) -> None:
        """Writes an adapter in peft's format, in half precision."""
        self._peft.peft_config[role].save_pretrained(str(folder))
        halved = {key: value.half() for key, value in self.weights(role).items()}
        safetensors.torch.save_file(halved, folder / WEIGHTS_FILE)

    def use(self, role: str) -> None:
        """Makes one adapter the active and trainable one."""
        if role != self._active:
            # peft's own switch walks the whole network, which takes longer than a decision.
            for layer in self._adapted:
                if role in layer.lora_A or self._active in layer.lora_A or not self._active:
                    layer.set_adapter(role)
            self._active = role

    def parameters(self, role: str) -> list[torch.nn.Parameter]:
        """Returns an adapter's trainable parameters."""
        return [value for name, value in self.network.named_parameters() if f".{role}." in name]

    def weights(self, role: str) -> Weights:
        """Returns a copy of an adapter's weights."""
        state = peft.get_peft_model_state_dict(
            self._peft, adapter_name=role, save_embedding_layers=False
        )
        return {key: value.detach().cpu().clone() for key, value in state.items()}

    def set_weights(self, role: str, weights: Mapping[str, torch.Tensor]) -> None:
        """Replaces an adapter's weights, which must have the same names and shapes."""
        expected = self.weights(role)
        if {k: v.shape for k, v in weights.items()} != {k: v.shape for k, v in expected.items()}:
            raise ValueError(f"the weights do not fit the {role} adapter of {self.name}")
        peft.set_peft_model_state_dict(self._peft, dict(weights), adapter_name=role)

    def _attach(self, role: str, config: peft.LoraConfig) -> None:
        config.inference_mode, config.base_model_name_or_path = False, self.name
        if self._peft is None:
            self._peft = peft.get_peft_model(self.network, config, adapter_name=role)
        else:
            self._peft.add_adapter(role, config)
        self.network.eval()
        lora = peft.tuners.lora.LoraLayer
        self._adapted = [module for module in self.network.modules() if isinstance(module, lora)]
        self._active = ""
        self.use(role)


def device_named(name: str) -> torch.device:
    """Returns the device that `model.device` names."""
    if name.startswith("cuda") and not torch.cuda.is_available():
        raise UsageError(f"the model is to run on {name!r}, but torch finds no CUDA device")
    best = "cuda" if torch.cuda.is_available() else "cpu"
    return torch.device(best if name == "auto" else name)


def dtype_on(device: torch.device, half: bool = False) -> torch.dtype:
    """Returns the precision in which a model computes on a device."""
    if device.type == "cuda":
        halved = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        halved = half and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if halved else torch.float32


def sees(name: str) -> bool:
    """Returns whether a model takes images."""
    return hasattr(load(transformers.AutoConfig, name), "vision_config")


def load(loader: Any, name: str, **options: Any) -> Any:
    """Loads a model, tokenizer or config, from the cached folder if it can.

    Given a name instead of a folder, transformers would contact the hub.
    """
    if folder := cached_folder(name):
        with contextlib.suppress(OSError, ValueError):
            return loader.from_pretrained(folder, **options)
    try:
        return loader.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise UsageError(f"cannot load the model {name!r}: {cause}") from error


def load_frozen(loader: Any, name: str, settings: Model) -> Any:
    """Returns a model on its device, for inference. It is downloaded if need be.

    On a CPU the weights stay mapped from their file, so all processes share one copy.
    """
    torch.set_num_threads(settings.threads)
    transformers.utils.logging.disable_progress_bar()
    ensure_model(name)
    transformers.utils.logging.set_verbosity_error()  # hides warnings of unused parts and ids
    return load(loader, name).to(device_named(settings.device)).eval()
