"""The loop's parts, as the task manager reaches them: each is another node."""

from __future__ import annotations

import uuid
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from rtp_ros import msg, srv
from rtp_ros.action import Execute
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.state.actions import Action, parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.records import Limits, Situation
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.records import Attempt, Candidate, Experience, Knowledge, Report, Update, Verdict
from rtp_ros.robot.drivers import Status
from rtp_ros.ros.calls import SentGoal, call, checked, wait_until
from rtp_ros.ros.convert import from_message, from_optional, to_message
from rtp_ros.ros.heartbeat import Heartbeat
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.wiring import latched
from rtp_ros.support.errors import ErrorCode, TaskError

_SERVICES = {
    srv.Read: ("planner/read", 180.0),
    srv.Propose: ("planner/propose", 180.0),
    srv.Score: ("reflector/score", 180.0),
    srv.Judge: ("monitor/judge", 30.0),
    srv.Learn: ("learner/learn", 600.0),
}
"""Each one's name and deadline. The deadlines allow for a large model on a busy CPU."""
_EXECUTE, _KNOWLEDGE = "executor/execute", "learner/knowledge"
_ACCEPT_S, _MOVE_S, _STOP_S = 8.0, 600.0, 4.0
_MOST_UNANSWERED = 100
_CHAT_QUESTIONS = 4
"""The most that one request puts to a chat model."""


class Peers:
    """Serves one goal at a time, as every protocol of the loop."""

    def __init__(self, node: StackNode) -> None:
        self._node, self._cancel = node, Cancel()
        self._clients = {k: node.wiring.client(k, name) for k, (name, _) in _SERVICES.items()}
        self._executor = node.wiring.action_client(Execute, _EXECUTE)
        names = {"perception", "executor", *(name.split("/")[0] for name, _ in _SERVICES.values())}
        self._heartbeats = {name: Heartbeat(node.wiring, name) for name in sorted(names)}
        self._newest: Knowledge | None = None
        self._adopted, self._limits, self._rehearsal = Knowledge(), Limits(), ""
        self._rules: list[Condition] = []
        self._unanswered: deque[Any] = deque()
        self.scene, self.picture = Scene((), ()), b""
        """From the last look."""
        self._hoped: Situation | None = None
        self._expected = node.wiring.publisher(msg.Situation, "task_manager/expected", 1)
        node.wiring.subscribe(msg.Knowledge, _KNOWLEDGE, self._on_knowledge, latched())

    def missing(self) -> list[str]:
        if silent := self.silent():
            return silent
        present = {client.srv_name: client.service_is_ready() for client in self._clients.values()}
        present[_EXECUTE] = self._executor.server_is_ready()
        present[_KNOWLEDGE] = self._newest is not None
        return [name for name, there in present.items() if not there]

    @property
    def lessons(self) -> list[str]:
        return [str(lesson.claim) for lesson in (self._newest or Knowledge()).lessons]

    def silent(self) -> list[str]:
        return [name for name, heartbeat in self._heartbeats.items() if not heartbeat.senders()]

    def agent(self, cancel: Cancel, dry_run: bool) -> Agent:
        self._cancel, self._rehearsal = cancel, uuid.uuid4().hex if dry_run else ""
        return Agent(
            environment=self,
            reader=self,
            policy=self,
            monitor=self,
            reflector=self,
            learner=self,
            rules=lambda: self._rules,
            limits=lambda: self._limits,
            picture=lambda: self.picture if self._node.config.chat.vision else b"",
            think_ahead=self._expect,
        )

    def watch(self) -> Callable[[], str]:
        """Names a node that has died since this call. A goal can do without the learner."""
        alive = {
            name: heartbeat.watch()
            for name, heartbeat in self._heartbeats.items()
            if name != "learner"
        }
        return lambda: next((name for name, is_alive in alive.items() if not is_alive()), "")

    def observe(self, cancel: Cancel) -> Scene:
        seen = self._move(Execute.Goal(), cancel)
        self._rules = [Condition.parse(text) for text in seen.rules]
        self._limits = from_message(seen.limits, Limits)
        self.scene, self.picture = from_message(seen.scene, Scene), bytes(seen.picture)
        return self.scene

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        goal = Execute.Goal(action=[str(action)], scene=to_message(scene))
        return from_message(self._move(goal, cancel).report, Report)

    def read(self, instruction: str, scene: Scene) -> list[Condition]:
        response = self._call(srv.Read, instruction=instruction, scene=to_message(scene))
        return [Condition.parse(text) for text in response.goal]

    def propose(self, situation: Situation, count: int, seed: int) -> list[Action]:
        temperature = self._node.config.planning.temperature
        sampling = {"count": count, "seed": seed, "temperature": temperature}
        response = self._decide(srv.Propose, situation, **sampling)
        return [parse_action(text) for text in response.actions]

    def score(self, situation: Situation, actions: Sequence[Action]) -> list[Candidate]:
        response = self._decide(srv.Score, situation, actions=[str(action) for action in actions])
        return [from_message(candidate, Candidate) for candidate in response.candidates]

    def judge(self, attempt: Attempt) -> Verdict:
        return self._judge([attempt], hindsight=False)[0]

    def review(self, trace: Sequence[Attempt]) -> list[Verdict]:
        return self._judge(trace, hindsight=True)

    def begin_episode(self) -> None:
        if self._node.config.learning.scope == "episode" and not self._rehearsal:
            self._on_knowledge(self._call(srv.Learn, new_episode=True).knowledge)

    def adopt(self) -> Knowledge:
        self._adopted = self._newest or Knowledge()
        return self._adopted

    def learn(self, experiences: Sequence[Experience]) -> Update | None:
        """A goal does not depend on the learner: without it, the last adapters go on."""
        messages = [to_message(experience) for experience in experiences]
        if self._rehearsal:
            return None
        if not self._node.config.learning.wait:
            client = self._clients[srv.Learn]
            self._unanswered.append(client.call_async(srv.Learn.Request(experiences=messages)))
            if len(self._unanswered) > _MOST_UNANSWERED:
                client.remove_pending_request(self._unanswered.popleft())
            return None
        try:
            response = self._call(srv.Learn, experiences=messages)
        except TaskError as error:
            self._cancel.check()
            self._node.get_logger().warning(f"nothing was learned from this step: {error}")
            return None
        self._on_knowledge(response.knowledge)
        return from_optional(response.update, Update)

    def _expect(self, situation: Situation) -> None:
        self._hoped = situation

    def _on_motion(self, _: object) -> None:
        """Thinking ahead any sooner would slow the plan and the look that the arm waits for."""
        hoped, self._hoped = self._hoped, None
        if hoped:
            self._expected.publish(to_message(hoped))

    def _on_knowledge(self, message: msg.Knowledge) -> None:
        self._newest = from_message(message, Knowledge)

    def _call(self, kind: Any, **fields: Any) -> Any:
        name, seconds = _SERVICES[kind]
        heartbeat, config = self._heartbeats[name.split("/")[0]], self._node.config
        seconds += _CHAT_QUESTIONS * config.chat.longest_s * config.uses_chat
        seconds += config.vllm.longest_s * (config.model.backend == "vllm")
        return call(self._clients[kind], kind.Request(**fields), seconds, self._cancel, heartbeat)

    def _decide(self, kind: Any, situation: Situation, **fields: Any) -> Any:
        version = self._adopted.adapter_version
        return self._call(kind, situation=to_message(situation), adapter_version=version, **fields)

    def _judge(self, attempts: Sequence[Attempt], hindsight: bool) -> list[Verdict]:
        messages = [to_message(attempt) for attempt in attempts]
        response = self._call(srv.Judge, attempts=messages, hindsight=hindsight)
        return [from_message(verdict, Verdict) for verdict in response.verdicts]

    def _move(self, goal: Execute.Goal, cancel: Cancel) -> Execute.Result:
        goal.rehearsal, is_alive = self._rehearsal, self._heartbeats["executor"].watch()
        sent = SentGoal(self._node, self._executor, goal, self._on_motion)

        def over() -> bool:
            return sent.status != Status.RUNNING or not is_alive()

        try:
            if wait_until(lambda: sent.accepted or over(), _ACCEPT_S, cancel):
                wait_until(over, _MOVE_S + self._node.config.safety.confirm_s, cancel)
        finally:
            if sent.status == Status.RUNNING:
                sent.cancel()
                wait_until(over, _STOP_S)
        if sent.result is None:
            why = "is busy or not active" if sent.status == Status.REJECTED else "does not answer"
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, f"the executor {why}")
        return checked(sent.result)
