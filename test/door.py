"""A door's servers, in the tests' own process, which misbehave on demand."""

import contextlib
import threading
import time

import rclpy
from control_msgs.action import GripperCommand
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from std_srvs.srv import Trigger

CONFIG = """format: 1
domain: skills
deployment: door
observe: {service: /door/look}
goal_check: {service: /door/is_open}
skills:
  - say: pull the door {manner}
    action: /door/pull
    type: control_msgs/action/GripperCommand
    with: {manner: {gently: 5, firmly: 40}}
    request: {command: {max_effort: "{manner}"}}
    ok: reached_goal
    timeout_s: 4
"""


class Door:
    """Each goal takes the next of `script`: open, stick, abort, reject or hang."""

    def __init__(self, node):
        self.node, group = node, ReentrantCallbackGroup()
        self.expect()
        node.create_service(Trigger, "look", self._look)
        node.create_service(Trigger, "is_open", lambda *_: Trigger.Response(success=self.is_open))
        self._server = ActionServer(
            node,
            GripperCommand,
            "pull",
            self._pull,
            goal_callback=self._admit,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=group,
        )

    def expect(self, *script, text="The door is shut."):
        self.script, self.text, self.is_open = list(script), text, False
        self.efforts, self.cancelled = [], False

    def _look(self, *_):
        text = "The door is open." if self.is_open else self.text
        return Trigger.Response(success=bool(text), message=text)

    def _admit(self, _):
        return GoalResponse.REJECT if self.script[:1] == ["reject"] else GoalResponse.ACCEPT

    def _pull(self, goal):
        what, deadline = self.script.pop(0), time.monotonic() + 20
        self.efforts.append(goal.request.command.max_effort)
        while what == "hang" and not goal.is_cancel_requested and time.monotonic() < deadline:
            time.sleep(0.01)
        self.is_open, self.cancelled = what == "open", goal.is_cancel_requested
        (goal.canceled if self.cancelled else goal.abort if what == "abort" else goal.succeed)()
        return GripperCommand.Result(reached_goal=what != "stick")


@contextlib.contextmanager
def served_door():
    context, ending = rclpy.Context(), threading.Event()
    rclpy.init(args=[], context=context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
    door = Door(rclpy.create_node("door", namespace="/door", context=context))
    executor = MultiThreadedExecutor(2, context=context)
    executor.add_node(door.node)

    def spin():
        while not ending.is_set():
            executor.spin_once(timeout_sec=0.1)

    (spinner := threading.Thread(target=spin)).start()
    try:
        yield door
    finally:
        ending.set()
        spinner.join()
        executor.shutdown()
        door._server.destroy()
        door.node.destroy_node()
        context.try_shutdown()
