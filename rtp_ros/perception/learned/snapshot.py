"""What learned perception makes of one image, from a camera that is not calibrated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rtp_ros.domains.tabletop.state.scene import UNNAMED, UNNAMED_CONTAINER, Size
from rtp_ros.llm.settings import Model
from rtp_ros.perception.containers import holder_of
from rtp_ros.perception.frame import Intrinsics
from rtp_ros.perception.holes import EDGE_M, find_holes
from rtp_ros.perception.learned.recogniser import CLEAR_FIT, Recogniser
from rtp_ros.perception.learned.sightings import Sighting, sighting_of
from rtp_ros.perception.learned.solids import carried_at
from rtp_ros.perception.measuring import measure
from rtp_ros.perception.picture import boxed
from rtp_ros.perception.relief import Box, Mask, Relief, grown
from rtp_ros.perception.tracker import numbered
from rtp_ros.perception.uncalibrated import TALLEST_M, inset, relief_of

_LONGEST_SIDE = 1280
_ON_THE_TABLE_M, _BELOW_M = 0.005, 0.015
_STEP_M = 0.015
_NOTABLE_M = 0.012
_DEFAULT = Model()


@dataclass(frozen=True)
class SeenThing:
    """One thing in a snapshot: its name, its size in metres, and its box in pixels."""

    name: str
    size: Size
    box: Box
    opening: tuple[float, float] | None = None
    """The sides of its rim, if it is an open container."""
    inside: str = ""
    """The name of the container that holds it."""


@dataclass(frozen=True)
class Snapshot:
    """All that was found in one image, with the image itself."""

    objects: tuple[SeenThing, ...]
    unidentified: tuple[Box, ...]
    """Around what stands on the table or leaves a hole in its depth, but could not be made out."""
    rgb: NDArray[np.uint8] = field(repr=False, compare=False)

    def picture(self) -> Image.Image:
        """Returns the image with a labelled box around each thing."""
        return boxed(self.rgb, {item.name: item.box for item in self.objects}, self.unidentified)


def look_at(
    rgb: NDArray[np.uint8],
    depth_m: NDArray[np.float32],
    intrinsics: Intrinsics,
    names: Sequence[str] = (),
    model: Model = _DEFAULT,
    recogniser: Recogniser | None = None,
) -> Snapshot:
    """Finds the table, and what is on it. A `recogniser` stands in for `names` and `model`."""
    step = -(-max(depth_m.shape) // _LONGEST_SIDE)
    fx, fy, cx, cy = (value / step for value in intrinsics[:4])
    lens = intrinsics._replace(fx=fx, fy=fy, cx=cx, cy=cy)
    relief, corners = relief_of(rgb[::step, ::step].copy(), depth_m[::step, ::step].copy(), lens)
    relief = relief.with_faint_things()
    wanted = _without_tall_things(relief)
    recogniser, seen = recogniser or Recogniser(model, names), []
    left = wanted & (inset(relief.points, corners) > _ON_THE_TABLE_M)
    claimed = np.zeros_like(wanted)
    for thing in recogniser.find(relief, wanted, np.zeros_like(wanted)):
        own = sighting_of(thing, relief)
        lowest, highest = np.nanpercentile(relief.points[thing.mask, 2], (5, 99))
        is_over, is_partly_over = (
            np.percentile(inset(own.points, corners), (50, 85)) > _ON_THE_TABLE_M
        )
        # A thing at the edge hides the table under it. It must not reach below the table, and
        # needs a clear name if it lies wholly beyond the part that is seen.
        is_named = own.name and thing.naming.fit > CLEAR_FIT
        is_vouched_for = (is_partly_over or is_named) and lowest > -_BELOW_M
        if (is_over or is_vouched_for) and highest < TALLEST_M:
            seen.append(own)
            claimed |= thing.mask
    objects = [replace(item, box=_scaled(item.box, step)) for item in _described(seen, relief)]
    holes = find_holes(relief, lambda points: inset(points, corners) > EDGE_M, claimed)
    unidentified = *_blobs(relief, left & ~claimed), *(hole.box for hole in holes)
    return Snapshot(tuple(objects), tuple(_scaled(box, step) for box in unidentified), rgb)


def _without_tall_things(relief: Relief) -> Mask:
    """Returns the pixels that stand, less each connected surface that rises as high as an arm."""
    depth = np.where(relief.known, relief.frame.depth_m, 0)
    steps = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    count, surfaces = cv2.connectedComponents((relief.standing & (steps < _STEP_M)).view(np.uint8))
    is_tall = np.bincount(surfaces[relief.points[..., 2] > TALLEST_M], minlength=count) > 0
    is_tall[0] = False
    return (
        relief.standing
        & ~grown(is_tall[np.asarray(surfaces, np.int32)], 3)
        & ~(relief.points[..., 2] > TALLEST_M)
    )


def _described(seen: list[Sighting], relief: Relief) -> Iterator[SeenThing]:
    """Yields each sighting with its name, size and holder, from left to right."""
    named: dict[str, Sighting] = {}
    for own in sorted(seen, key=lambda own: own.box):
        name = (
            own.opening.compartment(own.name or UNNAMED_CONTAINER).name if own.opening else own.name
        )
        named[numbered(name or UNNAMED, set(named))] = own
    spaces = [
        replace(x.opening.compartment(""), name=name) for name, x in named.items() if x.opening
    ]
    outlines = {
        name: measure(own.points, relief.noise_m, relief.table_z) for name, own in named.items()
    }
    solid = [outlines[name] for name, own in named.items() if not own.opening]
    for name, own in named.items():
        outline = outlines[name]
        foot = outline.top._replace(z=float(np.percentile(own.points[:, 2], 2)))
        holder = holder_of(foot, spaces, own.opening.rim.area if own.opening else 0.0)
        floor_z = max(holder.pose.z if holder else 0.0, carried_at(outline, foot.z, solid))
        size = own.opening.rim if own.opening else outline.size(floor_z)
        opening = (size.x, size.y) if own.opening else None
        yield SeenThing(name, size, own.box, opening, holder.name if holder else "")


def _blobs(relief: Relief, left: Mask) -> list[Box]:
    """Returns boxes around the patches that are too thick to be the smeared edge of a thing."""
    radius = max(1, round(_NOTABLE_M / relief.pixel_m(relief.standing)))
    thick = grown(grown(left, -radius), radius)
    stats = cv2.connectedComponentsWithStats(thick.view(np.uint8))[2][1:, :4].tolist()
    return [(x, y, x + width - 1, y + height - 1) for x, y, width, height in stats]


def _scaled(box: Box, step: int) -> Box:
    return box[0] * step, box[1] * step, box[2] * step, box[3] * step
