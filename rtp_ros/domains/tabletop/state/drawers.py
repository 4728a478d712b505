"""A drawer as a compartment that slides: its state, what moves with it, and what stops it."""

from __future__ import annotations

from dataclasses import replace

from rtp_ros.domains.tabletop.state.scene import (
    AJAR,
    CLOSED,
    OPEN,
    Compartment,
    Pose,
    Scene,
    SceneObject,
    Size,
    footprint_gap,
    is_table,
)

_CLOSED_M, _OPEN_SHARE = 0.01, 0.6
"""A drawer is closed within the first, open beyond that share of its travel, and else ajar."""
_HEIGHT_ERROR_M = 0.003
_DOUBTFUL_M = 0.008
"""With less to spare than this, an object may really be too tall."""
_FRAME_M = 0.02
"""How far a drawer's front may stand out to each side of its inside."""


def state_of(drawer: Compartment) -> str:
    """Returns `NAME closed`, `NAME ajar` or `NAME open`."""
    assert drawer.slide
    is_open = drawer.slide.out_m >= _OPEN_SHARE * drawer.slide.travel_m
    word = CLOSED if drawer.slide.out_m <= _CLOSED_M else OPEN if is_open else AJAR
    return f"{drawer.name} {word}"


def slid(scene: Scene, name: str, out_m: float) -> Scene:
    """Returns the scene with a drawer, and what is in it, pulled out this far."""
    if not ((drawer := scene.compartment(name)) and drawer.slide):
        return scene
    pose = drawer.pose.carrying(Pose(drawer.slide.out_m - out_m))
    moved = replace(drawer, pose=pose, slide=drawer.slide._replace(out_m=out_m))
    x, y = pose.x - drawer.pose.x, pose.y - drawer.pose.y
    load = {item.name for item in scene.load_of(name)}

    def along(at: Pose) -> Pose:
        return at._replace(x=at.x + x, y=at.y + y)

    objects = (replace(o, pose=along(o.pose)) if o.name in load else o for o in scene.objects)
    spaces = (
        moved if s == drawer else replace(s, pose=along(s.pose)) if s.name in load else s
        for s in scene.compartments
    )
    then = replace(scene, objects=tuple(objects), compartments=tuple(spaces))
    return then.with_state(state_of(moved))


def spare_height_m(item: SceneObject, drawer: Compartment) -> float:
    """Returns the gap between the cabinet and an object that is in the drawer, or would be."""
    assert drawer.slide
    raised_m = max(0.0, item.pose.z - drawer.pose.z) if item.place == drawer.name else 0.0
    return drawer.slide.clear_m - item.size.z - raised_m


def is_too_tall(item: SceneObject, drawer: Compartment) -> bool:
    """Returns whether the drawer plainly cannot shut with this object in it."""
    return spare_height_m(item, drawer) < -_HEIGHT_ERROR_M


def sticking_out(scene: Scene, drawer: Compartment) -> list[SceneObject]:
    """Returns what is in a drawer and keeps it from shutting."""
    return [item for item in scene.load_of(drawer.name) if is_too_tall(item, drawer)]


def jamming(scene: Scene, name: str) -> str:
    """Returns the object that a stuck drawer has likely brought up against its cabinet, if any."""
    if not ((drawer := scene.compartment(name)) and drawer.slide):
        return ""
    mouth = drawer.slide.out_m - drawer.size.x / 2
    suspects = (
        item
        for item in scene.load_of(name)
        if spare_height_m(item, drawer) < _DOUBTFUL_M
        and abs(drawer.pose.to_local(*item.pose[:2])[0] - mouth) < item.size.length / 2 + _FRAME_M
    )
    tallest = max(suspects, key=lambda item: item.top, default=None)
    return tallest.name if tallest else ""


def swept(drawer: Compartment) -> Compartment:
    """Returns all the space that a drawer and its handle take, from shut to right out."""
    assert drawer.slide
    ahead_m = drawer.slide.handle_m + drawer.slide.travel_m
    size = Size(drawer.size.x + ahead_m, drawer.size.y + 2 * _FRAME_M, drawer.slide.clear_m)
    pose = drawer.pose.carrying(Pose(drawer.slide.out_m - ahead_m / 2))
    return replace(drawer, pose=pose, size=size)


def standing_before(scene: Scene, drawer: Compartment) -> list[SceneObject]:
    """Returns what stands on the table where the drawer would come out."""
    way = swept(drawer)
    return [
        item
        for item in scene.objects
        if is_table(item.place)
        and item.top > drawer.pose.z - _FRAME_M
        and footprint_gap(item.pose, item.size, way.pose, way.size) < 0
    ]


def why_not_open(scene: Scene, drawer: Compartment) -> str:
    """Returns in words what plainly keeps a drawer from coming out, if anything does."""
    before = standing_before(scene, drawer)
    return f"the {before[0].name} stands before the {drawer.name}" if before else ""


def why_not_shut(scene: Scene, drawer: Compartment) -> str:
    """Returns in words what plainly keeps a drawer from shutting, if anything does."""
    tall = sticking_out(scene, drawer)
    return f"the {tall[0].name} is too tall for the {drawer.name} to shut" if tall else ""
