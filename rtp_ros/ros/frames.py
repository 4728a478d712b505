"""Finds a sensor's or a base's pose in what is published on `/tf_static` and `/tf`."""

from __future__ import annotations

import itertools
import time
from typing import NamedTuple

from geometry_msgs.msg import Transform, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.perception.frame import SAME_PLACE, Mount
from rtp_ros.ros.convert import pose_message, stamp_s
from rtp_ros.ros.tf_link import Link, Stamp, mount_from
from rtp_ros.ros.wiring import Wiring, latched

RESTAMP = "Stamp it with the present time, or publish it on /tf_static if it never moves."
_REPARENTED_S = 2.0
"""A parent on `/tf` that has been silent this much longer than another has been replaced."""
_SAME_M, _SAME_RAD = 0.002, 0.003
_MOST_CHAINS = 16


class _Step(NamedTuple):
    child: str
    parent: str
    link: Link


_Chain = tuple[_Step, ...]
"""The links upwards from a frame."""


def frame_name(node: Node, name: str) -> str:
    """Returns a frame's name with a leading `~` replaced by the node's namespace."""
    return (node.get_namespace() + name[1:] if name.startswith("~") else name).lstrip("/")


def transform_message(node: Node, parent: str, child: str, pose: Pose) -> TFMessage:
    """Returns a `TFMessage` with the child's upright pose in its parent, stamped now."""
    shift = Vector3(x=float(pose.x), y=float(pose.y), z=float(pose.z))
    transform = Transform(translation=shift, rotation=pose_message(pose).orientation)
    header = Header(stamp=node.get_clock().now().to_msg(), frame_id=parent)
    stamped = TransformStamped(header=header, child_frame_id=child, transform=transform)
    return TFMessage(transforms=[stamped])


class Frames:
    """The TF tree.

    tf2 gives a frame the parent that it heard last. This keeps them all, so that no answer depends
    on the order in which publishers started, and so that the mistake can be named.
    """

    def __init__(self, wiring: Wiring) -> None:
        self._wiring, self._follows_moving = wiring, False
        self._links: dict[str, dict[str, Link]] = {}
        """By child, and then by parent. The inner dictionaries are replaced and never changed."""
        wiring.subscribe(TFMessage, "/tf_static", lambda m: self._hear(m, False), latched(100))

    def follow_moving_frames(self) -> None:
        """Subscribes to `/tf` too.

        That is costly, so call it only if `/tf_static` is not enough.
        """
        if not self._follows_moving:
            self._follows_moving = True
            qos = qos_profile_sensor_data
            self._wiring.subscribe(TFMessage, "/tf", lambda m: self._hear(m, True), qos)

    def pose(self, frame: str, within: str, at: Stamp | None = None) -> Mount | None:
        """Returns the newest pose, or that at a stamp, if TF has it."""
        routes = self._routes(frame, within)
        return _along(*routes[0], at) if routes else None

    def coincide(self, frame: str, other: str) -> bool:
        """Returns whether TF puts two frames at the same pose, within a few millimetres."""
        pose = self.pose(frame, other)
        return pose is not None and pose.is_near(SAME_PLACE, _SAME_M, _SAME_RAD)

    def oldest_link(self, frame: str, within: str) -> tuple[str, float] | None:
        """Returns the moving link between two frames that is longest unheard, and its age.

        A pose is as old as that link, however lively the others are. Fixed links do not age.
        """
        steps = [step for route in self._routes(frame, within)[:1] for step in sum(route, ())]
        if not (moving := [step for step in steps if step.link.moves]):
            return None
        child, parent, link = min(moving, key=lambda step: (step.link.known_until_s, step.child))
        return f"{parent} to {child}", time.monotonic() - link.known_until_s

    def stuck_link(self, frame: str, within: str) -> str:
        """Says so if a link between two frames comes on `/tf` with a stamp that never changes."""
        steps = (step for route in self._routes(frame, within)[:1] for step in sum(route, ()))
        for child, parent, link in steps:
            if link.is_stuck(time.monotonic()):
                return f"the transform from {parent} to {child} keeps coming with one stamp"
        return ""

    def root(self, frame: str) -> str:
        """Returns the frame at the top of this frame's tree."""
        return _frames_of(frame, self._chains(frame)[0])[-1]

    def rival_parents(self, frame: str, within: str) -> str:
        """Names a frame, at or above either of these two, that has more than one parent."""
        for step in itertools.chain(*self._chains(frame), *self._chains(within)):
            if len(parents := sorted(self._parents(step.child))) > 1:
                names = " and ".join(map(repr, parents))
                return f"{step.child!r} has more than one parent on TF: {names}"
        return ""

    def is_ambiguous(self, frame: str, within: str) -> bool:
        """Whether the pose depends on which of a frame's parents is believed."""
        poses = [pose for route in self._routes(frame, within) if (pose := _along(*route))]
        return not all(poses[0].is_near(pose, _SAME_M, _SAME_RAD) for pose in poses[1:])

    def _routes(self, frame: str, within: str) -> list[tuple[_Chain, _Chain]]:
        """Returns each way up from both frames to one that they share, the shortest first."""
        routes: dict[tuple[_Chain, _Chain], None] = {}
        for up, down in itertools.product(self._chains(frame), self._chains(within)):
            own, others = _frames_of(frame, up), _frames_of(within, down)
            if shared := [name for name in own if name in others]:
                routes[up[: own.index(shared[0])], down[: others.index(shared[0])]] = None
        return sorted(routes, key=lambda route: sum(map(len, route)))

    def _chains(self, frame: str, below: frozenset[str] = frozenset()) -> list[_Chain]:
        """Returns each way up from a frame to a root. In a sound tree there is one."""
        frame = frame.lstrip("/")
        chains = [
            (_Step(frame, parent, link), *rest)
            for parent, link in sorted(self._parents(frame).items())
            if parent not in below | {frame}
            for rest in self._chains(parent, below | {frame})
        ]
        return chains[:_MOST_CHAINS] or [()]

    def _parents(self, frame: str) -> dict[str, Link]:
        links = self._links.get(frame, {})
        since_s = max((link.known_until_s for link in links.values()), default=0) - _REPARENTED_S
        return {p: one for p, one in links.items() if not one.moves or one.known_until_s >= since_s}

    def _hear(self, message: TFMessage, moves: bool) -> None:
        now_s, steady_s = time.time(), time.monotonic()
        for one in message.transforms:
            child, parent = one.child_frame_id.lstrip("/"), one.header.frame_id.lstrip("/")
            links = self._links.get(child, {})
            link = (
                links[parent] if parent in links and links[parent].moves == moves else Link(moves)
            )
            pose = mount_from(one.transform.translation, one.transform.rotation)
            link.add(stamp_s(one.header), pose, now_s, steady_s)
            self._links[child] = links | {parent: link}


def _frames_of(frame: str, chain: _Chain) -> list[str]:
    return [frame.lstrip("/"), *(step.parent for step in chain)]


def _along(up: _Chain, down: _Chain, at: Stamp | None = None) -> Mount | None:
    """Returns the pose of the frame at the foot of one chain in that at the foot of the other."""
    ends = []
    for chain in (up, down):
        whole = SAME_PLACE
        for step in chain:
            if (pose := step.link.pose(at)) is None:
                return None
            whole = pose.carrying(whole)
        ends.append(whole)
    return ends[1].inverse().carrying(ends[0])
