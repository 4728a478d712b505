"""Lessons: their words, how they are drawn, and the file that an operator edits. No model runs."""

import cProfile
import random
from dataclasses import replace

import pytest
from builders import SCENE, experiences, handled, stow_all, thing

from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.learning.induction import induce
from rtp_ros.domains.tabletop.learning.lesson_file import read_lessons
from rtp_ros.domains.tabletop.learning.lesson_store import LessonStore
from rtp_ros.domains.tabletop.learning.lessons import lesson_on
from rtp_ros.domains.tabletop.learning.trials import trials_of
from rtp_ros.domains.tabletop.skills.registry import option_for
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.scene import COLOURS
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Knowledge, Lesson, Report, Task
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import UsageError

BLUE = "blue things slip when gripped gently or normally"
GREEN = "green things break when gripped normally or firmly"
FINE = [*handled(1, "red box"), *handled(1.5, "green cylinder"), *handled(2, "white box")]
SLIPS = [*handled(3, "blue box", slips=True), *handled(4, "blue cylinder", slips=True)]


def hypotheses(steps):
    return [str(hypothesis) for hypothesis in induce(trials_of(steps))]


@pytest.mark.parametrize(
    "text",
    [
        BLUE,
        "all things hit something when placed in bin 1",
        "boxes over 45 mm wide and under 80 mm tall break when gripped firmly",
        "red mugs named tea find no path when picked",
        "cylinders end up elsewhere when placed with under 9 mm to spare",
        "grey boxes are marked down when placed on table",
        "glassware breaks unless it is gripped gently",
        "cutlery is marked down when placed in left",
        "things like the jar of jam, the vase or the egg break unless they are gripped gently",
        "fruit belongs in left",
        "things like the sock belong on study table",
    ],
)
def test_a_claim_reads_back_as_it_is_written(text):
    assert str(Hypothesis.parse(text)) == text


def test_a_claim_may_be_typed_loosely():
    typed = "  All Gray objects hit something when placed in the top compartment."
    assert str(Hypothesis.parse(typed)) == "grey things hit something when placed in top"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("be careful", "is not a lesson"),
        ("bleu boxes slip when picked", "'bleu' is not one of"),
        ("box slip when picked", "describes no things"),
        ("glasware breaks when picked", "for example, 'glassware'"),
        ("toys slip unless placed in left", "write one grip after 'unless'"),
        ("boxes slip when gripped softly", "is no way of handling"),
    ],
)
def test_what_is_no_claim_is_explained(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        Hypothesis.parse(text)


RULES = {
    "colour": lambda o: o.colour == "pink",
    "shape": lambda o: o.shape == "cylinder",
    "height": lambda o: o.size.z < 0.07,
    "length": lambda o: o.size.length > 0.09,
    "name": lambda o: "glass" in o.name,
    "two traits": lambda o: o.shape == "box" and o.size.width > 0.05,
    "two colours": lambda o: o.colour in ("red", "white"),
}


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_on_any_trait_is_found_and_reaches_new_objects(rule):
    rng, slippery = random.Random(rule), RULES[rule]

    def any_thing(affected):
        while True:
            shape, width = rng.choice(("box", "cylinder")), rng.uniform(0.03, 0.065)
            length = width if shape == "cylinder" else rng.uniform(width, 0.12)
            item = thing(f"{rng.choice(COLOURS)} {shape}", (width, length, rng.uniform(0.05, 0.11)))
            name = rng.choice((item.name, item.name, "glass jar", "tin jar", "tall glass"))
            if slippery(item := replace(item, name=name)) == affected:
                return item

    steps = []
    for number in range(30):
        item = any_thing(affected=number < 24 and number % 3 == 0)
        steps += handled(number // 3, item.look, "normally", slippery(item), item.size, item.name)
    found = induce(trials_of(steps))

    def warned(affected):
        items = [any_thing(affected) for _ in range(200)]
        picks = [(item, parse_action(f"pick {item.name} normally")) for item in items]
        return sum(any(hypothesis.covers(*pick) for hypothesis in found) for pick in picks) / 200

    assert warned(affected=True) > 0.75
    assert warned(affected=False) < 0.1


def test_one_failure_warns_of_its_like_and_two_of_what_they_share():
    assert hypotheses(FINE) == []
    (first,) = induce(trials_of([*FINE, *SLIPS[:1]]))
    assert first.covers(thing("blue box", (0.04, 0.04, 0.08)), parse_action("pick it gently"))
    assert not first.covers(thing("blue box", (0.04, 0.04, 0.08)), parse_action("pick it firmly"))
    assert not first.covers(thing("red box", (0.04, 0.04, 0.08)), parse_action("pick it gently"))
    assert hypotheses([*FINE, *SLIPS]) == [BLUE]


def test_a_wrong_verdict_among_successes_is_a_fluke_and_a_lesson_outlasts_one():
    routine = [step for n in range(5, 11) for step in handled(n, "red box")]
    assert hypotheses([*FINE, *SLIPS, *routine, *handled(10, "red box", slips=True)]) == [BLUE]
    lucky = [*handled(5, "blue box"), *handled(6, "blue box", slips=True)]
    assert hypotheses([*FINE, *SLIPS, *lucky]) == [BLUE]


def test_a_lid_is_blamed_on_the_place_and_a_misfit_on_nothing():
    contact = Report(Outcome.FAILED, Cause.CONTACT, "it met something")
    lid = experiences(
        "pick red box normally",
        ("place red box in wide compartment", contact),
        "place red box in small compartment",
    )
    assert hypotheses(lid) == ["all things hit something when placed in wide"]
    too_big = ("place blue cylinder in small compartment", contact)
    assert hypotheses(experiences("pick blue cylinder normally", too_big)) == []


def test_a_harmless_lesson_falls_due_for_a_retest_and_a_harmful_one_never():
    def due(steps, text=BLUE, after=2):
        return lesson_on(Hypothesis.parse(text), trials_of(steps), after).retest

    relied = [step for n in (5, 6) for step in handled(n, "blue box", "firmly")]
    assert not due([*SLIPS, *relied[:1], *handled(9, "red box")])
    assert due([*SLIPS, *relied])
    assert not due([*SLIPS, *relied], after=0)
    assert not due([*SLIPS, *relied, *handled(7, "blue box", slips=True)])
    broke = [replace(e, verdict=replace(e.verdict, cause=Cause.BROKE)) for e in SLIPS]
    assert not due([*broke, *relied], "blue things break when gripped normally")


def test_a_lesson_reaches_the_models_as_a_failure_unless_it_is_set_aside():
    def failures(text, retest=False, last_resort=False):
        lessons = (Lesson(Hypothesis.parse(text), "", retest),)
        extractor = FeatureExtractor(replace(stow_all(), lessons=lessons, last_resort=last_resort))
        picks = (f"pick {item.name} normally" for item in SCENE.objects)
        return [option_for(extractor, parse_action(pick)).features.failures for pick in picks]

    assert failures(BLUE) == [0, 1]
    assert failures(BLUE, retest=True) == failures(BLUE, last_resort=True) == [0, 0]
    assert failures("boxes break when picked", last_resort=True) == [2, 0]


class TestTheFile:
    @pytest.fixture(autouse=True)
    def lesson_store(self, tmp_path):
        with Store(tmp_path, ModelId("model", "print")) as self.store:
            self.path, self.book = tmp_path / "lessons.yaml", LessonStore(self.store)
            self.learn(*FINE, *SLIPS, *handled(5, "blue box", "firmly"))
            yield

    def learn(self, *steps):
        self.store.add_experiences(steps, limit=100)
        self.book.revise()

    def edit(self, old, new):
        assert old in self.path.read_text()
        self.path.write_text(self.path.read_text().replace(old, new))

    def in_force(self):
        return [str(lesson.claim) for lesson in self.book.lessons]

    def test_it_gives_the_evidence_and_retires_what_is_contradicted(self):
        (entry,) = read_lessons(self.path).lessons
        assert entry.lesson == BLUE
        assert entry.evidence == "2 of 2 times; gripped firmly, 1 of 1 went well"
        self.learn(*handled(6, "blue box"), *handled(7, "blue cylinder"))
        file = read_lessons(self.path)
        assert (self.in_force(), file.lessons) == ([], ())
        assert [(e.lesson, e.evidence[:12]) for e in file.retired] == [(BLUE, "2 of 4 times")]

    def test_an_added_lesson_and_a_note_are_kept(self):
        self.edit("lessons:\n", f"lessons:\n- {GREEN.title()}\n")
        self.edit("  evidence:", "  note: they are waxed\n  evidence:")
        assert self.book.take_edits() == []
        self.learn(*handled(6, "blue box", slips=True))
        self.book = LessonStore(self.store)
        assert self.in_force() == [GREEN, BLUE]
        assert [entry.note for entry in read_lessons(self.path).lessons] == ["", "they are waxed"]

    @pytest.mark.parametrize("while_running", [True, False])
    def test_a_deleted_lesson_stays_away(self, while_running):
        lines = self.path.read_text().splitlines(keepends=True)
        self.path.write_text("".join(line for line in lines if not line.startswith(("- ", "  "))))
        if while_running:
            assert self.book.take_edits() == SLIPS
        else:
            self.book = LessonStore(self.store)
        self.learn(*handled(6, "red box"))
        assert self.in_force() == []

    def test_a_bad_edit_is_named_and_never_overwritten(self, caplog):
        self.edit("lessons:\n", "lessons:\n- be careful\n")
        edited = self.path.read_text()
        assert self.book.take_edits() is None
        self.learn(*handled(6, "blue box", slips=True))
        assert (self.in_force(), self.path.read_text()) == ([BLUE], edited)
        assert "lessons.yaml: lessons[0].lesson: 'be careful' is not a lesson" in caplog.text
        with pytest.raises(UsageError, match="is not a lesson"):
            LessonStore(self.store)

    def test_a_deleted_file_is_written_again(self):
        self.path.unlink()
        self.book.take_edits()
        assert [entry.lesson for entry in read_lessons(self.path).lessons] == [BLUE]


def test_a_place_that_was_hit_is_tried_again_only_for_a_thing_with_nowhere_else_to_go():
    contact = Report(Outcome.FAILED, Cause.CONTACT, "it met something")
    blamed = Hypothesis.parse("all things hit something when placed in wide")

    def is_retested(held, collisions):
        moves = "pick red box normally", ("place red box in wide compartment", contact)
        steps = [e for n in range(collisions) for e in experiences(*moves, episode=str(n))]
        known = Knowledge(1, (lesson_on(blamed, trials_of(steps), retest_after=2),))
        goal = Agent(None, None, None, None).goal(Task(conditions=(f"{held} in cupboard",)))
        goal.see(SCENE.moved(held, "hand"))
        goal.read()
        return goal.situation([], known, Planning()).lessons[0].retest

    assert is_retested("blue cylinder", collisions=2)
    assert not is_retested("red box", collisions=2)  # it also fits the small one
    assert not is_retested("blue cylinder", collisions=3)


def test_named_things_get_a_lesson_on_a_trait_only_if_it_sorts_them_well():
    def drawn(slipping, holding, careful=0):
        looks = [
            *((x, "normally", True) for x in slipping),
            *((x, "normally", False) for x in holding),
        ]
        looks += [(COLOURS[n % 12], "firmly", False) for n in range(careful)]
        steps = [
            step
            for n, (colour, grip, slips) in enumerate(looks)
            for step in handled(
                0 if not slips else 1, f"{colour} box", grip, slips, own_name=f"item {n}"
            )
        ]
        return list(map(str, induce(trials_of(steps), by_meaning=True)))

    assert drawn(["blue"] * 5, COLOURS[:5] * 2) == [BLUE]
    assert drawn(["blue"], COLOURS[:5]) == []
    assert drawn(COLOURS[:6], COLOURS[3:6], careful=20) == []


def test_revising_ten_times_the_steps_takes_no_more_than_ten_times_the_calls(tmp_path):
    def calls(count):
        rng, steps = random.Random(0), []
        for number in range(count):
            colour, side = rng.choice(COLOURS), rng.uniform(0.03, 0.05)
            slips = colour == "blue" or number % 60 == 0  # flukes are weighed one by one
            steps += handled(number, f"{colour} box", slips=slips, size=(side, side, 0.08))
        with Store(tmp_path / str(count), ModelId("model", "print")) as store:
            store.add_experiences(steps, limit=count)
            lessons = LessonStore(store, retest_after=2)
            with cProfile.Profile() as profile:
                lessons.revise()
        assert BLUE in [str(lesson.claim) for lesson in lessons.lessons]
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(1800) < 10 * calls(180)
