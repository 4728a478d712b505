"""SigLIP 2, which turns pictures of things and their names into vectors that can be compared."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from rtp_ros.llm.cpu_kernels import pack_linear_maps
from rtp_ros.llm.int8 import quantize
from rtp_ros.llm.language_model import load, load_frozen
from rtp_ros.llm.settings import NAMER, Model
from rtp_ros.perception.relief import Mask, box_of, grown

Vectors = NDArray[np.float32]
"""Rows of unit length."""

_SIDE, _TOKENS, _A_BATCH = 224, 64, 8
_CONTEXT, _BLUR = 1.2, 14


class Embedder:
    """SigLIP 2's image and text encoders, frozen. Both give vectors of unit length."""

    def __init__(self, settings: Model) -> None:
        self._network: Any = load_frozen(transformers.AutoModel, NAMER, settings)
        self._device = self._network.device
        if self._device.type == "cpu" and torch.cpu._is_amx_tile_supported():
            pack_linear_maps(self._network.vision_model.bfloat16().encoder)
        elif self._device.type == "cpu":
            quantize(self._network.vision_model.encoder)

    @torch.inference_mode()
    def of_pictures(self, pictures: Sequence[NDArray[np.uint8]]) -> Vectors:
        """Returns a vector for each picture, which must be as `close_up` makes it."""
        pixels = torch.from_numpy(np.stack(pictures)).to(self._device).permute(0, 3, 1, 2)
        tower = self._network.vision_model
        pixels = (pixels / 127.5 - 1).to(tower.post_layernorm.weight.dtype)
        return _unit([tower(own).pooler_output.float() for own in pixels.split(1)])

    @torch.inference_mode()
    def of_names(self, names: Sequence[str]) -> Vectors:
        """Returns a vector for each name, from its caption."""
        texts = list(map(caption, names))
        # It was trained on texts that were padded to a fixed length.
        options = {"padding": "max_length", "truncation": True, "max_length": _TOKENS}
        ids = self._tokenizer(texts, return_tensors="pt", **options).input_ids.to(self._device)
        return _unit([self._network.text_model(own).pooler_output for own in ids.split(_A_BATCH)])

    @functools.cached_property
    def _tokenizer(self) -> Any:
        return load(transformers.AutoTokenizer, NAMER, split_special_tokens=True)


def caption(name: str) -> str:
    """Returns the sentence that stands for a name. One that ends with a full stop is its own."""
    return name if name.endswith(".") else f"this is a close-up photo of a {name.lower()}."


def close_up(rgb: NDArray[np.uint8], mask: Mask, others: Mask) -> NDArray[np.uint8]:
    """Returns a square picture of one thing in which the `others` are blurred, so that it is
    not named for a neighbour."""
    left, top, right, bottom = box_of(mask)
    zoom = _SIDE / (_CONTEXT * (max(right - left, bottom - top) + 1))
    move = [_SIDE / 2 - zoom * middle for middle in ((left + right) / 2, (top + bottom) / 2)]
    warp, size = np.array([[zoom, 0, move[0]], [0, zoom, move[1]]]), (_SIDE, _SIDE)
    picture = cv2.warpAffine(rgb, warp, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    sharp = grown(mask, 2) | ~others
    blurred = cv2.warpAffine((~sharp).view(np.uint8), warp, size, None, 0, cv2.BORDER_REPLICATE)
    share = cv2.GaussianBlur(blurred.astype(np.float32), (0, 0), 2)[..., None]
    total, weight = (cv2.GaussianBlur(own, (0, 0), _BLUR) for own in (picture * share, share))
    background = total / np.maximum(weight, 1e-3)[..., None]
    return np.asarray(np.clip((1 - share) * picture + share * background, 0, 255), np.uint8)


def _unit(batches: list[torch.Tensor]) -> Vectors:
    return torch.nn.functional.normalize(torch.cat(batches), dim=1).cpu().numpy()
