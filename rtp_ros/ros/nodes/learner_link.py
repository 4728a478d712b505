"""The task manager's link to the learner, which is its own stack's or a shared one.

Steps go out through the outbox. Adapters come in, and are passed on to the planner and the
reflector only as a decision begins, however often other robots make the learner change them.
"""

from __future__ import annotations

import array
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from rtp_ros import msg
from rtp_ros.learning.fleet.courier import Courier
from rtp_ros.learning.fleet.follower import Follower, Learned
from rtp_ros.learning.fleet.messages import Announcement, Basis, Delivery, Parcel, Sender
from rtp_ros.learning.fleet.outbox import Outbox
from rtp_ros.learning.fleet.shared_copy import read_copy, save_copy
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.domain import domain_named
from rtp_ros.loop.records import Experience, Knowledge, Update
from rtp_ros.ros import adapter_topics as topics
from rtp_ros.ros.calls import call, wait_until
from rtp_ros.ros.convert import from_optional
from rtp_ros.ros.heartbeat import Heartbeat
from rtp_ros.ros.nodes.base import StackNode
from rtp_ros.ros.wiring import latched
from rtp_ros.srv import Correct, Learn, Rollback
from rtp_ros.support.errors import ErrorCode, TaskError
from rtp_ros.support.paths import home_folder
from rtp_ros.support.terminal import printable

_LEARN_S, _WEIGHTS_S, _DISCOVERY_S = 600.0, 20.0, 5.0


class LearnerLink:
    """Sends steps and receives adapters. Without a learner, steps queue and goals still run."""

    def __init__(self, node: StackNode) -> None:
        config, wiring = node.config, node.wiring
        domain = domain_named(config.domain)
        self._node, self._domain, self._codec = node, domain.name, domain.codec
        self._shared, self._folder = config.learning.shared, home_folder() / config.deployment
        self._name = f"the shared learner in {self._shared}" if self._shared else "the learner"
        self._answer_s = _LEARN_S + config.vllm.longest_s * (config.model.backend == "vllm")
        self._sender: Sender | None = None
        self.tag = 0
        """Names the adapters of the present decision to the planner and the reflector."""

        there = f"{self._shared.rstrip('/')}/" if self._shared else ""
        self._heartbeat = Heartbeat(wiring, f"{there}learner")
        self._learning = wiring.client(Learn, f"{there}learner/learn")
        self._correcting = wiring.client(Correct, f"{there}learner/correct")
        self._adopted = wiring.publisher(msg.Adapters, topics.ADOPTED, latched())
        if self._shared:
            self._versions = wiring.publisher(msg.AdapterVersion, "adapter_version", latched())
            self._saver = wiring.enter_context(ThreadPoolExecutor(max_workers=1))
            self._follower = Follower(self._on_shared_change)
            wiring.subscribe(String, topics.ORIGIN, self._on_origin, latched())
        else:
            self._follower = Follower()
            self._follower.begin()
        wiring.subscribe(String, there + topics.ANNOUNCED, lambda m: self._hear(m.data), latched())
        wiring.subscribe(msg.Adapters, there + topics.LEARNED, self._receive, latched())

        self._outbox = Outbox(self._folder, self._codec.experiences.load)
        wiring.callback(self._outbox.close)
        self._courier = Courier(self._outbox, self._send, self._obstacle)
        wiring.callback(self._courier.close)

    def offer(self) -> None:
        """Serves `correct`. With a shared learner, `rollback` and `freeze` only say where it is."""
        node, ending = self._node, Cancel()
        # The node's own worker thread is busy for as long as a goal runs.
        operators = node.wiring.enter_context(ThreadPoolExecutor(max_workers=1))
        node.wiring.callback(ending.request)
        node.serve(Correct, "correct", lambda asked: self._correct(asked, ending), worker=operators)
        node.serve(Trigger, topics.STATUS, lambda _: self._status(), quick=True)
        if self._shared:
            why = f"that would act on every robot that shares the learner; ask {self._shared}"
            node.serve(Rollback, "rollback", lambda _: Rollback.Response(message=why), quick=True)
            node.serve(SetBool, "freeze", lambda _: SetBool.Response(message=why), quick=True)

    def missing(self) -> list[str]:
        """Returns what must appear before the first goal. A shared learner need not."""
        if self._shared:
            return [] if self._sender else [topics.ORIGIN]
        is_ready = self._follower.newest and self._learning.service_is_ready()
        return [] if is_ready and not self._obstacle() else ["learner"]

    def health(self) -> str:
        """Returns why steps do not reach the learner, if they do not."""
        why, waiting = self._obstacle() or self._courier.refusal, len(self._outbox)
        return f"{why}; steps in the outbox: {waiting}" if why and waiting else why

    def knowledge(self) -> Knowledge:
        """Returns the newest version and lessons."""
        return self._knowledge_in(self._follower.newest)

    def begin_episode(self, cancel: Cancel) -> None:
        """Has the learner drop adapters that were to last for one episode."""
        if self._node.config.learning.scope == "episode":
            self._courier.post("[]", new_episode=True)
            self._courier.flush(self._answer_s, cancel)
            self._wait_for_weights(cancel)

    def adopt(self, cancel: Cancel) -> Knowledge:
        """Puts the newest adapters in force, and returns their version and the lessons."""
        if self._node.config.learning.wait:
            self._wait_for_weights(cancel)
        learned = self._follower.newest
        tag = topics.tag_of(learned.announcement.sha256) if learned else 0
        if learned and tag not in (0, self.tag):
            announced = learned.announcement
            self._adopted.publish(
                msg.Adapters(
                    version=announced.version,
                    origin=announced.basis.origin,
                    sha256=announced.sha256,
                    safetensors=array.array("B", learned.weights),
                )
            )
        self.tag, known = tag, self._knowledge_in(learned)
        if self._obstacle() or not self._sends_steps:
            # No learner would see a retest's result, so it would be repeated in every episode.
            return replace(known, lessons=tuple(replace(x, retest=False) for x in known.lessons))
        return known

    def learn(self, experiences: Sequence[Experience], cancel: Cancel) -> Update | None:
        """Posts judged steps, and with `learning.wait` returns the update that they caused."""
        if not self._sends_steps:
            return None
        self._courier.post(self._codec.experiences.dump(list(experiences)))
        if self._node.config.learning.wait:
            try:
                return self._courier.flush(self._answer_s, cancel)
            except TaskError as error:
                cancel.check()
                self._node.get_logger().warning(
                    f"this step waits in the outbox: {printable(error)}"
                )
        return None

    @property
    def _sends_steps(self) -> bool:
        """Whether to send steps. A stack's own learner applies `learning.enabled` itself, live."""
        return self._node.config.learning.enabled or not self._shared

    def _knowledge_in(self, learned: Learned | None) -> Knowledge:
        return (
            self._codec.knowledge.load(learned.announcement.knowledge) if learned else Knowledge()
        )

    def _wait_for_weights(self, cancel: Cancel) -> None:
        wait_until(lambda: not self._follower.is_behind or self._obstacle(), _WEIGHTS_S, cancel)

    def _obstacle(self) -> str:
        if not self._heartbeat.senders():
            return f"{self._name} is away"
        if self._shared and not self._sender:
            return "the planner has not started"
        mismatch = self._follower.mismatch
        return f"{self._name} cannot be used: {mismatch}" if mismatch else ""

    def _status(self) -> Trigger.Response:
        amiss, version = self.health(), self.knowledge().adapter_version
        state = amiss or f"{self._name} answers"
        return Trigger.Response(success=not amiss, message=f"{state}; using version {version}")

    def _send(self, parcel: Parcel, cancel: Cancel) -> Update | None:
        delivery = Delivery(parcel=parcel, sender=self._sender)
        request = Learn.Request(experiences=delivery.model_dump_json())
        response = self._call(self._learning, request, cancel)
        self._hear(response.knowledge)
        return from_optional(response.update, Update)

    def _correct(self, request: Correct.Request, cancel: Cancel) -> Correct.Response:
        """Forwards a correction, after flushing the outbox, which may still hold its step."""
        try:
            if why := self._obstacle():
                raise TaskError(ErrorCode.NODE_UNAVAILABLE, why)
            self._courier.flush(self._answer_s, cancel)
        except TaskError as error:
            remedy = "nothing was corrected, so try again later, with --episode ID"
            return Correct.Response(message=f"{error}; {remedy}")
        if self._sender and not request.episode_id:
            request.episode_id = self._sender.namespace
        return self._call(self._correcting, request, cancel)

    def _call(self, client: Any, request: Any, cancel: Cancel) -> Any:
        # A request that is sent before DDS has found the service is silently lost.
        if not wait_until(client.service_is_ready, _DISCOVERY_S, cancel):
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, f"nothing serves {client.srv_name}")
        return call(client, request, self._answer_s, cancel, self._heartbeat)

    def _hear(self, text: str) -> None:
        """Handles an announcement. A malformed one, as from another release, is only logged."""
        try:
            announcement = Announcement.model_validate_json(text)
            if announcement.basis.domain == self._domain:
                self._codec.knowledge.load(announcement.knowledge)
        except ValueError:
            why = f"{self._name} cannot be understood; give both the same release and plug-ins"
            self._node.get_logger().error(printable(why))
            return
        before = self._follower.mismatch
        self._follower.hear(announcement)
        if self._follower.mismatch != before:
            self._report_mismatch()

    def _receive(self, adapters: msg.Adapters) -> None:
        self._follower.receive(bytes(adapters.safetensors))

    def _on_origin(self, origin: String) -> None:
        """Records which starting adapters this robot has. The planner loads and announces them."""
        basis = Basis(domain=self._domain, model=self._node.config.model.name, origin=origin.data)
        if not self._sender:
            self._follower.begin(basis, read_copy(self._folder))
            self._sender = Sender(namespace=self._node.get_namespace(), basis=basis)
            self._report_mismatch()

    def _report_mismatch(self) -> None:
        if why := self._follower.mismatch:
            self._node.get_logger().error(f"{self._name} cannot be used: {printable(why)}")

    def _on_shared_change(self, learned: Learned) -> None:
        def save() -> None:
            if learned is self._follower.newest:  # or else a later call will save a newer one
                save_copy(self._folder, learned)

        self._saver.submit(save)
        self._versions.publish(topics.version_message(learned.announcement))
