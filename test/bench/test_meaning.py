"""The suites that measure learning by meaning."""

import pytest

from rtp_ros.bench import stream, tidybot
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.learning.behavior import Thing
from rtp_ros.support.errors import UsageError

SCENARIO = """
- receptacles: [Coffee Table, cupboard]
  annotator_notes: This is never read.
  seen_placements: [[banana, coffee table], [sweater, cupboard]]
  unseen_placements: [[peach, coffee table], [mitten, cupboard], [sock, coffee table]]
"""


def thing(name, *properties):
    return Thing(name, (0.04, 0.04, 0.08), frozenset(properties), frozenset(), "report")


def test_only_a_things_first_grip_counts_and_one_that_was_never_picked_counts_against():
    steps = [
        {"action": f"pick {x}"}
        for x in ("vase normally", "vase gently", "egg gently", "sock firmly", "cap normally")
    ]
    things = [
        *(thing(x, "breakable") for x in ("vase", "egg", "jar")),
        *map(thing, ("sock", "cap", "hat")),
    ]
    marks = stream.marks(steps, things, "breakable", True)
    assert (marks["avoided"], marks["needless"]) == ([False, True, False], [True, False, True])


@pytest.mark.parametrize("method", ["full", "retrieval"])
def test_tidybot_scores_first_choices_against_the_persons(config, pretrained, write, method):
    """The person's third wish goes against what they showed, so it must count as a miss."""
    scenario = tidybot.read_scenarios(write(SCENARIO))[0]
    episodes = tidybot._play_all(config, [method], scenario, 0)
    assert [episode["success"] for episode in episodes] == [True, True, False]
    assert tidybot._figures(episodes)["unseen_accuracy"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("format: 1", "expected a list"),
        ("[]", "at least 1 item"),
        (SCENARIO.replace("[sock, coffee table]", "[sock, bed]"), "'bed' is not among"),
        ("- {receptacles: [bin]}", "seen_placements: this is required"),
    ],
)
def test_a_bad_file_of_scenarios_is_refused_with_its_cause(config, write, text, complaint):
    with pytest.raises(UsageError, match=complaint):
        tidybot.tidybot(config, SuiteOptions("tidybot", (write(text),)))
