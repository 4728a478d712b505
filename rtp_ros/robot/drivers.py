"""What the executor needs of a robot's drivers, whether they are reached over ROS or directly."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rtp_ros.domains.tabletop.state.scene import Pose

Array = NDArray[np.float64]


@dataclass(frozen=True)
class ArmState:
    """Joint values are in the order of the arm's profile."""

    positions: Array
    velocities: Array
    efforts: Array
    opening_m: float
    time_s: float
    """When the joints were read, on the executor's clock."""
    force: Array | None = None
    """From a wrist sensor, if there is one, in its own axes."""


@dataclass(frozen=True)
class Trajectory:
    """Starts after time zero, from wherever the arm is, and ends at rest."""

    times: Array
    positions: Array
    velocities: Array


class Status(Enum):
    RUNNING = auto()
    SUCCEEDED = auto()
    CANCELLED = auto()
    ABORTED = auto()
    REJECTED = auto()


class Motion(Protocol):
    """A goal that was sent to a controller."""

    @property
    def status(self) -> Status: ...
    def cancel(self) -> None: ...


class Drivers(Protocol):
    def state(self) -> ArmState:
        """Raises a HARDWARE_FAULT if there is none that is fresh."""

    def has_other_client(self) -> bool:
        """Whether the arm's controller is busy with a goal that is not ours."""

    def follow(self, trajectory: Trajectory) -> Motion: ...
    def grip(self, opening_m: float, force_n: float) -> Motion: ...


class Navigation(Protocol):
    """A mobile base. Poses are in the map."""

    def pose(self) -> Pose:
        """Raises a HARDWARE_FAULT if there is none that is fresh."""

    def has_other_client(self) -> bool: ...

    def navigate(self, goal: Pose) -> Motion: ...
