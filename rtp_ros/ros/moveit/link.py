"""A client of move_group's two services for the planning scene."""

from __future__ import annotations

import fnmatch
import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moveit_msgs.msg import CollisionObject, PlanningScene, PlanningSceneComponents
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.scene import Solid, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.perception.frame import Mount
from rtp_ros.ros.calls import call, wait_until
from rtp_ros.ros.finding import Finding
from rtp_ros.ros.frames import Frames
from rtp_ros.ros.moveit.obstacles import obstacles_of
from rtp_ros.ros.moveit.scene_diff import scene_diff
from rtp_ros.ros.sensors import SetupFault
from rtp_ros.ros.wiring import Wiring
from rtp_ros.support.errors import ErrorCode, TaskError
from rtp_ros.support.terminal import printable

_ANSWER_S, _TF_S = 5.0, 3.0
_SAME_M, _SAME_RAD = 0.001, 0.001
_SUBJECT = "MoveIt"
_WANTED = (
    PlanningSceneComponents.WORLD_OBJECT_GEOMETRY
    | PlanningSceneComponents.ROBOT_STATE_ATTACHED_OBJECTS
    | PlanningSceneComponents.ALLOWED_COLLISION_MATRIX
)


class _Covered(NamedTuple):
    geometry: tuple[object, ...]
    frame: Mount
    boxes: list[Solid]


class MoveItLink:
    """Reads obstacles from MoveIt's planning scene, and publishes each look to it.

    The whole scene is asked for at each look, so no missed diff can hide an obstacle.
    """

    def __init__(self, wiring: Wiring, config: Config) -> None:
        self._config, self._settings = config, config.moveit
        self._logger, self._frames = wiring.node.get_logger(), Frames(wiring)
        self._prefix = f"rtp_ros{wiring.node.get_namespace().rstrip('/')}/"
        self._name = posixpath.join(config.moveit.namespace, "get_planning_scene")
        self._getter = wiring.client(GetPlanningScene, self._name)
        applier = posixpath.join(config.moveit.namespace, "apply_planning_scene")
        self._applier = wiring.client(ApplyPlanningScene, applier)
        self._scene: PlanningScene | None = None
        self._covered: dict[str, _Covered] = {}
        self._lacks_a_frame = False
        wiring.timer(0.5, self._follow_tf)

    def is_served(self) -> bool:
        """Returns whether a move_group is there."""
        return bool(self._getter.service_is_ready())

    def missing(self) -> list[str]:
        """Returns what must appear before the arm may move."""
        return [self._name] if self._settings.use == "required" and not self.is_served() else []

    def obstacles(self, table_z: float, cancel: Cancel) -> list[Solid]:
        """Returns the scene's objects as boxes. Once move_group has gone, the last ones hold."""
        if self.is_served():
            components = PlanningSceneComponents(components=_WANTED)
            request = GetPlanningScene.Request(components=components)
            self._scene = call(self._getter, request, _ANSWER_S, cancel).scene
            self._logger.info(f"avoiding the objects that {self._name} gives", once=True)
        elif self.missing():
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, f"nothing serves {self._name}")
        elif self._scene is not None:
            gone = f"nothing serves {self._name} any more, so its last objects are avoided"
            self._logger.warning(gone, throttle_duration_sec=60)
        self._covered = {one.id: self._cover(one, table_z, cancel) for one in self._theirs()}
        return [box for covered in self._covered.values() for box in covered.boxes]

    def publish(self, view: View, hand: Sequence[str], cancel: Cancel) -> None:
        """Puts a look into the scene that `obstacles` has just read. A failure ends no goal."""
        if not (self._settings.publish and self._scene and self._applier.service_is_ready()):
            return
        diff = scene_diff(view, self._scene, self._prefix, self._config.arm, hand)
        try:
            answer = call(self._applier, ApplyPlanningScene.Request(scene=diff), _ANSWER_S, cancel)
            why = "" if answer.success else "move_group refused it, and its log says why"
        except TaskError as error:
            cancel.check()
            why = printable(error)
        if why:
            warning = f"what was seen is not in the planning scene: {why}"
            self._logger.warning(warning, throttle_duration_sec=60)

    def examine(self) -> tuple[list[Finding], list[Solid]]:
        """Returns the doctor's findings, and the obstacles. It changes nothing in the scene."""
        if not self.is_served():
            remedy = "Start move_group, or mend moveit.namespace." if self.missing() else ""
            return [Finding(_SUBJECT, f"nothing serves {self._name}", remedy)], []
        try:
            boxes = self.obstacles(self._config.workcell.table_z, Cancel())
        except SetupFault as fault:
            return [Finding(_SUBJECT, fault.cause, fault.remedy)], []
        except TaskError as error:
            return [Finding(_SUBJECT, str(error), "Restart move_group.")], []
        names = ", ".join(name for name, one in self._covered.items() if one.boxes) or "none"
        return [Finding(_SUBJECT, f"its obstacles are: {names}"), *self._loads()], boxes

    def _loads(self) -> Iterator[Finding]:
        for one in self._scene.robot_state.attached_collision_objects if self._scene else ():
            if not self._is_left_out(one.object.id):
                text = f"{one.object.id!r} is attached to {one.link_name}, and is not kept clear"
                yield Finding(_SUBJECT, text, "Put it in the URDF, and name it in moveit.ignore.")

    def _theirs(self) -> list[CollisionObject]:
        if self._scene is None:
            return []
        matrix = self._scene.allowed_collision_matrix
        defaults = zip(matrix.default_entry_names, matrix.default_entry_values, strict=False)
        harmless = {name for name, may_be_touched in defaults if may_be_touched}
        things = self._scene.world.collision_objects
        return [one for one in things if not (one.id in harmless or self._is_left_out(one.id))]

    def _is_left_out(self, name: str) -> bool:
        is_ignored = any(fnmatch.fnmatchcase(name, pattern) for pattern in self._settings.ignore)
        return is_ignored or name.startswith(self._prefix)

    def _cover(self, thing: CollisionObject, table_z: float, cancel: Cancel) -> _Covered:
        frame, old = self._pose_of(thing.header.frame_id, cancel), self._covered.get(thing.id)
        shapes = thing.primitives, thing.meshes, [list(plane.coef) for plane in thing.planes]
        poses = thing.pose, thing.primitive_poses, thing.mesh_poses, thing.plane_poses
        geometry = (*shapes, *poses, table_z)
        if old and old.geometry == geometry and old.frame.is_near(frame, _SAME_M, _SAME_RAD):
            return old
        try:
            boxes = obstacles_of(thing, frame, table_z, self._config.safety.workspace)
        except ValueError as error:
            cause = f"MoveIt's {thing.id!r} cannot be avoided: {error}"
            raise SetupFault(cause, "Mend it, or name it in moveit.ignore.") from error
        return _Covered(geometry, frame, boxes)

    def _pose_of(self, frame: str, cancel: Cancel) -> Mount:
        base = self._config.arm.base_frame
        frame = frame or base
        self._lacks_a_frame |= self._frames.pose(frame, base) is None
        wait_until(lambda: self._frames.pose(frame, base), _TF_S, cancel)
        if (pose := self._frames.pose(frame, base)) is None:
            cause = f"MoveIt's planning scene is in the frame {frame!r}, which TF does not join"
            remedy = "Publish the transform of the SRDF's virtual joint, or set moveit.use to off."
            raise SetupFault(f"{cause} to {base}", remedy)
        return pose

    def _follow_tf(self) -> None:
        if self._lacks_a_frame:
            self._frames.follow_moving_frames()
