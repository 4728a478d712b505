"""A small client for `run_task`. It spins a node of its own, and never imports torch.

with Client() as client:
    client.wait_until_ready()
    result = client.run("Put everything away.", on_feedback=print)
"""

from rtp_ros.loop.records import Feedback, Phase, Result, Step
from rtp_ros.ros.task_client import Client
from rtp_ros.support.errors import ErrorCode, TaskError

__all__ = ["Client", "ErrorCode", "Feedback", "Phase", "Result", "Step", "TaskError"]
