"""Measured drawers in a depth image: how far each is out, and what its cabinet hides."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rtp_ros.config.drawers import drawer_bounds, drawer_parts
from rtp_ros.config.workcell import MeasuredDrawer, Workcell
from rtp_ros.domains.tabletop.state.drawers import slid, state_of
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import (
    Compartment,
    Pose,
    Scene,
    SceneObject,
    Size,
    Solid,
    footprint_gap,
)
from rtp_ros.perception.frame import Frame, Points
from rtp_ros.perception.table import Table

_STEP_M, _PROBE_M = 0.001, 0.015
_NOISE_SIGMAS = 3
_FEWEST_PROBES = 6
"""With fewer in sight, a drawer is taken to be where it was, if nothing contradicts that."""
_NEAR_BEST = 0.85
_LEAST_SHOWN_M = 0.02
_EDGE_M = 0.006


class Drawers:
    """A workcell's drawers, as one frame shows them."""

    def __init__(
        self, frame: Frame, table: Table, cell: Workcell, expected: Sequence[Compartment] = ()
    ) -> None:
        self._expected, table_z = tuple(expected), cell.table_z
        last = {space.name: space.slide.out_m for space in expected if space.slide}
        self.spaces: list[Compartment] = []
        """The whole inside of each, where it is now."""
        self.bounds: list[Solid] = []
        self._solids: list[Solid] = []
        self._edge_m = cell.tolerance + _EDGE_M
        self._roofs = [drawer_parts(own, table_z).cabinet[-1] for own in cell.drawers]
        for drawer in cell.drawers:
            out_m = measure_extension(frame, table, cell, drawer, last.get(drawer.name, 0.0))
            parts = drawer_parts(drawer, table_z, out_m)
            self._solids += [*parts.cabinet, *parts.moving]
            self.bounds.append(drawer_bounds(drawer, table_z, out_m))
            # An extension within the camera's error counts as shut.
            out_m = 0.0 if out_m <= cell.tolerance else out_m
            self.spaces.append(drawer_parts(drawer, table_z, out_m).inside)

    @property
    def states(self) -> tuple[str, ...]:
        """Whether each is closed, ajar or open."""
        return tuple(sorted(map(state_of, self.spaces)))

    def shown(self) -> list[Compartment]:
        """Returns the part of each drawer's inside that is out of its cabinet."""
        parts = []
        for space in self.spaces:
            assert space.slide
            if (length := min(space.slide.out_m, space.size.x)) > _LEAST_SHOWN_M:
                pose = space.pose.carrying(Pose((length - space.size.x) / 2))
                parts.append(replace(space, pose=pose, size=space.size._replace(x=length)))
        return parts

    def is_furniture(self, points: Points, blur_m: float) -> NDArray[np.bool_]:
        """Returns which points belong to a cabinet, a drawer or a handle."""
        found = np.zeros(len(points), bool)
        for bounds in self.bounds:
            near = np.flatnonzero(_within(points, bounds, blur_m))
            own = points[near]
            found[near] = np.any([_within(own, solid, blur_m) for solid in self._solids], axis=0)
        return found

    def spoils(self, pose: Pose, size: Size) -> bool:
        """Returns whether a footprint cannot be measured because of a drawer.

        That is so if it is on a cabinet, or in a drawer and may go on under the cabinet.
        """
        for space, roof in zip(self.spaces, self._roofs, strict=True):
            assert space.slide
            is_cut = space.size.x - space.slide.out_m > _LEAST_SHOWN_M and space.contains(*pose[:2])
            extent, margin_m = (size, self._edge_m) if is_cut else (Size(0, 0, 0), 0.0)
            if footprint_gap(pose, extent, roof.pose, roof.size) < margin_m:
                return True
        return False

    def hides(self, item: SceneObject) -> bool:
        """Returns whether an object in a drawer is at least partly under the cabinet."""
        is_inside = any(space.encloses(item.pose) for space in self.spaces) and item.stowed
        return is_inside and self.spoils(item.pose, item.size)

    def carry(self, expectation: Expectation) -> Expectation:
        """Returns it with what is in each drawer moved as far as the drawer has since."""
        scene = Scene(expectation.objects, self._expected)
        for space in self.spaces:
            assert space.slide
            scene = slid(scene, space.name, space.slide.out_m)
        return replace(expectation, objects=scene.objects)


def measure_extension(
    frame: Frame, table: Table, cell: Workcell, drawer: MeasuredDrawer, last_m: float = 0.0
) -> float:
    """Returns how far a drawer is out.

    Each extension predicts where the tops of the handle, the front and the sides are. A sight line
    that ends there speaks for it, and one that passes through speaks against it. One that ends
    sooner says nothing, so the arm or an object may hide most of the drawer.
    """
    shut = drawer_parts(drawer, cell.table_z)
    rims = [box for box in shut.moving if box.pose.z + box.size.z > shut.inside.pose.z]
    probes = np.concatenate([_on_top(box) for box in rims])
    extensions = np.arange(-cell.tolerance, drawer.travel + cell.tolerance + _STEP_M, _STEP_M)
    outwards = -np.array([np.cos(drawer.at[2]), np.sin(drawer.at[2]), 0.0])
    points = (probes + extensions[:, None, None] * outwards).reshape(-1, 3)
    points[:, 2] += table.plane[0] + points[:, :2] @ table.plane[1:]
    nearer = frame.nearer_than(points).reshape(len(extensions), -1)
    error_m = cell.tolerance + _NOISE_SIGMAS * table.noise_m
    scores = (np.abs(nearer) <= error_m).sum(axis=1) - (nearer < -error_m).sum(axis=1)
    if (best := scores.max()) >= _FEWEST_PROBES:
        near = np.abs(extensions - extensions[scores.argmax()]) <= drawer.handle.thickness
        return float(extensions[near & (scores >= _NEAR_BEST * best)].mean())
    possible = extensions[scores > min(best, 0) - _FEWEST_PROBES]
    return float(possible[np.abs(possible - last_m).argmin()])


def _on_top(box: Solid) -> NDArray[np.float64]:
    """Returns points on the top of a thin box, in two rows along it."""
    x, y = (
        np.linspace(-0.5, 0.5, 2 * max(2, round(side / _PROBE_M)) + 1)[1::2] * side
        for side in box.size[:2]
    )
    top = box.pose.z + box.size.z
    return np.array([(*box.pose.to_base(*at), top) for at in itertools.product(x, y)])


def _within(points: Points, box: Solid, margin_m: float) -> NDArray[np.bool_]:
    x, y = np.abs(box.pose.to_local(points[:, 0], points[:, 1]))  # type: ignore[arg-type]
    z = np.abs(points[:, 2] - box.pose.z - box.size.z / 2)
    half_x, half_y, half_z = (side / 2 + margin_m for side in box.size)
    return np.asarray((x < half_x) & (y < half_y) & (z < half_z))
