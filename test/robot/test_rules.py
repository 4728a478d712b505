"""An operator's rules: how they are read and kept, and that the executor enforces them."""

from dataclasses import replace

import pytest
from builders import SCENE, stow_all, thing

from rtp_ros.domains.tabletop.skills.registry import option_for
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import GoalStatus
from rtp_ros.domains.tabletop.state.rules import check_rules, rule_against
from rtp_ros.robot.rulebook import Rulebook, parse_rule
from rtp_ros.support.errors import TaskError, UsageError

NOT_SMALL = Condition.parse("red box not in small")


@pytest.fixture
def book(tmp_path, world):
    return lambda: Rulebook(tmp_path / "rules.yaml", world().workcell)


def test_a_rule_is_echoed_outlasts_a_restart_and_can_be_lifted(book):
    echo = book().change(["The Red box not in the small compartment."], [])
    assert (echo, book().rules) == ("in force: red box not in small", (NOT_SMALL,))
    assert book().change([], ["red box not in small"]) == "lifted: red box not in small"
    assert book().rules == ()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("be careful", "is not a condition"),
        ("never put the red box in small", "'never put red box' names no object"),
        ("red box not in top", "no compartment is named 'top'; there is: small, wide"),
    ],
)
def test_a_rule_that_cannot_be_read_is_refused_with_the_rest(book, text, complaint):
    with pytest.raises(UsageError, match=complaint):
        book().change(["blue box not in wide", text], [])
    assert book().rules == ()


@pytest.mark.parametrize(
    ("rule", "closed"),
    [
        ("red box not in small", ["small"]),
        ("red box in small", ["wide"]),
        ("red box on table", ["small", "wide"]),
        ("red box not on table", ["table"]),
        ("blue box not in small", []),
    ],
)
def test_what_a_rule_closes(rule, closed):
    twin = replace(thing("red box", (0.04, 0.04, 0.08)), name="red box 2")
    rules = [Condition.parse(rule)]
    assert [p for p in ("small", "wide", "table") if rule_against(rules, twin, p)] == closed


def test_the_models_are_told_and_a_goal_against_a_rule_is_refused():
    extractor = FeatureExtractor(
        replace(stow_all(SCENE.moved("red box", "hand")), rules=(NOT_SMALL,))
    )
    option = option_for(extractor, parse_action("place red box in small compartment"))
    assert (extractor.places["red box"], option.features.going) == (["wide"], GoalStatus.AGAINST)
    check_rules([NOT_SMALL], stow_all().goal, SCENE)
    with pytest.raises(TaskError, match="an operator's rule forbids it: red box not in small"):
        check_rules([NOT_SMALL], [Condition.parse("red box in small")], SCENE)


@pytest.mark.parametrize(
    "text",
    [
        "Never put the red box in small",
        "red box is not in small",
        "the mug must not be in small",
        "keep the red box in small",
        "red boxes not in small",
        "red box and blue box not in small",
        "red box not in small, blue box not in wide",
        "red box not in hand",
    ],
)
def test_a_wording_that_binds_nothing_is_refused_on_every_way_in(book, write, text):
    with pytest.raises(UsageError, match="names no") as by_command:
        book().change([text], [])
    write(f"format: 1\nrules:\n- {text}", "rules.yaml")
    with pytest.raises(UsageError, match=r"rules\[0\]") as by_file:
        book()
    assert str(by_command.value) in str(by_file.value)


@pytest.mark.parametrize("name", ["tin can", "place mat", "red box 2", "salt-in-jar", "do not eat"])
def test_an_objects_own_name_is_not_taken_for_a_sentence(name):
    assert parse_rule(f"{name} not in top", names=["do not eat"]).subject == name


def test_a_typed_rule_is_not_written_over_and_says_if_it_binds_nothing(book, write):
    running = book()
    write("format: 1\nrules: [red box not in top]", "rules.yaml")
    running.change(["red box not in small"], [])
    dormant, binding = book().change([], []).splitlines()
    assert "red box not in top (binds nothing yet: no compartment is named 'top'" in dormant
    assert binding == "red box not in small"
