"""Serves `run_task`: runs the loop, publishes each step, and keeps a record of the episode."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from rtp_ros import msg
from rtp_ros.action import RunTask
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.records import Feedback, Phase, Task
from rtp_ros.report.episode_log import EpisodeLog
from rtp_ros.ros.convert import from_message, to_message
from rtp_ros.ros.domain import ros_domain
from rtp_ros.ros.heartbeat import BEAT_S
from rtp_ros.ros.lesson_topic import LessonPublisher
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.nodes.decision_markers import DecisionMarkers
from rtp_ros.ros.nodes.learner_link import LearnerLink
from rtp_ros.ros.nodes.peers import Peers
from rtp_ros.ros.nodes.tuning import follow_parameters
from rtp_ros.ros.transcripts import TranscriptPublisher
from rtp_ros.ros.wiring import latched
from rtp_ros.support.errors import ErrorCode
from rtp_ros.support.paths import home_folder
from rtp_ros.support.terminal import printable


class TaskManagerNode(StackNode):
    """The node that runs the loop for one goal at a time, with the other nodes as its parts."""

    def load(self) -> None:
        """Makes the clients of the other nodes, and opens the record of episodes."""
        follow_parameters(self)
        self._domain = ros_domain(self.config)
        self._learner = LearnerLink(self)
        self._peers = Peers(self, self._domain.nodes, self._learner)
        folder, records = home_folder() / self.config.deployment / "episodes", self.config.records
        self._log = EpisodeLog(folder, records.frames_mb, records.episodes_mb)
        for section in ("deployment", "model", "planning", "learning", "safety"):
            self.get_logger().info(f"{section}: {getattr(self.config, section)}")

    def waiting_for(self) -> list[str]:
        """Returns the nodes and servers that have not appeared yet."""
        return self._peers.missing() + self._learner.missing()

    def offer(self) -> None:
        """Serves `run_task`, and publishes the steps, the markers and the lessons."""
        self._steps = self.wiring.publisher(msg.Step, "steps", latched(50))
        self._markers = DecisionMarkers(self, self._domain)
        self._transcripts = TranscriptPublisher(self.wiring)
        self._lost: Callable[[], str] = str
        self._learner.offer()
        self.serve_goals(RunTask, "run_task", self._run)
        self.wiring.timer(BEAT_S, self._check_peers)
        self._lessons = LessonPublisher(self.wiring)
        self._publish_lessons()
        self.wiring.timer(1.0, self._publish_lessons)

    def health(self) -> str:
        """Returns which nodes are silent, or else what is amiss with the learner."""
        silent = self._peers.silent()
        return f"cannot hear {', '.join(silent)}" if silent else self._learner.health()

    def _publish_lessons(self) -> None:
        self._lessons.publish(self._learner.knowledge())

    def _check_peers(self) -> None:
        """Ends the goal if a node has died, without waiting for a slow move to finish."""
        if name := self._lost():
            why = f"the {name} node is dead, hung or out of touch"
            self.interrupt(ErrorCode.NODE_UNAVAILABLE, why)

    def _run(self, handle: Any, cancel: Cancel) -> RunTask.Result:
        picture = b""

        def on_feedback(feedback: Feedback) -> None:
            nonlocal picture
            message = to_message(feedback, RunTask.Feedback)
            self._markers.show(feedback, self._peers.observed.observation)
            if feedback.phase == Phase.EXECUTING:
                picture = self._peers.observed.picture  # the one that the choice was made on
            if feedback.phase == Phase.STEP_DONE:
                # A step is on disk before anyone hears that it is finished.
                with self._despite_disk_errors():
                    self._log.add_step(feedback, picture, self._peers.lessons)
                self._transcripts.publish(feedback.step)
                self._publish_lessons()
                self._steps.publish(message.step)
            handle.publish_feedback(message)

        task = from_message(handle.request, Task)
        task = replace(task, dry_run=task.dry_run or self.config.safety.dry_run)
        self._peers.begin_goal(cancel, task.dry_run)
        agent = self._domain.agent(self._peers)
        episode = Episode(agent, lambda: self.config.planning, cancel, on_feedback)
        with self._despite_disk_errors():
            self._log.add_task(episode.id, task, self._peers.lessons)
        self._lost = self._peers.watch()
        try:
            self._check_peers()
            result = episode.run(task)
        finally:
            self._lost = str
        with self._despite_disk_errors():
            self._log.add_result(result)
        self.get_logger().info(
            f"episode {episode.id}: {printable(result.error_msg) or 'succeeded'}"
        )
        return to_message(result, RunTask.Result)

    @contextlib.contextmanager
    def _despite_disk_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.get_logger().error(
                f"the episode is kept in memory until it can be written: {error}"
            )
