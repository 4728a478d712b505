"""Perception's errors on rendered, noisy images of generated scenes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rtp_ros.config.schema import Config
from rtp_ros.loop.cancel import Cancel
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.generator import cupboard_world

_TOLERANCE_M = 0.003


def measure(config: Config, seed: int) -> dict[str, Any]:
    """Returns the errors in position and size of each object in one generated scene.

    An object that is missed or misnamed has no errors, and counts as outside the tolerance.
    """
    world = cupboard_world(seed)
    with SimulatedCell(world, config) as cell:
        scene = cell.observe(Cancel())
    errors = [
        {
            "position_m": math.dist(true.pose[:3], seen.pose[:3]),
            "size_m": max(
                abs(getattr(true.size, side) - getattr(seen.size, side))
                for side in ("width", "length", "z")
            ),
        }
        for true in world.scene.objects
        if (seen := scene.find(true.name))
    ]
    return {"seed": seed, "objects": len(world.scene.objects), "errors": errors}


def summarise(scenes: list[dict[str, Any]]) -> dict[str, Any]:
    """Returns the shares of objects named rightly and within 3 mm, and 95th percentile errors."""
    objects = sum(scene["objects"] for scene in scenes)
    errors = [error for scene in scenes for error in scene["errors"]]
    return {
        "objects": objects,
        "named_rightly": len(errors) / objects,
        "within_3_mm": sum(max(error.values()) <= _TOLERANCE_M for error in errors) / objects,
        "position_p95_mm": 1000 * float(np.percentile([e["position_m"] for e in errors], 95)),
        "size_p95_mm": 1000 * float(np.percentile([e["size_m"] for e in errors], 95)),
    }
