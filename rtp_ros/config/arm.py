"""An arm's profile: all that the code knows of a particular arm and gripper."""

from __future__ import annotations

import math
import posixpath
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from rtp_ros.config.workcell import Angle, Position, Span
from rtp_ros.domains.tabletop.state.actions import Grip
from rtp_ros.support.schema import Section, setting

FROM_TOPIC = "topic:"


def _check_ros_name(name: str) -> str:
    tokens = name.removeprefix("/").split("/")
    if name and not all(token.isidentifier() and token.isascii() for token in tokens):
        raise ValueError(f"{name!r:.60} is no ROS name: use letters, digits, _ and /")
    return name


def _check_relative(name: str) -> str:
    if name.startswith("/"):
        raise ValueError(f"{name!r:.60} is looked for beside `joint_states`; leave out the first /")
    return name


def _check_acceleration(value: float) -> float:
    if value > 100:
        raise ValueError(f"{value:g} looks like degrees; give it in radians a second squared")
    return value


def _check_velocity(value: float) -> float:
    if value > 20:
        raise ValueError(f"{value:g} looks like degrees; give it in radians a second")
    return value


OptionalRosName = Annotated[str, AfterValidator(_check_ros_name)]
RosName = Annotated[OptionalRosName, Field(min_length=1)]
RelativeRosName = Annotated[RosName, AfterValidator(_check_relative)]
Acceleration = Annotated[PositiveFloat, AfterValidator(_check_acceleration)]
Velocity = Annotated[PositiveFloat, AfterValidator(_check_velocity)]


class Gripper(Section):
    """The `arm.gripper` section: the gripper's action, joint, fingers and forces."""

    action: RosName
    interface: Literal["GripperCommand", "ParallelGripperCommand"] = setting(
        "GripperCommand", "The action's type: this, or `ParallelGripperCommand`."
    )
    joint: str
    """The one that goals command. Its mimic joints follow, and a finger with none mirrors it."""
    open: float
    closed: float
    fingers: tuple[str, str]
    """The two links that bear the pads."""
    joint_states: OptionalRosName = setting("", "Its own topic, if it is not on the arm's.")
    grasp_window_m: float = setting(
        0.0, "If set, a grasp holds only this near to the width that it asks for.", ge=0, le=0.1
    )
    least_n: float = setting(0.0, "The least force that the gripper can really apply.", ge=0)
    most_n: float = setting(1000.0, "The most.", gt=0)
    gentle_n: PositiveFloat
    normal_n: PositiveFloat
    firm_n: PositiveFloat
    effort_offset_n: float = setting(
        0.0, "Its force at an effort of 0, if the driver spreads efforts from there up.", ge=0
    )
    urdf: str = setting("", "Its own description, if the arm's does not have its `joint`.")
    xacro_args: dict[str, str] = setting({}, "The arguments for that, if it is a xacro file.")
    mount: str = setting("tool0", "The arm's link to which the root of that is fixed.")
    mount_offset: Position = setting((0.0, 0.0, 0.0), "Where in that link, as for a coupling.")

    @model_validator(mode="after")
    def _moves(self) -> Self:
        if self.open == self.closed:
            raise ValueError("open and closed must be two different positions of the joint")
        if (furthest := max(abs(self.open), abs(self.closed))) > math.tau:
            raise ValueError(f"{furthest:g} is too large; open and closed are in metres or radians")
        if not self.gentle_n <= self.normal_n <= self.firm_n:
            raise ValueError("the forces must rise from gentle_n through normal_n to firm_n")
        if self.effort_offset_n >= self.most_n:
            raise ValueError("effort_offset_n must be less than most_n")
        return self

    def force(self, grip: Grip) -> float:
        """Returns the force of a grip, in newtons."""
        return dict(zip(Grip, (self.gentle_n, self.normal_n, self.firm_n), strict=True))[grip]

    def effort(self, force_n: float) -> float:
        """Returns the effort that a gripper goal must ask for to get this force.

        With an effort offset it is at least 1, since the driver takes 0 to mean its default.
        """
        if not (offset := self.effort_offset_n):
            return force_n
        return max((force_n - offset) / (1 - offset / self.most_n), 1.0)

    def force_at(self, effort: float) -> float:
        """Returns the force that a goal's effort gets."""
        return self.effort_offset_n + effort * (1 - self.effort_offset_n / self.most_n)


class Arm(Section):
    """The `arm` section: the arm's description, frames, joint limits and ROS names."""

    urdf: str
    """A URDF or xacro file, a `package://` address, or `topic:` and a topic's name."""
    xacro_args: dict[str, str] = setting({}, "The arguments for `urdf`, if it is a xacro file.")
    package_path: tuple[str, ...] = setting((), "Folders that hold the packages that it needs.")
    base_frame: str
    tool_frame: str
    tool_offset: Position = setting((0.0, 0.0, 0.0), "From `tool_frame` to between the open pads.")
    tool_axis: Literal["x", "y", "z", "-x", "-y", "-z"] = setting(
        "z", "The axis of `tool_frame` that points out of the hand, and so is the tool's z."
    )
    tool_yaw: Angle = setting(0.0, "The turn about its z that lays y along the fingers' travel.")
    joints: tuple[str, ...] = Field(min_length=5)
    joint_limits: dict[str, Span] = Field(default_factory=dict)
    """Narrower ones than the URDF's."""
    held_joints: dict[str, Angle] = setting(
        {}, "Where joints outside the arm stand, such as a torso's, if not nearest to 0."
    )
    max_velocity: dict[str, Velocity] = setting(
        {}, "Lower limits than the URDF's, by joint. One that has neither is held to 1 rad/s."
    )
    max_acceleration: tuple[Acceleration, ...]
    look_pose: tuple[Angle, ...]
    """Joint positions at which the hand points down, and the arm hides nothing from the camera."""
    trajectory_action: RosName
    joint_states: RosName
    joint_state_sources: tuple[RelativeRosName, ...] = setting(
        (), "Topics beside `joint_states` that it is a copy of. They are read instead, once heard."
    )
    wrench: OptionalRosName = setting("", "A wrist sensor's topic; empty to use joint torques.")
    wrench_frame: str = setting("", "The link in whose axes it measures; empty for `tool_frame`.")
    wrench_rotation: tuple[Angle, Angle, Angle] = setting(
        (0.0, 0.0, 0.0), "A rotation vector from that link to its axes: a UR's TCP's RX, RY and RZ."
    )
    gripper: Gripper
    speed: float = setting(0.25, "Share of the joints' limits that is used.", ge=0.01, le=1)
    contact_n: float = setting(8.0, "Force at which a guarded move stops.", ge=1, le=100)
    guarded_piece_s: float = setting(
        0.2, "How much of a guarded move the controller is given at a time; 0 for all.", ge=0, le=5
    )
    max_drop_m: float = setting(0.01, "Highest release when the hand cannot go lower.", ge=0, le=1)
    max_tilt: float = setting(
        0.0, "How far the hand may lean where it cannot reach pointing down.", ge=0, le=1
    )
    arrived_rad: float = setting(
        0.01, "How near to its goal each joint must come to have arrived.", ge=0.001, le=0.05
    )

    @model_validator(mode="after")
    def _fits_the_joints(self) -> Self:
        if len(set(self.joints)) < len(self.joints):
            raise ValueError("joints: one is named twice")
        for key in ("max_acceleration", "look_pose"):
            if len(getattr(self, key)) != len(self.joints):
                raise ValueError(f"{key} needs {len(self.joints)} values, one for each joint")
        if 0 < self.guarded_piece_s < 0.1:
            raise ValueError("guarded_piece_s: pieces under 0.1 s cannot be replaced in time")
        for key in ("joint_limits", "max_velocity"):
            if others := [name for name in getattr(self, key) if name not in self.joints]:
                raise ValueError(f"{key}: {others[0]!r} is not one of {', '.join(self.joints)}")
        if moving := set(self.held_joints) & {*self.joints, self.gripper.joint}:
            raise ValueError(f"held_joints: {min(moving)!r} is one of the joints that move")
        if self.urdf.startswith(FROM_TOPIC) and not _check_ros_name(self.urdf_topic):
            raise ValueError(f"urdf: name the topic, as in '{FROM_TOPIC}/robot_description'")
        return self

    @property
    def tilts(self) -> tuple[float, ...]:
        """The leans at which the hand may take what it cannot reach pointing down."""
        return tuple(self.max_tilt * third / 3 for third in (1, 2, 3)) if self.max_tilt else ()

    @property
    def controller_state(self) -> str:
        """The topic on which a stock controller publishes while it is active."""
        return posixpath.join(posixpath.dirname(self.trajectory_action), "controller_state")

    @property
    def source_topics(self) -> list[str]:
        """The full names of `joint_state_sources`. A simulation's thus stay under its prefix."""
        folder = posixpath.dirname(self.joint_states)
        return [posixpath.join(folder, name) for name in self.joint_state_sources]

    @property
    def urdf_topic(self) -> str:
        """The topic that carries the URDF, or an empty string if the URDF is a file."""
        return self.urdf[len(FROM_TOPIC) :].strip() if self.urdf.startswith(FROM_TOPIC) else ""
