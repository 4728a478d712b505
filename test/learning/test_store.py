"""What is kept on disk, through kills and full disks. No model runs."""

import contextlib
import json
import random
import signal
import sqlite3
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from builders import DATA, SLIPPED, experiences
from commands import no_room_beyond

from rtp_ros.domains.tabletop.learning.lesson_store import LessonStore
from rtp_ros.learning.corrections import corrected
from rtp_ros.learning.store import KEPT_VERSIONS, STARTING, ModelId, Store, Version
from rtp_ros.loop.records import Feedback, Phase, Step, Task
from rtp_ros.report.episode_log import EpisodeLog
from rtp_ros.report.episodes import read_episodes
from rtp_ros.support.errors import UsageError

STEPS = experiences(
    ("pick red box normally", SLIPPED), "pick red box firmly", "place red box in small compartment"
)


def opened(folder, model="model"):
    return Store(folder, ModelId(model, fingerprint=model))


def test_format_1_opens_whole(tmp_path):
    """The dump is what release 0.1 wrote. It must never be regenerated."""
    with contextlib.closing(sqlite3.connect(tmp_path / "learned.sqlite")) as database:
        database.executescript((DATA / "learned-1.sql").read_text())
    with opened(tmp_path) as store:
        assert store.experiences() == STEPS
        assert store.versions() == [STARTING, Version(1, "a slip", "origin")]
        assert store.frozen


def test_what_a_thing_looks_like_is_stored_with_its_step(tmp_path):
    step, scene = STEPS[0], STEPS[0].situation.scene
    objects = tuple(replace(item, appearance=(0.25, -1.0)) for item in scene.objects)
    situation = replace(step.situation, scene=replace(scene, objects=objects))
    with opened(tmp_path) as store:
        store.add_experiences([replace(step, situation=situation), STEPS[1]], limit=10)
    with opened(tmp_path) as store:
        looks = [stored.situation.scene.objects[0].appearance for stored in store.experiences()]
    assert looks == [(0.25, -1.0), ()]


def test_a_later_verdict_replaces_an_earlier_one_but_not_an_operators(tmp_path):
    revised = replace(STEPS[1], verdict=replace(STEPS[1].verdict, score=5.0))
    operators = corrected(STEPS[2], 10, "not there")
    with opened(tmp_path) as store:
        for news in (STEPS, [operators], [revised, STEPS[2]]):
            store.add_experiences(news, limit=10)
    with opened(tmp_path) as store:
        assert store.experiences() == [STEPS[0], revised, operators]


def test_a_rollback_keeps_an_earlier_step_that_was_only_praised_later(tmp_path):
    praised = replace(STEPS[1], verdict=replace(STEPS[1].verdict, score=100.0))
    with opened(tmp_path) as store:
        store.add_experiences(STEPS[:2], limit=10)
        store.add_version("a slip", "origin", b"weights")
        store.add_experiences([praised, STEPS[2]], limit=10)
        store.rollback(1)
        assert store.experiences() == [STEPS[0], praised]


def test_it_stays_bounded_and_what_is_precious_outlasts_routine(tmp_path):
    with opened(tmp_path) as store:
        store.add_experiences(STEPS, limit=5)
        for number in range(1, 31):
            store.add_experiences([replace(STEPS[1], episode_id=str(number))], 5, {STEPS[0].key})
            store.add_version("cause", "origin", bytes([number]))
        assert [e.episode_id for e in store.experiences()] == ["episode", *map(str, range(26, 31))]
        assert [store.weights(v.number)[0] for v in store.versions()[1:]] == list(range(11, 31))
    assert len(list(tmp_path.glob("adapters/*"))) == KEPT_VERSIONS


def test_a_second_learner_and_another_model_are_refused(tmp_path):
    with opened(tmp_path), pytest.raises(UsageError, match="in use by another learner"):
        opened(tmp_path)
    with pytest.raises(UsageError, match="learned with model, not other"):
        opened(tmp_path, "other")


def test_a_newer_or_damaged_store_is_refused_and_left_as_it_is(tmp_path):
    file = tmp_path / "learned.sqlite"
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 2")
    for content, complaint in (
        (file.read_bytes(), "format 1, not 2"),
        (b"x" * 99, "not a database"),
    ):
        file.write_bytes(content)
        with pytest.raises(UsageError, match=complaint):
            opened(tmp_path)
        assert file.read_bytes() == content


WRITER = """
import sys
from pathlib import Path
from builders import handled
from rtp_ros.domains.tabletop.learning.lesson_store import LessonStore
from rtp_ros.learning.store import ModelId, Store

store = Store(Path(sys.argv[1]), ModelId("model", "model"))
notebook = LessonStore(store)
while True:
    number = store.versions()[-1].number + 1
    store.add_experiences(handled(number, "blue box", slips=True), limit=10)
    notebook.revise()
    store.add_version("cause", "origin", bytes([number % 256]) * 500_000)
    print(number, flush=True)
"""


def test_a_kill_at_any_moment_loses_no_finished_step_and_leaves_a_whole_version(tmp_path):
    rng, command = random.Random(0), [sys.executable, "-c", WRITER, tmp_path]
    for _ in range(8):
        with subprocess.Popen(command, cwd=DATA.parent, stdout=subprocess.PIPE) as writer:
            first = writer.stdout.readline()
            time.sleep(rng.uniform(0, 0.1))
            writer.send_signal(signal.SIGKILL)
            finished = int((first + writer.stdout.read()).split()[-1])
        with opened(tmp_path) as store:
            assert str(finished) in [step.episode_id for step in store.experiences()]
            assert store.versions()[-1].number in (finished, finished + 1)
            for version in store.versions()[1:]:
                assert store.weights(version.number) == bytes([version.number % 256]) * 500_000
            assert len(LessonStore(store).lessons) == 1
    assert not list(tmp_path.rglob("*.partial"))


def test_a_full_disk_leaves_the_last_good_version(tmp_path):
    with opened(tmp_path) as store:
        store.add_experiences(STEPS, limit=100)
        good = store.add_version("good", "origin", b"weights")
        many = [replace(STEPS[1], episode_id=str(number)) for number in range(50)]
        with no_room_beyond((tmp_path / "learned.sqlite").stat().st_size):
            with pytest.raises(UsageError, match=r"2\.safetensors: File too large"):
                store.add_version("lost", "origin", bytes(1_000_000))
            with pytest.raises(UsageError, match="cannot use the learned state"):
                store.add_experiences(many, limit=10)
    with opened(tmp_path) as store:
        assert (store.versions()[-1], store.experiences()) == (good, STEPS)
    assert [file.name for file in tmp_path.glob("adapters/*")] == ["1.safetensors"]


def test_an_episode_is_written_whole_once_there_is_room_again(tmp_path):
    def add_step(index):
        step = Step("id", index, action=STEPS[index].action)
        log.add_step(Feedback(Phase.STEP_DONE, "id", (), step), b"", [])

    log = EpisodeLog(tmp_path, frames_mb=0)
    log.add_task("id", Task("tidy up"))
    (file,) = tmp_path.glob("*.jsonl")
    before = file.read_bytes()
    with no_room_beyond(len(before) + 20), pytest.raises(OSError, match="too large"):
        add_step(0)
    assert file.read_bytes() == before
    add_step(1)
    _, *lines = map(json.loads, file.read_text().splitlines())
    assert [line["step"]["action"] for line in lines] == [str(s.action) for s in STEPS[:2]]


def test_a_rollback_brings_back_the_verdicts_that_were_replaced_since(tmp_path):
    verdicts = [STEPS[0], corrected(STEPS[0], 90, "it held"), corrected(STEPS[0], 10, "no")]
    with opened(tmp_path) as store:
        for step in verdicts:
            store.add_experiences([step], limit=10)
            store.add_version("cause", "origin", b"weights")
        for number in (3, 2, 1, 0):
            store.rollback(number)
            assert store.experiences() == verdicts[:number][-1:]


@pytest.mark.parametrize(
    "damage", ["substr(record, 9)", "replace(record, 'red', 'tan')", "CAST(x'ff' AS TEXT)"]
)
def test_a_damaged_step_is_set_aside_and_can_be_restored(tmp_path, damage, caplog):
    with opened(tmp_path) as store:
        store.add_experiences(STEPS, limit=10)
    with contextlib.closing(sqlite3.connect(tmp_path / "learned.sqlite")) as database, database:
        database.execute(f"UPDATE experiences SET record = {damage} WHERE step = 1")
    with opened(tmp_path) as store:
        assert store.experiences() == store.experiences() == [STEPS[0], STEPS[2]]
        assert caplog.text.count("`rtp learned import` restores it") == 1
        store.add_experiences(STEPS, limit=10)
        assert store.experiences() == STEPS


def test_a_step_that_could_not_be_read_back_is_not_stored(tmp_path, caplog):
    unreadable = replace(STEPS[1], verdict=replace(STEPS[1].verdict, score=float("nan")))
    with opened(tmp_path) as store:
        store.add_experiences([*STEPS, unreadable], limit=10)
        assert store.experiences() == STEPS
    assert "is not stored" in caplog.text


def test_format_1_can_be_written_to_and_rolled_back(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "learned.sqlite")) as database:
        database.executescript((DATA / "learned-1.sql").read_text())
    (tmp_path / "adapters").mkdir()
    (tmp_path / "adapters/1.safetensors").write_bytes(b"weights")
    with opened(tmp_path) as store:
        assert store.weights(1) == b"weights"
        store.add_experiences([corrected(STEPS[0], 90, "it held")], limit=10)
        store.rollback(1)
        assert store.experiences() == STEPS


def test_a_damaged_episode_does_not_hide_the_others(tmp_path, caplog):
    EpisodeLog(tmp_path, frames_mb=0).add_task("id", Task("tidy up"))
    (tmp_path / "bad.jsonl").write_text('{"format": 1}\n')
    assert [episode.instruction for episode in read_episodes(tmp_path)] == ["tidy up"]
    assert "bad.jsonl: this is no record of an episode. It is left out" in caplog.text
