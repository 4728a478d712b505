"""Stands in for a robot's drivers, under `sim/`: its controllers, base, joints and camera."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import Any

import control_msgs.action
import numpy as np
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTrajectoryControllerState
from rcl_interfaces.msg import SetParametersResult
from rclpy.action import CancelResponse, GoalResponse
from rclpy.duration import Duration
from rclpy.task import Future
from sensor_msgs.msg import JointState

from rtp_ros.robot.drivers import ArmState, Motion, Status, Trajectory
from rtp_ros.ros.bridge.links import BridgeLinks
from rtp_ros.ros.bridge.sensors import BridgeSensors
from rtp_ros.ros.bridge.states import publish_states
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.nodes.tuning import descriptor
from rtp_ros.sim.fault_injection import FaultInjection
from rtp_ros.sim.handover import PREFIX, driver_names
from rtp_ros.sim.real_time import RealTime
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.truth import final_places, true_scene, unmet_placings
from rtp_ros.sim.viewer import Viewer
from rtp_ros.sim.world import DEFAULT_WORLD, load_world
from rtp_ros.srv import GroundTruth, MoveObject
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import validate

_HALTED = ("inactive", "reflex")


class MujocoBridgeNode(StackNode):
    """The node that runs a MuJoCo world behind the same interfaces as a robot's drivers."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._world_file = self.parameter("world", "", "A world file; empty for the default one.")
        self._has_viewer = self.parameter("viewer", False, "Open MuJoCo's window.")
        self._moving: dict[bytes, tuple[Motion, Future]] = {}
        self._moving_lock = threading.Lock()
        self._faults = FaultInjection()
        self.add_on_set_parameters_callback(self._set_habits)
        for key, field in FaultInjection.model_fields.items():
            about = descriptor(field)
            about.dynamic_typing = True  # so that `1` is accepted for `1.0`
            self.declare_parameter(key, field.default, about)

    def load(self) -> None:
        """Builds the simulation. It refuses a config whose drivers are not under `sim/`."""
        if strays := [name for name in driver_names(self.config) if not name.startswith(PREFIX)]:
            raise UsageError(f"a simulation's drivers must be under {PREFIX}, unlike {strays[0]}")
        world = load_world(Path(self._world_file or DEFAULT_WORLD), self.config.planning.seed)
        self._simulation = Simulation(world, self.config.arm)

    def offer(self) -> None:
        """Starts the physics and the camera, and serves the drivers' actions and ground truth."""
        arm = self.config.arm
        self._sensors = BridgeSensors(
            self.wiring, self.config, self._simulation, lambda: self._faults
        )
        publish_states(self.wiring, self._simulation)
        self._running = RealTime(self._simulation, self._on_tick, self._sensors.on_frame)
        self._running.start()
        self.wiring.callback(self._running.close)
        BridgeLinks(self.wiring, arm, self._simulation.fingers, self._state)
        if self._has_viewer:
            self.wiring.callback(Viewer(self._simulation, self._running.lock).close)
        self._gripper_action = getattr(control_msgs.action, arm.gripper.interface)
        for kind, name, execute, is_valid in (
            (FollowJointTrajectory, arm.trajectory_action, self._follow, self._can_follow),
            (self._gripper_action, arm.gripper.action, self._grip, _can_grip),
        ):
            self.action_server(kind, name, execute, self._admitting(is_valid), self._cancel)
        if (base := self._simulation.base) and (home := self.config.home):
            from nav2_msgs.action import NavigateToPose  # built only for a robot that drives

            from rtp_ros.ros.bridge.base import BridgeBase

            nav = BridgeBase(self.wiring, self.config, base, self._running, self._outcome)
            admit = self._admitting(nav.can_navigate)
            self.action_server(
                NavigateToPose, home.navigate_action, nav.navigate, admit, self._cancel
            )
        topic = arm.controller_state
        self._controller_state = self.wiring.publisher(JointTrajectoryControllerState, topic, 1)
        self.wiring.timer(0.25, self._show_controller)
        self.serve(GroundTruth, f"{PREFIX}ground_truth", self._ground_truth)
        self.serve(MoveObject, f"{PREFIX}move_object", self._move_object)

    def _set_habits(self, parameters: list[Any]) -> SetParametersResult:
        changes = {p.name: p.value for p in parameters if p.name in FaultInjection.model_fields}
        try:
            self._faults = validate(
                FaultInjection, self._faults.model_dump() | changes, "the bridge"
            )
        except UsageError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _state(self) -> ArmState:
        with self._running.lock:
            return self._simulation.state()

    def _show_controller(self) -> None:
        """Publishes the controller's state, but only while it is active, as a real one does."""
        if self._faults.controller not in _HALTED:
            names = list(self.config.arm.joints)
            self._controller_state.publish(JointTrajectoryControllerState(joint_names=names))

    def _admitting(self, is_valid: Any) -> Any:
        return lambda goal: (
            GoalResponse.ACCEPT if self.active and is_valid(goal) else GoalResponse.REJECT
        )

    def _can_follow(self, goal: FollowJointTrajectory.Goal) -> bool:
        """Rejects what joint_trajectory_controller rejects."""
        names, points = goal.trajectory.joint_names, goal.trajectory.points
        if self._faults.controller in _HALTED:
            return False
        if not points or sorted(names) != sorted(self.config.arm.joints):
            return False
        if any(
            len(p.positions) != len(names) or len(p.velocities) not in (0, len(names))
            for p in points
        ):
            return False
        path = self._trajectory(goal)
        return bool(
            len(path.times)
            and np.isfinite([path.positions, path.velocities]).all()
            and (np.diff(path.times, prepend=0) > 0).all()
            and np.abs(path.velocities[-1]).max() < 1e-3
        )

    def _trajectory(self, goal: FollowJointTrajectory.Goal) -> Trajectory:
        order = [goal.trajectory.joint_names.index(name) for name in self.config.arm.joints]
        points = goal.trajectory.points
        times = np.array([1e-9 * Duration.from_msg(p.time_from_start).nanoseconds for p in points])
        positions = np.array([point.positions for point in points])[:, order]
        velocities = np.array([point.velocities or [0.0] * len(order) for point in points])[
            :, order
        ]
        first = int(times[0] == 0)  # a point at time 0 is dropped: the arm starts where it is
        return Trajectory(times[first:], positions[first:], velocities[first:])

    async def _follow(self, handle: Any) -> FollowJointTrajectory.Result:
        with self._running.lock:
            motion = self._simulation.follow(self._trajectory(handle.request))
        result = FollowJointTrajectory.Result()
        if self._faults.controller == "early_success":
            handle.succeed()
        elif await self._outcome(handle, motion) == Status.ABORTED:
            reflex = self._faults.controller == "reflex"
            result.error_code = result.PATH_TOLERANCE_VIOLATED if reflex else result.INVALID_GOAL
        return result

    async def _grip(self, handle: Any) -> Any:
        gripper, fingers = self.config.arm.gripper, self._simulation.fingers
        position, effort = _command(handle.request)
        force_n = gripper.force_at(effort) if effort else gripper.normal_n
        with self._running.lock:
            motion = self._simulation.grip(fingers.opening(position), force_n)
        arrived = await self._outcome(handle, motion) == Status.SUCCEEDED
        with self._running.lock:
            opening_m = self._simulation.state().opening_m
        # A Franka Hand is commanded by half its opening, reports the whole, and reports no stall.
        franka = gripper.grasp_window_m > 0
        result = self._gripper_action.Result(reached_goal=arrived, stalled=not (arrived or franka))
        position = opening_m if franka else fingers.position(opening_m)
        if hasattr(result, "state"):
            result.state = JointState(name=[gripper.joint], position=[position])
        else:
            result.position = position
        return result

    async def _outcome(self, handle: Any, motion: Motion) -> Status:
        ended = Future(executor=self.executor)
        with self._moving_lock:
            self._moving[bytes(handle.goal_id.uuid)] = motion, ended
        if handle.is_cancel_requested:
            self._cancel(handle)
        await ended
        ends = {Status.SUCCEEDED: handle.succeed, Status.CANCELLED: handle.canceled}
        ends.get(motion.status, handle.abort)()
        return motion.status

    def _cancel(self, handle: Any) -> CancelResponse:
        with self._moving_lock, self._running.lock:
            if moving := self._moving.get(bytes(handle.goal_id.uuid)):
                moving[0].cancel()
        return CancelResponse.ACCEPT

    def _on_tick(self, state: ArmState) -> None:
        self._sensors.on_tick(state)
        controller = self._faults.controller
        with self._moving_lock, self._running.lock:
            self._simulation.speed_slider = self._faults.speed_slider
            if controller in _HALTED:
                self._simulation.halt()
            for goal_id, (motion, ended) in list(self._moving.items()):
                if motion.status != Status.RUNNING and controller != "silent":
                    del self._moving[goal_id]
                    self.finish(ended)

    def _move_object(self, request: MoveObject.Request) -> MoveObject.Response:
        item, base = self._simulation.world.scene.find(request.name), self._simulation.base
        with self._running.lock:
            if item:
                self._simulation.stand(item, request.x, request.y)
            elif request.name == "chair" and base:
                base.stand_chair(request.x, request.y)
            else:
                raise UsageError(f"the world has no {request.name!r}")
        return MoveObject.Response(success=True)

    def _ground_truth(self, _: GroundTruth.Request) -> GroundTruth.Response:
        with self._running.lock:
            scene = true_scene(self._simulation)
        final, success = final_places(scene), not unmet_placings(self._simulation.world.goal, scene)
        return GroundTruth.Response(names=list(final), places=list(final.values()), success=success)


def _command(goal: Any) -> tuple[float, float]:
    """Returns the position and force in either kind of gripper goal."""
    if isinstance(goal.command, JointState):
        positions, efforts = goal.command.position, goal.command.effort
        return positions[0] if len(positions) == 1 else np.nan, efforts[0] if efforts else 0.0
    return goal.command.position, goal.command.max_effort


def _can_grip(goal: Any) -> bool:
    position, force_n = _command(goal)
    return bool(np.isfinite(position)) and 0 <= force_n < np.inf
