"""Everyday names, such as "mug", from an object detector. Depth still gives pose and size."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from PIL import Image

from rtp_ros.config import Perception
from rtp_ros.core.errors import UsageError
from rtp_ros.perception.detection import Detection
from rtp_ros.perception.frame import Frame
from rtp_ros.perception.outside import plain_name

_LEAST_OVERLAP = 0.35
_BORDER_PIXELS = 40


class Detector:
    """A `Namer`. With `names` the model must be a zero-shot one; without, it uses its own."""

    def __init__(self, settings: Perception, device: str, threads: int) -> None:
        import torch
        import transformers

        torch.set_num_threads(threads)
        task = "zero-shot-object-detection" if settings.names else "object-detection"
        chosen = None if device == "auto" else device
        try:
            self._find = transformers.pipeline(task, settings.detector, device=chosen)  # type: ignore[call-overload]
        except (OSError, ValueError, ImportError) as error:
            cause = str(error).strip().splitlines()[0]
            why = f"cannot load {settings.detector!r} for {task}: {cause}"
            raise UsageError(f"perception.detector: {why}") from error
        self._options: dict[str, object] = {"threshold": settings.confidence}
        self._options |= {"candidate_labels": list(settings.names)} if settings.names else {}

    def __call__(self, frame: Frame, detections: Sequence[Detection]) -> list[str]:
        boxes = np.array([seen.pixels for seen in detections])
        left, top = np.maximum(boxes[:, :2].min(axis=0) - _BORDER_PIXELS, 0)
        right, bottom = boxes[:, 2:].max(axis=0) + _BORDER_PIXELS
        found = self._find(Image.fromarray(frame.rgb[top:bottom, left:right]), **self._options)
        found = sorted(found, key=lambda one: -one["score"])
        return [
            next(
                (plain_name(f["label"]) for f in found if _overlap(box, f["box"]) > _LEAST_OVERLAP),
                "",
            )
            for box in boxes - (left, top, left, top)
        ]


def _overlap(own: np.ndarray, corners: dict[str, int]) -> float:
    """Intersection over union."""
    other = np.array([corners[key] for key in ("xmin", "ymin", "xmax", "ymax")])
    shared = np.maximum(np.minimum(own[2:], other[2:]) - np.maximum(own[:2], other[:2]), 0).prod()
    areas = (own[2:] - own[:2]).prod() + (other[2:] - other[:2]).prod()
    return float(shared / max(areas - shared, 1))
