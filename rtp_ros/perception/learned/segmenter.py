"""Outlines things with SAM 2, from one point on each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from rtp_ros.llm.language_model import load_frozen
from rtp_ros.llm.settings import SEGMENTER, Model

_MEAN, _SPREAD = np.array([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], np.float32)
_STRIDE = 32
_STABLE_LOGITS = 1.0


class Proposal(NamedTuple):
    """One outline that the model thinks possible."""

    mask: NDArray[np.bool_]
    quality: float
    """The overlap that the model expects with the true outline."""
    stability: float
    """The share of the mask that stays if the threshold is moved either way."""


Prompt = Callable[[Sequence[int]], list[Proposal]]
"""Given a column and a row, returns three outlines, from a part to a whole. Given a box, one."""


class Segmenter:
    """SAM 2, frozen, which outlines a thing from a point on it or a box around it.

    The model is called part by part, since as a whole it takes only squares of 1,024 pixels. Its
    time grows with the area, and most looks need only a small window.
    """

    def __init__(self, settings: Model) -> None:
        self._network: Any = load_frozen(transformers.Sam2Model, SEGMENTER, settings)
        self._device = self._network.device

    @torch.inference_mode()
    def encode(self, rgb: NDArray[np.uint8], zoom: float) -> Prompt:
        """Reads an image once, enlarged by `zoom`. Masks have the size of `rgb`."""
        network, (height, width) = self._network, rgb.shape[:2]
        size = [_STRIDE * max(4, round(zoom * side / _STRIDE)) for side in (width, height)]
        how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        scaled = (cv2.resize(rgb, size, interpolation=how) - _MEAN) / _SPREAD
        pixels = torch.from_numpy(scaled).permute(2, 0, 1)[None].to(self._device)
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_amx_tile_supported()):
            levels = network.vision_encoder(pixels).fpn_hidden_states
        finest, fine, coarse = (own.float() for own in levels)
        decoder, side = network.mask_decoder, network.prompt_encoder.input_image_size
        detail = [decoder.conv_s0(finest), decoder.conv_s1(fine)]
        coarse = coarse + network.no_memory_embedding.view(1, -1, 1, 1)
        positions = self._positions(*coarse.shape[2:])
        no_mask = network.prompt_encoder.no_mask_embed.weight.view(1, -1, 1, 1)

        @torch.inference_mode()
        def prompt(at: Sequence[int]) -> list[Proposal]:
            place = coarse.new_tensor(at) * side / coarse.new_tensor([width, height] * 2)[: len(at)]
            if is_point := len(at) == 2:
                label = torch.ones(1, 1, 1, dtype=torch.int, device=self._device)
                sparse, _ = network.prompt_encoder(place.view(1, 1, 1, 2), label, None, None)
            else:
                sparse, _ = network.prompt_encoder(None, None, place.view(1, 1, 4), None)
            logits, qualities, *_ = decoder(coarse, positions, sparse, no_mask, is_point, detail)
            return [
                Proposal(cv2.resize(own, (width, height)) > 0, quality, _stability(own))
                for own, quality in zip(
                    logits[0, 0].cpu().numpy(), qualities[0, 0].tolist(), strict=True
                )
            ]

        return prompt

    def _positions(self, rows: int, columns: int) -> torch.Tensor:
        x, y = ((torch.arange(n, device=self._device) + 0.5) / n for n in (columns, rows))
        grid = torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=-1)
        return self._network.shared_image_embedding(grid).permute(2, 0, 1)[None]


def _stability(logits: NDArray[np.float32]) -> float:
    return float((logits > _STABLE_LOGITS).sum() / max((logits > -_STABLE_LOGITS).sum(), 1))
