"""The task manager's clients of the other nodes, which serve as the loop's parts."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Sequence
from typing import Any

from std_msgs.msg import String

from rtp_ros import srv
from rtp_ros.action import Execute
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.domain import domain_named
from rtp_ros.loop.records import (
    Attempt,
    Candidate,
    Exchange,
    Experience,
    Knowledge,
    Report,
    Update,
    Verdict,
)
from rtp_ros.robot.drivers import Status
from rtp_ros.ros.calls import SentGoal, call, checked, wait_until
from rtp_ros.ros.convert import from_message
from rtp_ros.ros.domain import Observed
from rtp_ros.ros.heartbeat import Heartbeat
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.nodes.learner_link import LearnerLink
from rtp_ros.support.errors import ErrorCode, TaskError

_SERVICES = {
    srv.Read: ("planner/read", 180.0),
    srv.Propose: ("planner/propose", 180.0),
    srv.Score: ("reflector/score", 180.0),
    srv.Judge: ("monitor/judge", 180.0),
}
"""Each one's name and deadline. The deadlines allow for a large model on a busy CPU."""
_EXECUTE = "executor/execute"
_ACCEPT_S, _MOVE_S, _STOP_S = 8.0, 600.0, 4.0
_CHAT_QUESTIONS = 4
"""The most that one request puts to a chat model."""


class Peers:
    """Implements every protocol of the loop by calling other nodes, for one goal at a time."""

    def __init__(self, node: StackNode, nodes: Sequence[str], learner: LearnerLink) -> None:
        """Makes clients for the domain's `nodes`. A goal depends on all of them but the learner."""
        self._codec = domain_named(node.config.domain).codec
        self._node, self._learner, self._cancel = node, learner, Cancel()
        self._clients = {k: node.wiring.client(k, name) for k, (name, _) in _SERVICES.items()}
        self._executor = node.wiring.action_client(Execute, _EXECUTE)
        names = set(nodes) - {node.get_name(), "learner"}
        self._heartbeats = {name: Heartbeat(node.wiring, name) for name in sorted(names)}
        self._dry_run_id = self._instruction = ""
        self._transcript: list[Exchange] = []
        self.observed = Observed(None)
        """The latest observation."""
        self._hoped: Any = None
        self._expected = node.wiring.publisher(String, "task_manager/expected", 1)

    def missing(self) -> list[str]:
        """Returns the nodes that are silent or, if none is, the servers that are absent."""
        if silent := self.silent():
            return silent
        present = {client.srv_name: client.service_is_ready() for client in self._clients.values()}
        present[_EXECUTE] = self._executor.server_is_ready()
        return [name for name, there in present.items() if not there]

    @property
    def lessons(self) -> list[str]:
        """The newest lessons, as sentences."""
        return [str(lesson.claim) for lesson in self._learner.knowledge().lessons]

    def silent(self) -> list[str]:
        """Returns the nodes whose heartbeat is not heard."""
        return [name for name, heartbeat in self._heartbeats.items() if not heartbeat.senders()]

    def begin_goal(self, cancel: Cancel, dry_run: bool) -> None:
        """Ties all later calls to this goal."""
        self._cancel, self._dry_run_id = cancel, uuid.uuid4().hex if dry_run else ""
        self._transcript, self._instruction = [], ""

    def attend(self, instruction: str) -> None:
        """Sets the instruction that is sent with each request to the executor."""
        self._instruction = instruction

    def take_transcript(self) -> tuple[Exchange, ...]:
        """Returns the other nodes' prompts and replies since the last call."""
        taken, self._transcript = self._transcript, []
        return tuple(taken)

    def watch(self) -> Callable[[], str]:
        """Returns a function that names a node that has died since this call, if one has."""
        alive = {name: heartbeat.watch() for name, heartbeat in self._heartbeats.items()}
        return lambda: next((name for name, is_alive in alive.items() if not is_alive()), "")

    def observe(self, cancel: Cancel) -> Any:
        """Has the executor take a look, and keeps what came with it in `observed`."""
        seen = self._move(Execute.Goal(), cancel)
        observation = self._codec.observation.load(seen.observation)
        self.observed = Observed(observation, seen.context, bytes(seen.picture))
        return observation

    def execute(self, action: Any, observation: Any, cancel: Cancel) -> Report:
        """Has the executor carry out an action, and returns its report."""
        codec = self._codec
        goal = Execute.Goal(
            action=codec.action.dump(action), observation=codec.observation.dump(observation)
        )
        return from_message(self._move(goal, cancel).report, Report)

    def read(self, instruction: str, scene: Any) -> list[Any]:
        """Has the planner read an instruction as conditions."""
        seen = self._codec.observation.dump(scene)
        response = self._ask(srv.Read, instruction=instruction, observation=seen)
        return self._codec.conditions.load(response.conditions)

    def propose(self, situation: Any, count: int, seed: int) -> list[Any]:
        """Has the planner propose up to `count` actions, at the present temperature."""
        temperature = self._node.config.planning.temperature
        sampling = {"count": count, "seed": seed, "temperature": temperature}
        return self._codec.actions.load(self._decide(srv.Propose, situation, **sampling).actions)

    def score(self, situation: Any, actions: Sequence[Any]) -> list[Candidate]:
        """Has the reflector score the actions."""
        response = self._decide(
            srv.Score, situation, actions=self._codec.actions.dump(list(actions))
        )
        return self._codec.candidates.load(response.candidates)

    def judge(self, attempt: Attempt) -> Verdict:
        """Has the monitor judge one step."""
        return self._judge([attempt], hindsight=False)[0]

    def review(self, trace: Sequence[Attempt]) -> list[Verdict]:
        """Has the monitor judge the episode's steps again, with hindsight."""
        return self._judge(trace, hindsight=True)

    def begin_episode(self) -> None:
        """Tells the learner that an episode begins, unless it is a dry run."""
        if not self._dry_run_id:
            self._learner.begin_episode(self._cancel)

    def adopt(self) -> Knowledge:
        """Puts the newest adapters in force, and returns the lessons that go with them."""
        return self._learner.adopt(self._cancel)

    def learn(self, experiences: Sequence[Experience]) -> Update | None:
        """Sends judged steps to the learner, unless this is a dry run."""
        return None if self._dry_run_id else self._learner.learn(experiences, self._cancel)

    def expect(self, situation: Any) -> None:
        """Has the models score the expected situation while the action that leads to it runs."""
        self._hoped = situation

    def _on_motion(self, _: object) -> None:
        """Publishes the expected situation once the arm is moving.

        Scoring it any sooner would slow the motion planning and perception that the arm waits for.
        """
        hoped, self._hoped = self._hoped, None
        if hoped:
            self._expected.publish(String(data=self._codec.situation.dump(hoped)))

    def _call(self, kind: Any, **fields: Any) -> Any:
        name, seconds = _SERVICES[kind]
        heartbeat, config = self._heartbeats[name.split("/")[0]], self._node.config
        seconds += _CHAT_QUESTIONS * config.chat.longest_s * config.uses_chat
        seconds += config.vllm.longest_s * (config.model.backend == "vllm")
        return call(self._clients[kind], kind.Request(**fields), seconds, self._cancel, heartbeat)

    def _ask(self, kind: Any, **fields: Any) -> Any:
        """Calls a role, and keeps its transcript."""
        response = self._call(kind, **fields)
        self._transcript += self._codec.transcript.load(response.transcript)
        return response

    def _decide(self, kind: Any, situation: Any, **fields: Any) -> Any:
        written, tag = self._codec.situation.dump(situation), self._learner.tag
        return self._ask(kind, situation=written, adapter_version=tag, **fields)

    def _judge(self, attempts: Sequence[Attempt], hindsight: bool) -> list[Verdict]:
        written = self._codec.attempts.dump(list(attempts))
        response = self._ask(srv.Judge, attempts=written, hindsight=hindsight)
        return self._codec.verdicts.load(response.verdicts)

    def _move(self, goal: Execute.Goal, cancel: Cancel) -> Execute.Result:
        goal.rehearsal, is_alive = self._dry_run_id, self._heartbeats["executor"].watch()
        goal.instruction = self._instruction
        sent = SentGoal(self._node, self._executor, goal, self._on_motion)

        def over() -> bool:
            return sent.status != Status.RUNNING or not is_alive()

        config = self._node.config
        skill_s = max((skill.timeout_s for skill in config.skills), default=0)
        try:
            if wait_until(lambda: sent.accepted or over(), _ACCEPT_S, cancel):
                wait_until(over, _MOVE_S + config.safety.confirm_s + skill_s, cancel)
        finally:
            if sent.status == Status.RUNNING:
                sent.cancel()
                wait_until(over, _STOP_S)
        if sent.result is None:
            why = "is busy or not active" if sent.status == Status.REJECTED else "does not answer"
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, f"the executor {why}")
        return checked(sent.result)
