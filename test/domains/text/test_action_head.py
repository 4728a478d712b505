"""The head that learns of actions by the things that they name."""

from dataclasses import replace

import pytest
from text_builders import experience

from rtp_ros.domains.text.action_head import ActionHead, alternatives
from rtp_ros.domains.text.phrases import skeleton, slots
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.domains.text.targets import head_cases
from rtp_ros.learning.head import fit
from rtp_ros.llm import meaning
from rtp_ros.loop.outcomes import Outcome


@pytest.mark.parametrize(
    ("action", "things", "outline"),
    [
        ("Put the mug in the chest of drawers", ["mug", "chest of drawers"], "put the _ in the _"),
        ("grip wine glass gently", ["wine glass gently", "wine glass"], "grip _"),
        ("pick_up(t-shirt)", ["t-shirt"], "pick up _"),
        ("wait", [], "wait"),
        ("???", [], ""),
    ],
)
def test_an_action_is_read_as_what_is_done_to_which_things(action, things, outline):
    assert ([slot.thing for slot in slots(action)], skeleton(action)) == (things, outline)


def test_a_way_that_the_task_asked_for_says_nothing_against_the_others():
    actions = ("open the hatch with care", "open the hatch with force", "open the lid with care")
    assert alternatives(TextSituation("Get out.", "", actions), actions[0]) == [actions[1]]
    assert alternatives(TextSituation("Open it with care.", "", actions), actions[0]) == []


def taught(head, *steps):
    made = []
    for number, (situation, action, ok) in enumerate(steps):
        step = experience(action, Outcome.SUCCEEDED if ok else Outcome.FAILED, str(number))
        made.append(replace(step, situation=situation))
    head.head = fit(head_cases(head, made), 0.3)
    return head


@pytest.mark.parametrize("named_in", ["the action", "the observation"])
def test_a_failure_reaches_things_of_the_same_kind(config, named_in):
    def ask(name):
        if named_in == "the action":
            return TextSituation("Clear up.", "A table."), f"toss the {name} into the crate"
        return TextSituation("Clear up.", f"You hold a {name}."), "toss it"

    encoder = meaning.shared(config.model)
    encoder.of(["wine glass", "champagne flute", "sock", "mitten"])
    head = taught(ActionHead(encoder), (*ask("wine glass"), False), (*ask("sock"), True))
    flute, mitten = (head.shifts(ask(x)[0], [ask(x)[1]])[0] for x in ("champagne flute", "mitten"))
    assert flute < -0.5 and flute < 1.5 * mitten


def test_undoing_ones_own_work_is_learned_apart_from_the_same_action_at_first():
    fresh = TextSituation("Tidy.", "A room. " * 50)
    head = taught(
        ActionHead(None),
        (fresh, "take cap", True),
        (replace(fresh, worked=("take cap", "put cap in rack")), "take cap", False),
    )
    settled = replace(fresh, worked=("take pen", "put pen in desk"))
    assert head.shifts(settled, ["take pen"])[0] < -1 < head.shifts(fresh, ["take pen"])[0]
