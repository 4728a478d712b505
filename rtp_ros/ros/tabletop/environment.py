"""Turns an action into checked motion, within the executor node. Serves `rules`."""

from __future__ import annotations

import time
from collections.abc import Callable

from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from rtp_ros import msg
from rtp_ros.config.skills import concrete_skills
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import Scene, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report
from rtp_ros.robot import hand, rulebook
from rtp_ros.robot.collision import sampled
from rtp_ros.robot.declared import WithDeclaredSkills
from rtp_ros.robot.drivers import Array
from rtp_ros.robot.dry_run import DryRun
from rtp_ros.robot.executor import Executor, Oversight
from rtp_ros.robot.rover import Rover, RoverDryRun
from rtp_ros.robot.rulebook import Rulebook
from rtp_ros.ros import discovery
from rtp_ros.ros.calls import call
from rtp_ros.ros.convert import from_message, to_message
from rtp_ros.ros.depth_watch import DepthWatch
from rtp_ros.ros.domain import Observed, RosEnvironment
from rtp_ros.ros.drivers import Description, Readings, RosDrivers
from rtp_ros.ros.frames import frame_name
from rtp_ros.ros.heartbeat import Heartbeat
from rtp_ros.ros.markers import plan_markers
from rtp_ros.ros.moveit.connect import moveit_link
from rtp_ros.ros.navigation import RosNavigation
from rtp_ros.ros.nodes.executor import ExecutorNode
from rtp_ros.ros.skills.client import SkillClient
from rtp_ros.ros.tabletop.context import CONTEXT
from rtp_ros.ros.wiring import latched
from rtp_ros.srv import Perceive, Rules
from rtp_ros.support.errors import UsageError
from rtp_ros.support.terminal import printable

_LOOK_S = 180.0
"""A detector on a CPU takes seconds for each new object."""


class SteadyClock:
    """The machine's monotonic time."""

    now = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)


class ArmEnvironment(RosEnvironment):
    """The arm's drivers, the base's if there is one, and the perception node."""

    def __init__(self, node: ExecutorNode) -> None:
        self._node, self._config, wiring = node, node.config, node.wiring
        config, path = node.config, node.folder / rulebook.NAME
        self._book = Rulebook(path, config.workcell, config.home, config.perception.learned)
        for rule in self._book.rules:
            if doubt := self._book.doubt(rule):
                node.get_logger().warning(
                    printable(f"the rule '{rule}' binds nothing yet: {doubt}")
                )
            else:
                node.get_logger().info(f"rule: {rule}")
        self._description = Description(wiring, node.config.arm)
        self._readings = Readings(wiring, node.config.arm)
        self._drivers: RosDrivers | None = None
        self._base = RosNavigation(wiring, node.config) if node.config.home else None
        self._perception = wiring.client(Perceive, "perception/perceive")
        self._perceiver = Heartbeat(wiring, "perception")
        has_camera = config.perception.source != "topic"
        self._glance = (
            DepthWatch(wiring, config).glance if has_camera and config.safety.watch else None
        )
        self._moveit = moveit_link(wiring, config)
        self._dry_run: tuple[str, DryRun | RoverDryRun] | None = None
        self._seen = Scene((), ())
        self._declared = concrete_skills(node.config.skills)
        self._skill_client = SkillClient(wiring, node.config.skills)

    @property
    def is_simulated(self) -> bool:
        """Whether the arm's trajectory action is a simulation's."""
        return discovery.is_simulated(self._config.arm.trajectory_action)

    def waiting_for(self) -> list[str]:
        """Returns what is missing of the URDF, the drivers, the base and a required MoveIt."""
        arm = drivers.missing() if (drivers := self._connect()) else [self._config.arm.urdf_topic]
        return arm + [
            name for part in (self._base, self._moveit) if part for name in part.missing()
        ]

    def health(self) -> str:
        """Returns which declared skills have no server, or an empty string."""
        missing = self._skill_client.missing()
        return f"nothing serves {', '.join(missing)}" if missing else ""

    def offer(self) -> None:
        """Builds the executor, and in a home the rover, and serves `rules`."""
        if (drivers := self._connect()) is None:
            raise UsageError(f"no URDF has come on {self._config.arm.urdf_topic}")
        node, oversight = self._node, Oversight(lambda: self._book.rules, self._confirm_motion)
        self._arm = Executor(
            self._config,
            drivers,
            SteadyClock(),
            self,
            oversight,
            node.folder / hand.NAME,
            self._glance,
        )
        self._rover: Rover | None = None
        if self._base:
            self._rover = Rover(self._config, self._arm, self._base, SteadyClock())
            self._memories = node.wiring.publisher(msg.Scene, "home", latched())
        self._plans = node.wiring.publisher(MarkerArray, "plan", latched())
        node.serve(Rules, "rules", self._change_rules, quick=True)

    def attend(self, instruction: str) -> None:
        """Passes the goal's words on, for perception's next looks."""
        self._arm.attend(instruction)

    def observe(self, dry_run_id: str, cancel: Cancel) -> Observed:
        """Returns a new scene, with the rules, the arm's limits and the picture."""
        robot = self._robot(dry_run_id, cancel)
        self._seen = robot.observe(cancel)
        if self._rover and robot is self._rover:
            home = to_message(self._seen)
            home.header.frame_id = frame_name(self._node, self._rover.home.map_frame)
            home.header.stamp = self._node.get_clock().now().to_msg()
            self._memories.publish(home)
        context = CONTEXT.dump((list(self._book.rules), robot.limits()))
        return Observed(self._seen, context, b"" if dry_run_id else self._arm.picture())

    def execute(
        self, action: Action, observation: Scene, dry_run_id: str, cancel: Cancel
    ) -> Report:
        """Carries out a motion or a declared skill. A dry run only plans and shows it."""
        robot, caller = self._robot(dry_run_id, cancel), None if dry_run_id else self._call_skill
        return WithDeclaredSkills(robot, caller, self._confirm_call).execute(
            action, observation, cancel
        )

    def look(self, expectation: Expectation, cancel: Cancel) -> View:
        """Asks the perception node, for the executor. Each look is exchanged with MoveIt."""
        request = Perceive.Request(expectation=to_message(expectation))
        answer = call(self._perception, request, _LOOK_S, cancel, self._perceiver)
        view, checker = from_message(answer.view, View), self._arm.planner.checker
        if self._moveit:
            checker.avoid(self._moveit.obstacles(self._arm.workcell.table_z, cancel))
            self._moveit.publish(view, checker.hand_links, cancel)
        return view

    def _connect(self) -> RosDrivers | None:
        if self._drivers is None and (arm := self._description.arm):
            self._config = self._config.model_copy(update={"arm": arm})
            self._drivers = RosDrivers(self._node.wiring, self._config, self._readings)
        return self._drivers

    def _show(self, name: str, path: list[Array]) -> None:
        kinematics = self._arm.planner.kinematics
        points = [kinematics.tool_pose(positions)[:3] for positions in list(sampled(path))[::3]]
        header = Header(frame_id=self._config.arm.base_frame)
        self._plans.publish(plan_markers(name, points, header))

    def _confirm_motion(
        self, name: str, path: list[Array], look: Callable[[], str], cancel: Cancel
    ) -> str:
        self._show(name, path)
        return self._node.confirm(name, cancel, look)

    def _confirm_call(self, words: str, cancel: Cancel) -> str:
        """Waits for a skill to be confirmed, after clearing the last motion's path from rviz."""
        self._plans.publish(MarkerArray(markers=[Marker(action=Marker.DELETEALL)]))
        return self._node.confirm(words, cancel)

    def _call_skill(self, words: str, cancel: Cancel) -> Report:
        if (skill := self._declared.get(words)) is None:
            return Report(
                Outcome.REFUSED, Cause.FORBIDDEN, "the executor's config has no such skill"
            )
        return self._skill_client.run(skill, cancel)

    def _robot(self, dry_run_id: str, cancel: Cancel) -> Executor | Rover | DryRun | RoverDryRun:
        if not dry_run_id:
            return self._rover or self._arm
        if self._dry_run is None or self._dry_run[0] != dry_run_id:
            if self._rover:
                self._dry_run = dry_run_id, RoverDryRun(self._rover, self._show, cancel)
            else:
                self._dry_run = dry_run_id, DryRun(self._arm, self._show, cancel)
        return self._dry_run[1]

    def _change_rules(self, request: Rules.Request) -> Rules.Response:
        try:
            seen = self._seen.objects, self._seen.containers
            changes = self._book.change(request.add, request.remove, *seen)
            response = Rules.Response(success=True, message=changes)
        except UsageError as error:
            response = Rules.Response(success=False, message=str(error))
        response.rules = [str(rule) for rule in self._book.rules]
        return response
