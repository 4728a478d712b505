"""The size limits on episodes and logs."""

import itertools
import shutil

import pytest
from builders import DATA

from rtp_ros.loop.records import Result, Task
from rtp_ros.report import episode_log
from rtp_ros.report.episode_log import EpisodeLog
from rtp_ros.report.episodes import read_episodes
from rtp_ros.report.node_logs import in_use, trim_logs
from rtp_ros.support.errors import ErrorCode


@pytest.fixture
def record(tmp_path, monkeypatch):
    """Each call is a new start of the stack. It returns the instructions that are on disk."""
    seconds = itertools.count()
    monkeypatch.setattr(episode_log, "timestamp", lambda: f"20300101-{next(seconds):06}")
    monkeypatch.setattr(episode_log, "USUAL_MB", 0.004)

    def record(names, episodes_mb=None):
        log = EpisodeLog(tmp_path / "episodes", 0, episodes_mb)
        for name in names:
            log.add_task(name, Task(name * 1000))
            log.add_result(Result(True, ErrorCode.NONE, "", name))
        return "".join(episode.instruction[:1] or "?" for episode in read_episodes(tmp_path))

    return record


def test_a_new_deployment_keeps_its_latest_episodes_across_restarts(record):
    assert record("ab") == "ab"
    assert record("cdef") == "def"
    assert record("g", episodes_mb=0.0001) == "g"


def test_an_older_deployments_episodes_stay_until_its_owner_sets_a_limit(record, tmp_path, caplog):
    (folder := tmp_path / "episodes").mkdir()
    shutil.copy(DATA / "episode-1.jsonl", folder / "20250101-000000-old.jsonl")
    theirs = [folder / "best.jsonl", tmp_path / "learned.sqlite", tmp_path / "lessons.yaml"]
    for file in theirs:
        file.touch()
    assert record("abcd")[1:] == "abcd"
    assert record("e")[1:] == "abcde"
    assert "records.episodes_mb" in caplog.text
    assert record("f", episodes_mb=0.003) == "ef"
    assert all(file.exists() for file in theirs)


def test_logs_stay_within_their_room_and_keep_the_latest_lines(tmp_path):
    *earlier, run = (tmp_path / f"2030010{day}-000000-1" for day in range(5))
    for folder in (*earlier, run, tmp_path / "kept by hand"):
        folder.mkdir()
        (folder / "planner.log").write_bytes(bytes(4000))
    with in_use(earlier[0]), (run / "planner.log").open("a", buffering=1) as node:
        for number in range(2000):
            print(f"line {number}, of a node that runs for months", file=node)
            if number % 50 == 0:
                trim_logs(run, 0.02)
    left = [folder.exists() for folder in (*earlier, tmp_path / "kept by hand")]
    assert left == [True, False, True, True, True]
    text = (run / "planner.log.1").read_text() + (run / "planner.log").read_text()
    numbers = [int(line.split()[1].rstrip(",")) for line in text.splitlines()[1:]]
    assert numbers == list(range(numbers[0], 2000))
    assert 5000 <= len(text) <= 12_000
