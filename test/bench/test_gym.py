"""`rtp bench gym`, with the real model, on a task that it was not pretrained for."""

import json

import pytest
from commands import RTP, run

from rtp_ros.support.paths import SHARE

SORTING = "examples.sorting_env:Sorting-v0"


@pytest.mark.long
def test_a_hidden_rule_over_kinds_is_learned_for_things_that_were_never_met(write, tmp_path):
    config, out = write("format: 1\ntext: {critiques: none}"), tmp_path / "results.json"
    options = ["--episodes", "34", "--seeds", "100", "--config", config, "--json", out]
    done = run([*RTP, "bench", "gym", SORTING, *options], cwd=SHARE)
    assert done.returncode == 0, done.stderr
    episodes = json.loads(out.read_text())["episodes"]
    first_tries = [episode["steps"][0] for episode in episodes]
    assert len({step["observation"] for step in first_tries}) == len(episodes)
    # Chance gets a third right.
    assert sum(step["ok"] for step in first_tries[20:]) >= 9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "name the environment"),
        (["no_such_module:Lab-v0"], "No module named 'no_such_module'"),
        ([SORTING, "--method", "classical"], "is for the table-top"),
    ],
)
def test_what_cannot_be_run_is_named(arguments, cause):
    done = run([*RTP, "bench", "gym", *arguments], cwd=SHARE)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
