"""Gymnasium environments, as the loop sees them."""

from types import SimpleNamespace

import pytest

from rtp_ros.cli.__main__ import main
from rtp_ros.domains.text.gym import GymEpisode
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.support.errors import UsageError

INFO = {"task": "Leave."}


def episode(reset=("A hall.", INFO), step=None):
    return GymEpisode(SimpleNamespace(reset=lambda seed: reset, step=lambda action: step))


@pytest.mark.parametrize(
    ("returns", "why"),
    [
        ({"reset": "A hall."}, r"reset must return \(observation, info\)"),
        ({"reset": ([0.5], INFO)}, "observation is a list, and must be a string"),
        ({"reset": ("A hall.", {})}, r'instruction as info\["task"\]'),
        ({"reset": ("A hall.", INFO | {"actions": "go"})}, "list of strings, not 'go'"),
        ({"reset": ("A hall.", INFO | {"actions": [0, 1]})}, r"list of strings, not \[0, 1\]"),
        ({"reset": ("A hall.", INFO | {"actions": 3})}, "list of strings, not 3"),
        ({"step": ("A hall.", 0, False, {})}, "step must return .*terminated, truncated"),
        ({"step": ("A hall.", None, False, False, {})}, "reward must be a finite number, not None"),
        ({"step": ("A hall.", float("nan"), False, False, {})}, "finite number, not nan"),
    ],
)
def test_an_environment_that_breaks_the_contract_is_told_how(returns, why):
    with pytest.raises(UsageError, match=why):
        episode(**returns).execute("go", None, Cancel())


@pytest.mark.parametrize(
    ("reward", "info", "worked"),
    [(0, {}, True), (-1, {}, False), (-1, {"ok": True}, True), (1, {"ok": False}, False)],
)
def test_a_step_worked_unless_the_environment_or_its_reward_says_not(reward, info, worked):
    report = episode(step=("A hall.", reward, False, False, info)).execute("go", None, Cancel())
    assert report.outcome == (Outcome.SUCCEEDED if worked else Outcome.FAILED)


@pytest.mark.parametrize("listed", [["a", "b", "a", "c"], {"c", "b", "a"}, iter("abc")])
def test_listed_actions_are_distinct_and_in_a_repeatable_order(listed):
    seen = episode(("A hall.", INFO | {"actions": listed})).observe(Cancel())
    assert seen.actions == ("a", "b", "c")


def test_an_unknown_environment_is_named(capsys):
    assert main(["bench", "gym", "absent_module:Absent-v0"]) == 2
    assert "cannot make the environment 'absent_module:Absent-v0'" in capsys.readouterr().err


@pytest.mark.parametrize("suite", ["twc", "text-speed"])
def test_missing_java_is_named(suite, monkeypatch, tmp_path, capsys):
    pytest.importorskip("textworld_express")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["bench", suite]) == 2
    assert "needs Java" in capsys.readouterr().err
