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
    """One reading of the arm's joints, in the order of its profile, and of the gripper."""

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
    """Timed joint waypoints, which begin after time zero and end at rest."""

    times: Array
    positions: Array
    velocities: Array


class Status(Enum):
    """The state of a goal that was sent to a controller."""

    RUNNING = auto()
    SUCCEEDED = auto()
    CANCELLED = auto()
    ABORTED = auto()
    REJECTED = auto()


class Motion(Protocol):
    """A goal that was sent to a controller."""

    @property
    def status(self) -> Status:
        """The goal's present state. Reading it does not block."""
        ...

    def cancel(self) -> None:
        """Asks the controller to stop."""
        ...


class Drivers(Protocol):
    """The arm's and the gripper's controllers, and their joint states."""

    def state(self) -> ArmState:
        """Returns the latest state, or raises a `HARDWARE_FAULT` if there is none that is fresh."""

    def has_other_client(self) -> bool:
        """Whether the arm's controller is busy with a goal that is not ours."""

    def follow(self, trajectory: Trajectory) -> Motion:
        """Sends a trajectory to the arm's controller, without waiting for it to end."""
        ...

    def grip(self, opening_m: float, force_n: float) -> Motion:
        """Sends the gripper to an opening with at most this force, without waiting."""
        ...


class Navigation(Protocol):
    """A mobile base. Poses are in the map."""

    def pose(self) -> Pose:
        """Returns the base's pose, or raises a `HARDWARE_FAULT` if there is none that is fresh."""

    def has_other_client(self) -> bool:
        """Returns whether the base is busy with a goal that is not ours."""
        ...

    def navigate(self, goal: Pose) -> Motion:
        """Sends the base towards a pose, without waiting for it to arrive."""
        ...
