"""An operator's lesson that can apply to nothing is refused, and the others stay in force."""

import pytest
from builders import experiences, handled

from rtp_ros.cli.__main__ import main
from rtp_ros.domains.tabletop.assembly import Assembly
from rtp_ros.domains.tabletop.learning.lesson_checks import Vocabulary, refusal
from rtp_ros.domains.tabletop.learning.lesson_file import read_lessons
from rtp_ros.domains.tabletop.learning.lesson_store import LessonStore
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.llm import meaning
from rtp_ros.sim.world import load_world
from rtp_ros.support.paths import SHARE

GOOD, IN_WIDE = "green things break when gripped firmly", "all things fall when placed in wide"


def measured(config, world):
    return load_world(SHARE / "sim_worlds" / f"{world}.yaml").measured(config)


def why(config, lesson):
    encoder = meaning.shared(config.model, config.learning.meaning)
    return refusal(Hypothesis.parse(lesson), Vocabulary.of(config), encoder)


def in_force(lessons):
    return [str(lesson.claim) for lesson in lessons]


@pytest.fixture
def cell(config):
    """It has the compartments `left` and `right`, and labels on fruit and clothes."""
    return measured(config, "kinds")


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path, ModelId("model", "print")) as store:
        yield store


@pytest.mark.parametrize(
    ("lesson", "complaint"),
    [
        ("florbs break when picked", "'florbs' is no kind, and matches no name; there is: banana"),
        ("red wugs belong in left", "'wugs' is no kind"),
        ("cylindres slip when picked", "did you mean 'cylinders'?"),
        ("things named vase slip when picked", "no name has the word 'vase'"),
        ("fruit belongs in middle", "no place is named 'middle'; there is: left, right, table"),
        ("things fall when placed on the study table", "no place is named 'study table'"),
    ],
)
def test_a_word_that_the_cell_has_no_use_for_is_refused(cell, lesson, complaint):
    assert complaint in why(cell, lesson)


@pytest.mark.parametrize(
    "things", ["socks", "garments", "utensils", "toys", "things named sock", "things like a vase"]
)
def test_kinds_and_names_are_taken_even_before_such_a_thing_has_come(cell, things):
    assert why(cell, f"{things} fall when placed in the left compartment") == ""


def test_without_the_encoder_only_words_match(cell):
    by_words = cell.changed(learning={"meaning": False})
    assert why(by_words, "socks slip when picked") == ""
    assert why(by_words, "things like the sock slip when picked") == ""
    for things in ("toys", "garments", "things like the vase"):
        assert "learning.meaning" in why(by_words, f"{things} slip when picked")


def test_a_cell_without_names_refuses_a_word_without_loading_the_encoder(cell, monkeypatch):
    monkeypatch.setattr(meaning.Meaning, "of", lambda _, names: 1 / 0 if names else [])
    unnamed = cell.changed(workcell={"labels": ()})
    assert "matches no name" in why(unnamed, "mugs slip when picked")
    assert why(unnamed.changed(perception={"detector": "any"}), "mugs slip when picked") == ""
    assert why(unnamed.changed(perception={"source": "topic"}), "cones slip when picked") == ""


def test_a_homes_places_are_those_of_its_rooms(config):
    home = measured(config, "home")
    room = next(room for room in home.home.rooms if room.compartments)
    for place in (room.table, room.compartments[0].name):
        assert why(home, f"things fall when placed in {place}") == ""
    assert "no place is named 'table'" in why(home, "things fall when placed on table")


def test_a_deployment_with_such_lessons_opens_and_keeps_them(cell, pretrained, tmp_path, caplog):
    """Release 0.1 took all of these."""
    useless = [IN_WIDE, "red boxs slip when picked", "all things fall when placed in cupboard"]
    path = tmp_path / "lessons.yaml"
    path.write_text(f"format: 1\nlessons: {[*useless, GOOD]}")
    parts = Assembly(cell, tmp_path, pretrained=pretrained)
    parts.close()
    assert in_force(parts.learner.trainer.lessons()) == [GOOD]
    entries = read_lessons(path).lessons
    assert [entry.lesson for entry in entries if entry.evidence.startswith("refused: ")] == useless
    assert f"'{IN_WIDE}' can apply to nothing, and is refused: no place is named" in caplog.text


def test_a_lesson_comes_into_force_once_a_step_has_seen_its_place(cell, store):
    (store.folder / "lessons.yaml").write_text(f"format: 1\nlessons: [{IN_WIDE}]")
    book = LessonStore(store, vocabulary=Vocabulary.of(cell))
    assert book.lessons == ()
    store.add_experiences(experiences("pick red box normally"), limit=10)
    book.revise()
    assert in_force(book.lessons) == [IN_WIDE]


def test_a_slip_in_rewording_a_lesson_forgets_nothing(cell, store):
    slips = [*handled(1, "blue box", slips=True), *handled(2, "blue box", slips=True)]
    store.add_experiences([*handled(0, "red box"), *slips], limit=10)
    book, path = LessonStore(store, vocabulary=Vocabulary.of(cell)), store.folder / "lessons.yaml"
    (drawn,) = in_force(book.lessons)
    path.write_text(path.read_text().replace(drawn, "florbs slip when picked"))
    assert (book.take_edits(), in_force(book.lessons)) == ([], [drawn])

    entry = f"- lesson: {drawn}\n  evidence: {book.lessons[0].evidence}\n"
    path.write_text(path.read_text().replace(entry, ""))
    assert (book.take_edits(), book.lessons) == (slips, ())


@pytest.mark.parametrize(
    ("lesson", "complaint"),
    [
        ("garments fall when placed in wide", ""),
        ("florbs break when picked", "'florbs' is no kind"),
        ("things fall when placed in middle", "no place is named 'middle'"),
    ],
)
def test_the_command_knows_the_cell_by_its_stored_steps(store, capsys, lesson, complaint):
    store.add_experiences(experiences("pick red box normally"), limit=10)
    (path := store.folder / "lessons.yaml").write_text(f"format: 1\nlessons: [{lesson}]")
    assert main(["check", str(path)]) == (2 if complaint else 0)
    assert complaint in capsys.readouterr().err
