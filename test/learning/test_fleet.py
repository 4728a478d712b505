"""Robots that share a learner, in one process. The learner is real, and its trainer only counts."""

import contextlib
import hashlib
import sqlite3
import threading
from dataclasses import replace

import pytest
from builders import SLIPPED, experiences, handled
from commands import eventually, no_room_beyond
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from trainers import CountingTrainer

from rtp_ros.domains.tabletop.domain import Tabletop
from rtp_ros.learning.fleet.courier import Courier
from rtp_ros.learning.fleet.follower import Follower, Learned
from rtp_ros.learning.fleet.inbox import Inbox
from rtp_ros.learning.fleet.messages import Announcement, Basis, Delivery, Parcel, Sender
from rtp_ros.learning.fleet.outbox import Outbox, waiting_in
from rtp_ros.learning.fleet.shared_copy import read_copy, save_copy
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.learning.store import NO_WEIGHTS, ModelId, Store
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Knowledge
from rtp_ros.loop.settings import Learning
from rtp_ros.ros.shared_learner import apart_from_fleet, nodes_to_start
from rtp_ros.ros.stack import LOOP_NODES
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

CODEC = Tabletop.codec
BASIS = Basis(domain="tabletop", model="maker/model", origin=CountingTrainer.origin)
GUEST = Sender(namespace="/guest", basis=BASIS)
SLIP, HELD = experiences(("pick red box normally", SLIPPED), "pick red box firmly")
BLAMED = replace(HELD, verdict=replace(HELD.verdict, cause=Cause.WASTED, alignment=0.0))


def open_learner(folder):
    store = Store(folder, ModelId(BASIS.model, "print"))
    return ReflectiveLearner(CountingTrainer(), store, Learning())


def open_outbox(folder):
    return contextlib.closing(Outbox(folder, CODEC.experiences.load))


def written(*steps):
    return CODEC.experiences.dump(list(steps))


def delivery(name, *steps, sender=GUEST):
    return Delivery(parcel=Parcel(id=name, steps=written(*steps)), sender=sender)


@pytest.fixture
def learner(tmp_path):
    with open_learner(tmp_path / "host") as learner:
        yield learner


@pytest.fixture
def inbox(learner):
    return Inbox(learner, CODEC, BASIS.model)


class Wire:
    """Joins a courier to an inbox. It can be cut, and can lose answers."""

    def __init__(self, inbox):
        self.inbox, self.away, self.answers_to_lose = inbox, "", 0

    def send(self, parcel, cancel):
        update = self.inbox.receive(Delivery(parcel=parcel, sender=GUEST))
        if self.answers_to_lose:
            self.answers_to_lose -= 1
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, "no answer came")
        return update

    @contextlib.contextmanager
    def robot(self, folder):
        with (
            open_outbox(folder) as outbox,
            contextlib.closing(Courier(outbox, self.send, lambda: self.away)) as courier,
        ):
            yield courier


def test_steps_wait_through_a_restart_and_hindsight_still_comes_last(tmp_path, learner, inbox):
    wire = Wire(inbox)
    wire.away = "the learner is away"
    with wire.robot(tmp_path) as courier:
        for step in (SLIP, HELD, BLAMED):
            courier.post(written(step))
        with pytest.raises(TaskError, match="is away"):
            courier.flush(60, Cancel())
    assert (waiting_in(tmp_path), learner.store.experiences()) == (3, [])
    with wire.robot(tmp_path):
        wire.away = ""
        eventually(lambda: not waiting_in(tmp_path), 30)
    assert learner.store.experiences() == learner.trainer.trained == [SLIP, BLAMED]


def test_a_waiting_robot_gets_its_update_and_a_lost_answer_trains_nothing_twice(
    tmp_path, learner, inbox
):
    wire = Wire(inbox)
    with wire.robot(tmp_path) as courier:
        courier.post(written(SLIP))
        assert courier.flush(60, Cancel()).version == 1
        wire.answers_to_lose = 1
        courier.post(written(BLAMED))
        eventually(lambda: not waiting_in(tmp_path), 30)
    assert (learner.trainer.trained, wire.answers_to_lose) == ([SLIP, BLAMED], 0)


def test_a_refusal_is_named_and_the_step_is_kept(tmp_path, learner):
    wire = Wire(Inbox(learner, CODEC, "maker/larger"))
    with wire.robot(tmp_path) as courier:
        courier.post(written(SLIP))
        with pytest.raises(TaskError, match="is maker/larger, and this robot's is maker/model"):
            courier.flush(60, Cancel())
    assert (waiting_in(tmp_path), learner.store.experiences()) == (1, [])


def test_a_cancel_or_a_deadline_ends_the_wait_but_not_the_delivery(tmp_path):
    answered, cancel = threading.Event(), Cancel()
    with (
        open_outbox(tmp_path) as outbox,
        contextlib.closing(Courier(outbox, lambda *_: answered.wait(30), str)) as courier,
    ):
        courier.post(written(SLIP))
        with pytest.raises(TaskError, match="has not caught up"):
            courier.flush(0, cancel)
        cancel.request()
        with pytest.raises(TaskError, match="cancelled"):
            courier.flush(60, cancel)
        answered.set()
        eventually(lambda: not len(outbox), 30)


def test_a_parcel_that_comes_again_undoes_no_rollback_and_hindsight_no_correction(learner, inbox):
    inbox.receive(delivery("a", SLIP))
    learner.rollback(0)
    inbox.receive(delivery("own", *handled(1, "blue box"), sender=None))
    inbox.receive(delivery("a", SLIP))
    assert SLIP not in learner.store.experiences()
    inbox.receive(delivery("b", HELD))
    operators, _ = learner.correct(HELD.episode_id, 1, 90, "well done")
    inbox.receive(delivery("c", BLAMED))
    assert learner.store.experiences()[-1] == operators


def test_a_step_that_training_fails_on_holds_up_no_other(learner, inbox, monkeypatch):
    monkeypatch.setattr(learner.trainer, "train", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        inbox.receive(delivery("a", SLIP))
    assert (inbox.receive(delivery("a", SLIP)), learner.store.experiences()) == (None, [SLIP])


def test_the_latest_episode_is_each_robots_own(inbox):
    inbox.receive(delivery("a", *handled("guests", "blue box")))
    with pytest.raises(UsageError, match="no step of this robot"):
        inbox.episode("")
    inbox.receive(delivery("b", *handled("hosts", "blue box"), sender=None))
    third = Sender(namespace="/third", basis=BASIS)
    inbox.receive(delivery("c", *handled("thirds", "blue box"), sender=third))
    assert [inbox.episode(name) for name in ("", "/guest", "/third", "an id")] == [
        "hosts",
        "guests",
        "thirds",
        "an id",
    ]


EVENTS = ("judge", "deliver", "lose the answer", "restart the robot", "restart the learner")


@settings(
    max_examples=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(st.sampled_from(EVENTS), min_size=6, max_size=16))
def test_whatever_is_lost_or_restarted_each_step_is_learned_once_and_in_order(
    tmp_path_factory, events
):
    folder, judged, trained = tmp_path_factory.mktemp("fleet"), [], []
    outbox, learner = Outbox(folder, str), open_learner(folder)
    for event in (*events, *["deliver"] * events.count("judge"), "restart the learner"):
        if event == "judge":
            judged += handled(len(judged), "blue box", slips=True)
            outbox.put(written(judged[-1]))
        elif event == "restart the robot":
            outbox.close()
            outbox = Outbox(folder, str)
        elif event == "restart the learner":
            trained += learner.trainer.trained
            learner.store.close()
            learner = open_learner(folder)
        elif parcel := outbox.first():
            Inbox(learner, CODEC, BASIS.model).receive(Delivery(parcel=parcel, sender=GUEST))
            if event == "deliver":
                outbox.remove_first()
    with learner, contextlib.closing(outbox):
        assert (learner.store.experiences(), trained, len(outbox)) == (judged, judged, 0)


def drained(outbox):
    steps = []
    while parcel := outbox.first():
        steps += CODEC.experiences.load(parcel.steps)
        outbox.remove_first()
    return steps


def test_on_a_full_disk_steps_wait_in_memory_and_keep_their_order(tmp_path, caplog):
    with open_outbox(tmp_path) as outbox:
        outbox.put(written(SLIP))
        with no_room_beyond(0):
            outbox.put(written(HELD))
            assert drained(outbox) == [SLIP, HELD]
            outbox.put(written(BLAMED))
        outbox.put(written(SLIP))
        assert (len(outbox), drained(outbox)) == (2, [BLAMED, SLIP])
    assert "waits in memory" in caplog.text


def test_a_damaged_parcel_is_set_aside_and_a_damaged_file_is_named(tmp_path, caplog):
    with open_outbox(tmp_path) as outbox:
        outbox.put("[{")
        outbox.put(written(SLIP))
        assert (drained(outbox), len(outbox), waiting_in(tmp_path)) == ([SLIP], 0, 1)
    assert "row 1 cannot be read" in caplog.text
    with contextlib.closing(sqlite3.connect(tmp_path / "outbox.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(UsageError, match="format 1, not 2"):
        open_outbox(tmp_path)
    (tmp_path / "outbox.sqlite").write_bytes(b"x" * 99)
    with pytest.raises(UsageError, match=r"outbox\.sqlite: cannot use the outbox"):
        open_outbox(tmp_path)


def test_two_robots_cannot_have_one_deployment(tmp_path):
    with open_outbox(tmp_path), pytest.raises(UsageError, match="its own `deployment`"):
        open_outbox(tmp_path)


def learned(weights, run="first", serial=1, basis=BASIS):
    announcement = Announcement(
        run=run,
        serial=serial,
        namespace="/host",
        host="machine",
        deployment="fleet",
        basis=basis,
        version=1,
        cause="a slip",
        frozen=False,
        sha256="" if weights == NO_WEIGHTS else hashlib.sha256(weights).hexdigest(),
        knowledge=CODEC.knowledge.dump(Knowledge(1)),
    )
    return Learned(announcement, weights)


def test_a_version_number_that_comes_again_never_gets_the_old_weights():
    follower, old, new = Follower(), learned(b"old", serial=9), learned(b"new", run="second")
    follower.begin(BASIS, saved=old)
    follower.hear(new.announcement)
    follower.receive(b"damaged")
    assert (follower.newest, follower.is_behind) == (old, True)
    follower.receive(b"new")
    assert (follower.newest, follower.is_behind) == (new, False)
    follower.hear(learned(NO_WEIGHTS, run="second", serial=0).announcement)
    assert follower.newest == new


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"domain": "text"}, "domain is text, and this robot's is tabletop"),
        ({"model": "maker/larger"}, "base model is maker/larger"),
        ({"origin": "retrained"}, "other starting adapters (retrained)"),
    ],
)
def test_a_learner_on_another_basis_is_named_and_not_followed(change, why):
    foreign, saved = learned(NO_WEIGHTS, basis=BASIS.model_copy(update=change)), learned(b"saved")
    for copy, expected in ((saved, saved), (foreign, None)):
        follower = Follower()
        follower.hear(foreign.announcement)
        follower.begin(BASIS, copy)
        assert (follower.newest, why in follower.mismatch) == (expected, True)
    assert BASIS.mismatch(BASIS.model_copy(update={"model": "/models/model"})) == ""


def test_the_copy_is_whole_or_is_not_used(tmp_path, caplog):
    for each in (learned(b"one"), learned(NO_WEIGHTS), last := learned(b"two")):
        save_copy(tmp_path, each)
        assert read_copy(tmp_path) == each
    with no_room_beyond(0):
        save_copy(tmp_path, learned(b"three"))
    assert read_copy(tmp_path) == last
    (file,) = tmp_path.glob("shared/*.safetensors")
    file.write_bytes(b"torn")
    assert (read_copy(tmp_path), "do not match their checksum" in caplog.text) == (None, True)
    save_copy(tmp_path, last)
    assert read_copy(tmp_path) == last


def test_a_stack_that_shares_starts_no_learner_and_bad_settings_are_named(config, world):
    sharing = config.changed(learning={"shared": "/host"})
    assert nodes_to_start(config, LOOP_NODES, "/guest") == LOOP_NODES
    assert set(LOOP_NODES) - set(nodes_to_start(sharing, LOOP_NODES, "/guest")) == {"learner"}
    for names, namespace, why in ((LOOP_NODES, "host/", "own"), (["learner"], "/b", "has none")):
        with pytest.raises(UsageError, match=why):
            nodes_to_start(sharing, names, namespace)
    for change, why in (({"shared": "a host"}, "no namespace"), ({"scope": "episode"}, "reset")):
        with pytest.raises(UsageError, match=rf"learning\.shared: .*{why}"):
            sharing.changed(learning=change)
    measured = world().measured(sharing)
    cases = ((sharing, True), (measured, False), (measured, True))
    assert [apart_from_fleet(*case).learning.shared for case in cases] == ["/host", "/host", ""]
