"""`rtp bench captures`: learned perception on labelled images from real cameras."""

from __future__ import annotations

import json
import resource
import statistics
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pydantic
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from rtp_ros.bench.options import SuiteOptions
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.scene import UNNAMED, UNNAMED_CONTAINER, Size, unnumbered
from rtp_ros.perception.capture.checks import Capture, check_usable
from rtp_ros.perception.capture.files import read_files
from rtp_ros.perception.frame import Intrinsics, Points
from rtp_ros.perception.grouping import group
from rtp_ros.perception.relief import Box, Relief
from rtp_ros.perception.uncalibrated import inset, relief_of
from rtp_ros.report.results import Json
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import validate

if TYPE_CHECKING:
    from rtp_ros.perception.learned.recogniser import Recogniser
    from rtp_ros.perception.learned.snapshot import SeenThing

_MATCH, _PART, _IGNORED = 0.5, 0.7, 0.5


class Label(pydantic.BaseModel):
    """One labelled object in a capture: its box in pixels, and its acceptable names."""

    box: Box
    names: tuple[str, ...] = ()
    """Each name that is right. Without any, its name is not scored."""
    container: bool = False
    inside: int | None = None


class Labels(pydantic.BaseModel):
    """A capture's `labels.json`: intrinsics (fx, fy, cx, cy), objects, and boxes to ignore."""

    intrinsics: tuple[float, float, float, float]
    objects: tuple[Label, ...]
    ignore: tuple[Box, ...] = ()


def captures(config: Config, options: SuiteOptions) -> Json:
    """Scores perception on each capture in a folder, with the config's `perception.names`."""
    options.allow(files=1, methods=0)
    files = sorted(options.files[0].glob("*/labels.json")) if options.files else []
    if not files:
        raise UsageError(
            "name a folder of folders, each with colour.png, depth.png and labels.json"
        )
    labelled = {file.parent: _labels(file) for file in files}
    from rtp_ros.perception.learned.recogniser import Recogniser

    recogniser = Recogniser(config.model, config.perception.own_names)
    results = [_measure(folder, labels, recogniser) for folder, labels in labelled.items()]
    return {"summary": summarise(results), "captures": results}


def score(seen: Sequence[SeenThing], labels: Labels) -> Json:
    """Counts the objects in one capture that were found, named and related correctly.

    Detections are paired with objects one to one. An object is found once if it has a pair and no
    spurious detection lies within it.
    """
    boxes = np.reshape([thing.box for thing in seen], (-1, 4))
    true = np.reshape([label.box for label in labels.objects], (-1, 4))
    shared, areas = _shared(boxes, true), _areas(boxes)[:, None]
    overlaps = shared / (areas + _areas(true) - shared)
    best = zip(*linear_sum_assignment(overlaps * (overlaps >= _MATCH), maximize=True), strict=True)
    pairs = {int(i): int(j) for i, j in best if overlaps[i, j] >= _MATCH}
    ignored = _shared(boxes, np.reshape(labels.ignore, (-1, 4))) > _IGNORED * areas
    spurious = [i for i in range(len(seen)) if i not in pairs and not ignored[i].any()]
    as_part = overlaps * (shared > _PART * areas)
    split = {int(as_part[i].argmax()) for i in spurious if as_part[i].any()}
    found = [(seen[i], labels.objects[j]) for i, j in pairs.items()]
    named = [(unnumbered(t.name), {n.lower() for n in x.names}) for t, x in found if x.names]
    holders = {j: seen[i].name for i, j in pairs.items()}
    return {
        "objects": len(true),
        "found_once": len(set(pairs.values()) - split),
        "detections": len(pairs) + len(spurious),
        "spurious": len(spurious),
        "with_a_name": len(named),
        "named_rightly": sum(name in right for name, right in named),
        "left_unnamed": sum(name in (UNNAMED, UNNAMED_CONTAINER) for name, _ in named),
        "containers": sum(label.container for label in labels.objects),
        "openings_found": sum(x.container and bool(t.opening) for t, x in found),
        "false_openings": sum(bool(t.opening) and not x.container for t, x in found),
        "contents": sum(label.inside is not None for label in labels.objects),
        "contents_found": sum(
            x.inside in holders and t.inside == holders[x.inside] for t, x in found
        ),
    }


def summarise(results: Sequence[Json]) -> Json:
    """Returns the rates over all captures, with the time of a look and the peak memory."""
    total, plain = (
        {key: sum(own[kind][key] for own in results) for key in results[0][kind]}
        for kind in ("counts", "by_geometry")
    )
    wholes = {"found_once": "objects", "spurious": "detections"}
    wholes |= dict.fromkeys(("named_rightly", "left_unnamed"), "with_a_name")
    summary = total | {key: total[key] / max(total[of], 1) for key, of in wholes.items()}
    for key in ("found_once", "spurious"):
        summary[f"{key}_by_geometry"] = plain[key] / max(plain[wholes[key]], 1)
    for key in ("first_look_s", "later_look_s"):
        times = [own[key] for own in results if own[key] is not None] or [np.nan]
        summary |= {f"median_{key}": statistics.median(times), f"longest_{key}": max(times)}
    return summary | {"peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}


def _labels(file: Path) -> Labels:
    try:
        return validate(Labels, json.loads(file.read_bytes()), file)
    except (OSError, ValueError) as error:
        raise UsageError(f"{file}: {error}") from error


def _measure(folder: Path, labels: Labels, recogniser: Recogniser) -> Json:
    from rtp_ros.perception.learned.snapshot import look_at

    capture = read_files(
        folder / "colour.png", folder / "depth.png", Intrinsics(*labels.intrinsics)
    )
    check_usable(capture)
    started = time.process_time()
    snapshot = look_at(capture.rgb, capture.depth_m, capture.intrinsics, recogniser=recogniser)
    seen, first_s = snapshot.objects, time.process_time() - started
    middling = sorted(seen, key=lambda thing: thing.size.area)[len(seen) // 2 :][:1]
    return {
        "capture": folder.name,
        "counts": score(seen, labels),
        "by_geometry": score(_by_geometry(capture), labels),
        "first_look_s": first_s,
        "later_look_s": _later_look_s(capture, middling[0].box, recogniser) if seen else None,
        "objects": [
            {"name": x.name, "box": x.box, "opening": x.opening, "inside": x.inside} for x in seen
        ],
        "unidentified": snapshot.unidentified,
    }


def _later_look_s(capture: Capture, box: Box, recogniser: Recogniser) -> float | None:
    """Times a look at a table on which the thing nearest to this box is new."""
    from rtp_ros.perception.learned.sightings import Sightings

    sightings, (relief, corners) = Sightings(recogniser), _relief(capture)
    searched = ~(inset(relief.points, corners) < 0)
    if not (seen := sightings.look(replace(relief, standing=relief.standing & searched))):
        return None
    sightings.forget_one(min(seen, key=lambda own: np.abs(np.subtract(own.box, box)).sum()))
    started = time.process_time()
    relief, _ = _relief(capture)
    sightings.look(replace(relief, standing=relief.standing & searched))
    return time.process_time() - started


def _by_geometry(capture: Capture) -> list[SeenThing]:
    """Detects objects by depth and colour alone, as the baseline, above the same table."""
    from rtp_ros.perception.learned.snapshot import SeenThing

    relief, corners = relief_of(capture.rgb, capture.depth_m, capture.intrinsics)
    chosen = relief.standing & (inset(relief.points, corners) > 0) & (relief.points[..., 2] < 0.3)
    points, pixels, seen = relief.points[chosen], np.argwhere(chosen)[:, ::-1], []
    for own in group(points, capture.rgb[chosen], max(0.0025, 1.5 * relief.pixel_m(chosen))):
        side_x, side_y = np.ptp(points[own, :2], axis=0).tolist()
        size = Size(side_x, side_y, float(points[own, 2].max()))
        if size.z > 9 * relief.noise_m and size.width > 0.008 and size.length < 0.35:
            (left, top), (right, bottom) = pixels[own].min(axis=0), pixels[own].max(axis=0)
            seen.append(SeenThing(UNNAMED, size, (left, top, right, bottom)))
    return seen


def _relief(capture: Capture) -> tuple[Relief, Points]:
    relief, corners = relief_of(capture.rgb, capture.depth_m, capture.intrinsics)
    return relief.with_faint_things(), corners


def _shared(some: NDArray[np.int_], others: NDArray[np.int_]) -> NDArray[np.float64]:
    ends = np.minimum(some[:, None, 2:], others[:, 2:])
    return np.asarray(np.maximum(ends - np.maximum(some[:, None, :2], others[:, :2]), 0).prod(2))


def _areas(boxes: NDArray[np.int_]) -> NDArray[np.float64]:
    return np.asarray(np.maximum((boxes[:, 2:] - boxes[:, :2]).prod(axis=1), 1.0))
