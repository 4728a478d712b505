"""Say what is on a table, from two image files or a ROS 2 bag. It needs no robot or calibration."""

from __future__ import annotations

import argparse
import itertools
import math
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rtp_ros.cli import options
from rtp_ros.perception.capture.bags import Topics, read_bag
from rtp_ros.perception.capture.checks import Capture, check_usable, doubts
from rtp_ros.perception.capture.files import read_files
from rtp_ros.perception.frame import Intrinsics
from rtp_ros.support.errors import UsageError

if TYPE_CHECKING:
    from rtp_ros.perception.learned.snapshot import SeenThing, Snapshot

_PICTURES = (".png", ".jpg", ".jpeg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp look`."""
    add = parser.add_argument
    add("source", type=Path, metavar="COLOUR|BAG", help="an image, or a bag's folder or file")
    add(
        "depth",
        type=Path,
        nargs="?",
        metavar="DEPTH",
        help="aligned to colour: a 16-bit PNG or TIFF in millimetres, or a .npy in metres",
    )
    add(
        "--intrinsics",
        type=_intrinsics,
        metavar="FX,FY,CX,CY",
        help="of the colour image, in pixels; a bag has its own",
    )
    add("--names", type=_names, default=(), metavar="A,B", help="your own names to choose among")
    options.add_json(parser)
    add("--picture", type=options.writable, metavar="OUT", help="default: a new look.png")
    add("--depth-unit", type=_unit, metavar="M", help="metres in one unit of depth, such as 0.0001")
    add("--force", action="store_true", help="go on if units, intrinsics or alignment seem wrong")
    add = parser.add_argument_group("for a bag").add_argument
    add("--at", type=float, metavar="S", help="seconds from its start; default: its middle")
    add("--colour-topic", "--color-topic", default="", metavar="NAME")
    add("--depth-topic", default="", metavar="NAME")
    add("--info-topic", default="", metavar="NAME", help="the colour camera's CameraInfo")


def run(arguments: argparse.Namespace) -> int:
    """Finds the objects in the capture, prints them as a table, and saves an annotated picture."""
    picture = arguments.picture or _unused_picture(arguments.json)
    _check_outputs(picture, arguments.json, [arguments.source, arguments.depth])
    capture = _read(arguments)
    if capture.origin:
        print(capture.origin, flush=True)
    check_usable(capture)
    found = list(doubts(capture))
    if found and not arguments.force:
        raise UsageError("\nrtp: ".join(found) + "\nIf the images are right, add --force.")
    for doubt in found:
        print(f"rtp: warning: {doubt}", file=sys.stderr)

    from rtp_ros.perception.learned.snapshot import look_at  # torch takes seconds to import

    snapshot = look_at(capture.rgb, capture.depth_m, capture.intrinsics, arguments.names)
    print(_report(snapshot))
    objects = [_thing_json(thing) for thing in snapshot.objects]
    unidentified = [list(map(int, box)) for box in snapshot.unidentified]
    options.write_json(arguments.json, {"objects": objects, "unidentified": unidentified})
    try:
        snapshot.picture().convert("RGB").save(picture)
    except OSError as error:
        raise UsageError(f"{picture}: {error.strerror or error}") from error
    print(f"The picture is in {picture}.")
    return 0


def _read(arguments: argparse.Namespace) -> Capture:
    topics = Topics(arguments.colour_topic, arguments.depth_topic, arguments.info_topic)
    lens, unit_m = arguments.intrinsics, arguments.depth_unit
    if arguments.depth is None:
        return read_bag(arguments.source, topics, arguments.at, lens, unit_m)
    if topics != Topics() or arguments.at is not None:
        raise UsageError("--at and the topics are for a bag, but two image files were given")
    if lens is None:
        where = "They are k[0], k[4], k[2] and k[5] of the colour camera's CameraInfo."
        raise UsageError(f"image files need --intrinsics FX,FY,CX,CY. {where}")
    return read_files(arguments.source, arguments.depth, lens, unit_m)


def _unused_picture(json: Path | None) -> Path:
    names = itertools.chain(["look.png"], (f"look-{number}.png" for number in itertools.count(2)))
    return next(path for path in map(Path, names) if not path.exists() and path != json)


def _check_outputs(picture: Path, json: Path | None, sources: Sequence[Path | None]) -> None:
    if picture.suffix.lower() not in _PICTURES:
        raise UsageError(f"--picture must end in {' or '.join(_PICTURES)}, unlike {picture}")
    if json and json.resolve() == picture.resolve():
        raise UsageError(f"--json and --picture both name {picture}")
    inputs = [source for source in sources if source and source.exists()]
    for folder in [source for source in inputs if source.is_dir()]:
        inputs += [file for file in folder.iterdir() if file.suffix not in (*_PICTURES, ".json")]
    for output in (picture, json):
        if output and output.exists() and any(map(output.samefile, inputs)):
            raise UsageError(f"{output} is one of the inputs, and would be written over")


def _report(snapshot: Snapshot) -> str:
    """Lays the objects out as a table, without the columns that none of them needs."""
    rows = [("Name", "Size (mm)", "Box (pixels)", "Opening (mm)", "Inside")]
    rows += [
        (t.name, _millimetres(t.size), _box(t.box), _millimetres(t.opening or ()), t.inside)
        for t in snapshot.objects
    ]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
    lines = lines or ["No object was found on the table."]
    lines += [f"Something at {_box(box)} could not be made out." for box in snapshot.unidentified]
    return "\n".join(lines)


def _millimetres(sides_m: Sequence[float]) -> str:
    return " x ".join(f"{1000 * side:.0f}" for side in sides_m)


def _box(box: Sequence[float]) -> str:
    return str(list(map(int, box)))


def _thing_json(thing: SeenThing) -> dict[str, Any]:
    return {
        "name": thing.name,
        "size": [round(float(side), 4) for side in thing.size],
        "box": list(map(int, thing.box)),
        "opening": [round(float(side), 4) for side in thing.opening] if thing.opening else None,
        "inside": thing.inside or None,
    }


def _intrinsics(text: str) -> Intrinsics:
    try:
        fx, fy, cx, cy = map(float, re.split(r"\s*[,;]\s*|\s+", text.strip("[]() ")))
    except ValueError:
        why = f"expected four numbers, such as 615.2,615.4,320.1,240.6, not {text!r}"
        raise argparse.ArgumentTypeError(why) from None
    if not (fx > 0 and fy > 0 and math.isfinite(fx + fy + cx + cy)):
        raise argparse.ArgumentTypeError(f"FX and FY must be positive, and all finite: {text!r}")
    return Intrinsics(fx, fy, cx, cy)


def _names(text: str) -> tuple[str, ...]:
    names = (" ".join(name.split()) for name in options.text(text).split(","))
    return tuple(dict.fromkeys(filter(None, names)))


def _unit(text: str) -> float:
    try:
        if 0 < (unit_m := float(text)) <= 1:
            return unit_m
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected metres in one unit, such as 0.001, not {text!r}")
