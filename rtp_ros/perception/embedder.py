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

from rtp_ros.llm.download import ensure_model
from rtp_ros.llm.int8 import quantize
from rtp_ros.llm.language_model import device_named, load
from rtp_ros.llm.settings import NAMER, Model
from rtp_ros.perception.relief import Mask, box_of, grown

Vectors = NDArray[np.float32]
"""Rows of unit length."""

_SIDE, _TOKENS, _A_BATCH = 224, 64, 8
_CONTEXT = 1.15
_BACKDROP, _FADED = 128, 0.7


class Embedder:
    def __init__(self, settings: Model) -> None:
        torch.set_num_threads(settings.threads)
        transformers.utils.logging.disable_progress_bar()
        ensure_model(NAMER)
        self._device = device_named(settings.device)
        transformers.utils.logging.set_verbosity_error()  # of token ids that it never uses
        self._network: Any = load(transformers.AutoModel, NAMER).to(self._device).eval()
        if self._device.type == "cpu":
            quantize(self._network.vision_model.encoder)

    @torch.inference_mode()
    def of_pictures(self, pictures: Sequence[NDArray[np.uint8]]) -> Vectors:
        """Each is as `close_up` makes it."""
        pixels = torch.from_numpy(np.stack(pictures)).to(self._device).permute(0, 3, 1, 2)
        tower = self._network.vision_model
        return _unit([tower(own / 127.5 - 1).pooler_output for own in pixels.split(1)])

    @torch.inference_mode()
    def of_names(self, names: Sequence[str]) -> Vectors:
        # It was trained on lower case, padded to a fixed length.
        texts = [f"a photo of a {name.lower()}." for name in names]
        options = {"padding": "max_length", "truncation": True, "max_length": _TOKENS}
        ids = self._tokenizer(texts, return_tensors="pt", **options).input_ids.to(self._device)
        return _unit([self._network.text_model(own).pooler_output for own in ids.split(_A_BATCH)])

    @functools.cached_property
    def _tokenizer(self) -> Any:
        return load(transformers.AutoTokenizer, NAMER, split_special_tokens=True)


def close_up(rgb: NDArray[np.uint8], mask: Mask, others: Mask) -> NDArray[np.uint8]:
    """Returns a square picture of one thing, in which `others` are faded out."""
    left, top, right, bottom = box_of(mask)
    zoom = _SIDE / (_CONTEXT * (max(right - left, bottom - top) + 1))
    move = [_SIDE / 2 - zoom * middle for middle in ((left + right) / 2, (top + bottom) / 2)]
    warp = np.array([[zoom, 0, move[0]], [0, zoom, move[1]]])
    how = {"flags": cv2.INTER_CUBIC, "borderMode": cv2.BORDER_REPLICATE}
    picture = cv2.warpAffine(rgb, warp, (_SIDE, _SIDE), **how)  # type: ignore[call-overload]
    hidden = cv2.warpAffine((others & ~grown(mask, 1)).astype(np.float32), warp, (_SIDE, _SIDE))
    faded = _FADED * cv2.GaussianBlur(hidden, (0, 0), 2)[..., None]
    return np.asarray((1 - faded) * picture + faded * _BACKDROP, np.uint8)


def _unit(batches: list[torch.Tensor]) -> Vectors:
    return torch.nn.functional.normalize(torch.cat(batches), dim=1).cpu().numpy()
