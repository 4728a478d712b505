import contextlib
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest
from builders import SLIPPED, experiences

from rtp_ros.core.errors import UsageError
from rtp_ros.learning.store import KEPT_VERSIONS, Store, Version

STEPS = experiences(
    ("pick red box normally", SLIPPED), "pick red box firmly", "place red box in small compartment"
)


def opened(folder, model="model"):
    return contextlib.closing(Store(folder, model, fingerprint=model))


def test_format_1_opens_whole(tmp_path):
    """The dump is what release 0.1 wrote. It must never be regenerated."""
    with contextlib.closing(sqlite3.connect(tmp_path / "learned.sqlite")) as database:
        database.executescript((Path(__file__).parent / "data" / "learned-1.sql").read_text())
    with opened(tmp_path) as store:
        assert store.experiences() == STEPS
        assert store.versions() == [Version(1, "a slip", "origin")]
        assert store.frozen


def test_a_later_verdict_replaces_an_earlier_one(tmp_path):
    revised = replace(STEPS[1], verdict=replace(STEPS[1].verdict, score=5.0))
    with opened(tmp_path) as store:
        store.add_experiences(STEPS, version=0, limit=10)
        store.add_experiences([revised], version=0, limit=10)
    with opened(tmp_path) as store:
        assert store.experiences() == [STEPS[0], STEPS[2], revised]


def test_it_stays_bounded_and_a_rare_failure_outlasts_routine(tmp_path):
    with opened(tmp_path) as store:
        store.add_experiences(STEPS, version=0, limit=10)
        for number in range(1, 31):
            store.add_experiences([replace(STEPS[1], episode_id=str(number))], number, limit=10)
            store.add_version(Version(number, "cause", "origin"), bytes([number]))
        assert [e.episode_id for e in store.experiences()] == ["episode", *map(str, range(26, 31))]
        assert [store.weights(v.number)[0] for v in store.versions()] == list(range(11, 31))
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
