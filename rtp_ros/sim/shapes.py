"""What each shape of a world file is made of. Its size is that of the body, without any handle."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

from rtp_ros.domains.tabletop.state.scene import BOX, CYLINDER, Pose, Size

SPHERE = "sphere"
_METAL, _CAP = (0.72, 0.72, 0.74), (0.9, 0.9, 0.9)
_STAVES, _MUG_WALL_M = 20, 0.005


@dataclass(frozen=True)
class Part:
    """One primitive of a shape, posed by its underside from the centre of the object's."""

    shape: str
    pose: Pose
    size: Size
    paint: tuple[float, float, float] | None = None
    """If it is not the object's colour."""
    solid: bool = True
    drawn: bool = True


def _disc(diameter: float, low: float, high: float, **looks: object) -> Part:
    return Part(CYLINDER, Pose(z=low), Size(diameter, diameter, high - low), **looks)  # type: ignore[arg-type]


def _mug(size: Size) -> list[Part]:
    radius, height = size.x / 2, size.z
    stave = Size(_MUG_WALL_M, 2 * radius * math.sin(math.pi / _STAVES), height)
    turns = (Pose(yaw=math.tau * at / _STAVES) for at in range(_STAVES))
    wall = [
        Part(BOX, Pose(*turn.to_base(radius - _MUG_WALL_M / 2, 0), 0, turn.yaw), stave, solid=False)
        for turn in turns
    ]
    handle = [
        Part(BOX, Pose(radius + 0.012, 0, share * height), Size(0.028, 0.012, 0.007))
        for share in (0.22, 0.74)
    ]
    grip = Part(BOX, Pose(radius + 0.023, 0, 0.22 * height), Size(0.007, 0.012, 0.55 * height))
    floor = _disc(size.x - _MUG_WALL_M, 0, 0.006, solid=False)
    return [_disc(size.x, 0, height, drawn=False), floor, *wall, *handle, grip]


def _bottle(size: Size) -> list[Part]:
    neck, shoulder, top, steps = 0.026, 0.58 * size.z, size.z - 0.036, 8
    rise = (top - shoulder) / steps
    taper = [
        _disc(
            neck + (size.x - neck) * math.cos(math.pi / 2 * (at + 1) / (steps + 1)),
            shoulder + at * rise,
            shoulder + (at + 1) * rise,
            solid=at % 2 == 1,
        )
        for at in range(steps)
    ]
    cap = _disc(neck + 0.003, size.z - 0.018, size.z, paint=_CAP)
    return [_disc(size.x, 0, shoulder), *taper, _disc(neck, top, size.z - 0.018), cap]


def _tin(size: Size) -> list[Part]:
    label = _disc(size.x + 0.0006, 0.004, size.z - 0.004, solid=False)
    return [_disc(size.x, 0, size.z, paint=_METAL), label]


def _carton(size: Size) -> list[Part]:
    """A brick with a screw cap to one side, and a printed band."""
    body = size._replace(z=size.z - 0.009)
    aside = (size.length - size.width) / 2 + 0.004
    at = Pose(aside, 0, body.z) if size.x > size.y else Pose(0, aside, body.z)
    band = Size(size.x + 0.0006, size.y + 0.0006, size.z / 5)
    return [
        Part(BOX, Pose(), body),
        Part(CYLINDER, at, Size(0.024, 0.024, 0.009), _CAP),
        Part(BOX, Pose(z=0.4 * size.z), band, _CAP, solid=False),
    ]


SHAPES: dict[str, tuple[str, Callable[[Size], list[Part]]]] = {
    BOX: (BOX, lambda size: [Part(BOX, Pose(), size)]),
    CYLINDER: (CYLINDER, lambda size: [Part(CYLINDER, Pose(), size)]),
    SPHERE: (CYLINDER, lambda size: [Part(SPHERE, Pose(), size)]),
    "mug": (CYLINDER, _mug),
    "bottle": (CYLINDER, _bottle),
    "tin": (CYLINDER, _tin),
    "carton": (BOX, _carton),
}
"""Each one's outline, and its parts. The first part bears the mass."""
