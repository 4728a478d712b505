"""Everyday names, such as "mug", from an OWL-ViT detector. Depth still gives pose and size."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image

from rtp_ros.config.schema import Perception
from rtp_ros.llm.language_model import device_named, load
from rtp_ros.llm.settings import Model
from rtp_ros.perception.detection import Detection
from rtp_ros.perception.frame import Frame
from rtp_ros.perception.outside import plain_name
from rtp_ros.support.errors import UsageError

_LEAST_OVERLAP = 0.35
_CONTEXT = 3.0


class Detector:
    """A `Namer` that chooses among `perception.names` with a zero-shot detector."""

    def __init__(self, settings: Perception, model: Model) -> None:
        torch.set_num_threads(model.threads)
        self._settings, self._device = settings, device_named(model.device)
        try:
            self._processor = load(transformers.AutoProcessor, settings.detector)
            kind = transformers.AutoModelForZeroShotObjectDetection
            self._model = load(kind, settings.detector).to(self._device)
        except (UsageError, ImportError) as error:
            cause = str(error.__cause__ or error).strip().splitlines()[0]
            why = f"cannot load {settings.detector!r} as a zero-shot detector: {cause}"
            raise UsageError(f"perception.detector: {why}") from error

    def __call__(self, frame: Frame, detections: Sequence[Detection]) -> list[str]:
        """Returns a name for each detection, or an empty string where it is unsure."""
        return [self._name(Image.fromarray(frame.rgb), np.array(d.pixels)) for d in detections]

    @torch.inference_mode()
    def _name(self, image: Image.Image, box: NDArray[np.int_]) -> str:
        """Names the thing in a box from a close-up, since in the whole image most are too small."""
        side = int(_CONTEXT * (box[2:] - box[:2]).max()) + 1
        corner = (box[:2] + box[2:] - side) // 2
        close_up = image.crop(np.r_[corner, corner + side].tolist())
        prompts = [f"a photo of a {name}" for name in self._settings.names]
        inputs = self._processor(text=[prompts], images=close_up, return_tensors="pt")
        found = self._model(**inputs.to(self._device))
        centres, sides = np.hsplit(found.pred_boxes[0].cpu().numpy() * side, 2)
        boxes = np.hstack([centres - sides / 2, centres + sides / 2]) + np.tile(corner, 2)
        scores = found.logits[0].sigmoid().cpu().numpy()[_overlaps(box, boxes) > _LEAST_OVERLAP]
        best = scores.max(axis=0, initial=0.0)
        sure = best.max() >= self._settings.confidence
        return plain_name(self._settings.names[best.argmax()]) if sure else ""


def _overlaps(own: NDArray[np.int_], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """Intersection over union."""
    sides = np.minimum(own[2:], others[:, 2:]) - np.maximum(own[:2], others[:, :2])
    shared = np.maximum(sides, 0).prod(axis=1)
    areas = (own[2:] - own[:2]).prod() + (others[:, 2:] - others[:, :2]).prod(axis=1)
    return np.asarray(shared / np.maximum(areas - shared, 1))
