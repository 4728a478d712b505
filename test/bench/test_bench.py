import json

import pytest
from builders import SCENE, small_world
from commands import rtp

from rtp_ros.bench import episodes
from rtp_ros.bench.random_policy import random_completion_rate


def failures(episode):
    return [step["action"] for step in episode["steps"] if not step["ok"]]


@pytest.mark.long
def test_a_mistake_is_repeated_without_learning_and_not_with_it(config, write):
    files = [write(small_world(red="hidden: {slippery: true}"))] * 2
    first, second = episodes.worlds(files, config, "full", 0)
    assert (failures(first), failures(second)) == (["pick red box normally"], [])
    assert second["final"] == {"red box": "small", "blue cylinder": "wide"}
    assert [bool(failures(e)) for e in episodes.worlds(files, config, "in-action", 0)] == [True] * 2


@pytest.mark.parametrize("method", ["vanilla", "on-action"])
def test_methods_without_reflection_in_action_run_one_unscored_candidate(config, write, method):
    (episode,) = episodes.worlds([write(small_world())], config, method, 0)
    assert {tuple(c["score"] for c in step["candidates"]) for step in episode["steps"]} == {(None,)}


def test_success_is_the_simulators_not_the_stacks(config, write):
    text = small_world().replace("Put everything away.", "Put the red box away.")
    (episode,) = episodes.worlds([write(text)], config, "full", 0)
    assert (episode["believed_success"], episode["success"], episode["fit"]) == (True, False, 0.5)


def test_a_crash_counts_as_a_failure(config, write, monkeypatch):
    monkeypatch.setattr(episodes.PlainMonitor, "judge", lambda *_: 1 / 0)
    summary = episodes.summarise(episodes.worlds([write(small_world())], config, "full", 0))
    assert (summary["episodes"], summary["success"]) == (1, 0)


@pytest.mark.long
def test_the_command_names_what_cannot_be_met(write, tmp_path):
    too_big = write(small_world().replace("0.10, 0.10", "0.05, 0.05"))
    done = rtp("bench", "worlds", too_big, "--seeds", "3-3", "--json", tmp_path / "out.json")
    assert done.returncode == 0, done.stderr
    (episode,) = json.loads((tmp_path / "out.json").read_text())["episodes"]
    assert (episode["seed"], episode["error_code"], len(episode["steps"])) == (3, 21, 2)
    assert episode["unmet_conditions"] == ["blue cylinder in cupboard"]


def test_random_placing_completes_as_often_as_arithmetic_says():
    # It fails only if the red box goes first, and into the wide compartment.
    assert random_completion_rate(SCENE, max_steps=4, tries=2000) == pytest.approx(0.75, abs=0.03)
