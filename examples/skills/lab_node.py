"""A pretend lab robot, which knows nothing of rtp_ros. Its fridge door needs a firm pull.

./rtp exec python examples/skills/lab_node.py
"""

import contextlib
import math
import time

import rclpy
from control_msgs.action import GripperCommand
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import ExternalShutdownException, MultiThreadedExecutor
from rclpy.node import Node
from std_srvs.srv import SetBool, Trigger

PLACES = {"bench": (0.0, 0.0), "fridge": (2.0, 1.0)}
STIFFNESS_N = 20.0
MOVE_S = 1.0


class Lab(Node):
    def __init__(self):
        super().__init__("lab", namespace="/lab")
        self.reset(None, Trigger.Response())
        self.create_service(Trigger, "look", self.look)
        self.create_service(Trigger, "is_done", self.is_done)
        self.create_service(Trigger, "reset", self.reset)
        self.create_service(SetBool, "set_lock", self.set_lock)
        cancellable = {
            "cancel_callback": lambda _: CancelResponse.ACCEPT,
            "callback_group": ReentrantCallbackGroup(),
        }
        ActionServer(self, NavigateToPose, "navigate_to_pose", self.navigate, **cancellable)
        ActionServer(self, GripperCommand, "pull_door", self.pull, **cancellable)

    def reset(self, _, response):
        self.place, self.door = "bench", "locked"
        response.success = True
        return response

    def look(self, _, response):
        response.success = True
        response.message = f"You are at the {self.place}. The fridge is {self.door}."
        return response

    def is_done(self, _, response):
        response.success = self.door == "open"
        return response

    def set_lock(self, request, response):
        wanted = "locked" if request.data else "unlocked"
        if self.place != "fridge":
            response.message = "The fridge is out of reach."
        elif self.door in (wanted, "open"):
            response.message = f"The fridge is already {self.door}."
        else:
            self.door, response.success = wanted, True
        return response

    def navigate(self, goal):
        to = goal.request.pose.pose.position
        place = min(PLACES, key=lambda name: math.dist(PLACES[name], (to.x, to.y)))
        if place == self.place:
            goal.abort()
            return NavigateToPose.Result(error_msg="You are already there.")
        if move(goal):
            self.place = place
        return NavigateToPose.Result()

    def pull(self, goal):
        can_open = self.place == "fridge" and self.door == "unlocked"
        if move(goal) and can_open and goal.request.command.max_effort >= STIFFNESS_N:
            self.door = "open"
        return GripperCommand.Result(reached_goal=self.door == "open")


def move(goal):
    """Takes a while, and returns whether the goal ran to its end."""
    deadline = time.monotonic() + MOVE_S
    while time.monotonic() < deadline:
        if goal.is_cancel_requested:
            goal.canceled()
            return False
        time.sleep(0.02)
    goal.succeed()
    return True


if __name__ == "__main__":
    rclpy.init()
    lab = Lab()
    print("The lab is ready.", flush=True)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(lab, MultiThreadedExecutor(2))
