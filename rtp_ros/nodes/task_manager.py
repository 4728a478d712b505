"""Serves `run_task`: runs the loop, publishes each step, and keeps a record of the episode."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from rtp_ros import msg
from rtp_ros.action import RunTask
from rtp_ros.core.loop import Episode
from rtp_ros.core.protocols import Cancel
from rtp_ros.core.records import Feedback, Phase, Task
from rtp_ros.nodes.base import StackNode, latched
from rtp_ros.nodes.convert import from_message, to_message
from rtp_ros.nodes.peers import Peers
from rtp_ros.paths import home_folder
from rtp_ros.results import EpisodeLog


class TaskManagerNode(StackNode):
    def load(self) -> None:
        self._peers = Peers(self)
        self._log = EpisodeLog(home_folder() / self.config.deployment / "episodes")
        for section in ("deployment", "model", "planning", "learning"):
            self.get_logger().info(f"{section}: {getattr(self.config, section)}")

    def waiting_for(self) -> list[str]:
        return self._peers.missing()

    def offer(self) -> None:
        self._steps = self.publisher(msg.Step, "steps", latched(50))
        self.serve_goals(RunTask, "run_task", self._run)

    def _run(self, handle: Any, cancel: Cancel) -> RunTask.Result:
        def on_feedback(feedback: Feedback) -> None:
            message = to_message(feedback, RunTask.Feedback)
            if feedback.phase == Phase.STEP_DONE:
                # A step is on disk before anyone hears that it is finished.
                with self._despite_disk_errors():
                    self._log.add_step(feedback.step)
                self._steps.publish(message.step)
            handle.publish_feedback(message)

        task = from_message(handle.request, Task)
        episode = Episode(self._peers.agent(cancel), self.config.planning, cancel, on_feedback)
        with self._despite_disk_errors():
            self._log.add_task(episode.id, task)
        result = episode.run(task)
        with self._despite_disk_errors():
            self._log.add_result(result)
        self.get_logger().info(f"episode {episode.id}: {result.error_msg or 'succeeded'}")
        return to_message(result, RunTask.Result)

    @contextlib.contextmanager
    def _despite_disk_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.get_logger().error(
                f"the episode is kept in memory until it can be written: {error}"
            )
