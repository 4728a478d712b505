"""The boxes that a measured drawer is made of, for physics and for collision checks alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rtp_ros.domains.tabletop.state.scene import TOP, Compartment, Pose, Size, Slide, Solid

if TYPE_CHECKING:
    from rtp_ros.config.workcell import MeasuredDrawer

BOARD_M = 0.008
_PLAY_M = 0.002
"""Between the drawer and its cabinet."""


class DrawerParts(NamedTuple):
    """A drawer at one extension, in the arm's base frame."""

    cabinet: list[Solid]
    moving: list[Solid]
    """The drawer's floor, walls and front, and its handle."""
    bar: Solid
    """Of those, the one that fingers take. It runs along its own y."""
    inside: Compartment


def drawer_parts(drawer: MeasuredDrawer, table_z: float, extension_m: float = 0.0) -> DrawerParts:
    """Returns the boxes of a drawer that is pulled out this far."""
    (length, width, depth), handle, board = drawer.size, drawer.handle, BOARD_M
    shut = Pose(*drawer.at[:2], table_z, drawer.at[2])
    pulled = shut.carrying(Pose(-extension_m))

    def box(frame: Pose, what: str, *spans: tuple[float, float]) -> Solid:
        x, y, z = spans
        pose = frame.carrying(Pose(sum(x) / 2, sum(y) / 2, z[0]))
        size = Size(*(abs(high - low) for low, high in spans))
        return Solid(pose, size, f"the {what} of {drawer.name}")

    def flanks(inner: float, thickness: float) -> list[tuple[float, float]]:
        return [(side * inner, side * (inner + thickness)) for side in (-1, 1)]

    front, back, side = -length / 2, length / 2 + board, width / 2 + board
    floor, rim = drawer.floor, drawer.floor + depth
    roof, bay = rim + drawer.headroom, side + _PLAY_M
    body, whole = (front + _PLAY_M, back + _PLAY_M + board), (-bay - board, bay + board)
    cabinet = [
        *(box(shut, "cabinet", body, y, (0, roof)) for y in flanks(bay, board)),
        box(shut, "cabinet", (back + _PLAY_M, body[1]), whole, (0, roof)),
        box(shut, "cabinet", body, whole, (roof, roof + board)),
    ]
    half, underside = handle.thickness / 2, max(floor - board, _PLAY_M)
    bar_x, bar_z = front - board - handle.standoff, (handle.height - half, handle.height + half)
    ends = -handle.length / 2, handle.length / 2
    bar = box(pulled, "handle", (bar_x - half, bar_x + half), ends, bar_z)
    posts = flanks(ends[1], -board)
    moving = [
        box(pulled, "floor", (front, back), (-side, side), (underside, floor)),
        *(box(pulled, "side", (front, back), y, (floor, rim)) for y in flanks(width / 2, board)),
        box(pulled, "back", (back - board, back), (-side, side), (floor, rim)),
        box(pulled, "front", (front - board, front), whole, (underside, roof + board)),
        *(box(pulled, "handle", (bar_x + half, front - board), y, bar_z) for y in posts),
        bar,
    ]
    slide = Slide(extension_m, drawer.travel, roof - floor, front - bar_x + half)
    pose = pulled.carrying(Pose(z=floor))
    inside = Compartment(drawer.name, Size(*drawer.size), pose, TOP, several=True, slide=slide)
    return DrawerParts(cabinet, moving, bar, inside)


def drawer_bounds(drawer: MeasuredDrawer, table_z: float, extension_m: float = 0.0) -> Solid:
    """Returns one box around the cabinet, and the drawer and its handle at this extension."""
    parts = drawer_parts(drawer, table_z, extension_m)
    shut, roof = Pose(*drawer.at[:2], table_z, drawer.at[2]), parts.cabinet[-1]
    near = shut.seeing(parts.bar.pose).x - parts.bar.size.x / 2
    far = shut.seeing(roof.pose).x + roof.size.x / 2
    size = Size(far - near, roof.size.y, roof.pose.z + roof.size.z - table_z)
    return Solid(shut.carrying(Pose((near + far) / 2)), size, f"the {drawer.name}")
