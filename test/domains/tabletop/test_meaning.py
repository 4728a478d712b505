"""Learning by what things are, with the real meaning encoder."""

import uuid
from dataclasses import replace

import pytest
from builders import experiences, stow_all

from rtp_ros.domains.tabletop.assembly import Assembly
from rtp_ros.domains.tabletop.learning.lesson_file import read_lessons
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.actions import Pick, Place
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import HAND, Compartment, Scene, SceneObject, Size
from rtp_ros.llm import meaning
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report
from rtp_ros.loop.settings import Planning

BROKE = Report(Outcome.FAILED, Cause.BROKE, "it broke")
SPACES = tuple(Compartment(x, Size(0.3, 0.3, 0.1), several=True) for x in ("left", "right"))
NAMES = (
    "wine glass", "champagne flute", "sock", "screwdriver", "banana", "sweater", "peach", "mitten",
    "beer glass",
)  # fmt: skip


class Deployment:
    def __init__(self, config, pretrained, folder):
        self.parts = Assembly(config, folder, pretrained=pretrained)
        self.learner, self.file = self.parts.learner, folder / "lessons.yaml"

    @staticmethod
    def scene(name, height=0.08, **more):
        colour, shape = name.split() if name.endswith("cylinder") else ("white", "cylinder")
        item = SceneObject(name, colour, shape, Size(0.04, 0.04, height), **more)
        return Scene((item,), SPACES)

    def do(self, move, scene):
        return self.learner.learn(experiences(move, scene=scene, episode=uuid.uuid4().hex))

    def breaks(self, name, **looks):
        return self.do((f"pick {name} normally", BROKE), self.scene(name, **looks))

    def show(self, name, place):
        self.do(str(Place(name, place)), self.scene(name, place=HAND))
        self.learner.correct("", 0, 100, "")

    def best(self, situation):
        situation = replace(situation, lessons=self.learner.adopt().lessons)
        actions = well_formed_actions(situation.scene)
        return max(
            self.parts.agent(None).reflector.score(situation, actions), key=lambda c: c.score
        )

    def grip(self, name, **looks):
        return self.best(stow_all(self.scene(name, **looks))).action.grip

    def place(self, name):
        return self.best(stow_all(self.scene(name, place=HAND))).action.place

    def lessons(self):
        return [str(lesson.claim) for lesson in self.learner.adopt().lessons]

    def edit(self, old, new):
        assert old in self.file.read_text()
        self.file.write_text(self.file.read_text().replace(old, new, 1))
        self.learner.take_edits()


@pytest.fixture
def deploy(config, pretrained, tmp_path):
    meaning.shared(config.model).of(NAMES)
    opened = []

    def deploy(**learning):
        opened.append(Deployment(config.changed(learning=learning), pretrained, tmp_path))
        return opened[-1]

    yield deploy
    for deployment in opened:
        deployment.parts.close()


@pytest.mark.parametrize("learning", [{}, {"lessons": False}, {"weights": False}])
def test_one_wine_glass_teaches_care_for_the_champagne_flute_but_not_for_the_sock(deploy, learning):
    robot = deploy(**learning)
    assert robot.grip("champagne flute") == "normally"
    robot.do("pick screwdriver normally", robot.scene("screwdriver"))
    robot.breaks("wine glass")
    assert (robot.grip("champagne flute"), robot.grip("sock")) == ("gently", "normally")


def test_the_lesson_names_the_kind_and_deleting_it_undoes_the_weights_too(deploy):
    robot = deploy()
    robot.breaks("wine glass")
    assert robot.lessons() == ["glassware breaks unless it is gripped gently"]
    entry = robot.file.read_text().partition("lessons:\n")[2].partition("drawn:")[0]
    robot.edit(entry, "")
    assert (robot.lessons(), robot.grip("wine glass")) == ([], "normally")


def test_a_kind_that_a_case_speaks_against_gives_way_to_examples(deploy):
    robot = deploy()
    robot.do("pick beer glass normally", robot.scene("beer glass"))
    robot.breaks("wine glass")
    assert robot.lessons() == ["things like the wine glass break unless they are gripped gently"]
    assert robot.grip("wine glass") == "gently"


@pytest.mark.parametrize(
    "things", ["Glassware breaks", "things like a wine glass break", "flutes break"]
)
def test_an_operators_lesson_on_a_kind_is_followed(deploy, things):
    robot = deploy()
    robot.edit("lessons: []", f"lessons: ['{things} unless gripped gently']")
    assert (robot.grip("champagne flute"), robot.grip("sock")) == ("gently", "normally")


def test_shown_places_reach_things_of_the_same_kind_but_never_overrule_an_order(deploy):
    robot = deploy()
    robot.show("banana", "right")
    robot.show("sweater", "left")
    assert (robot.place("peach"), robot.place("mitten")) == ("right", "left")
    assert "fruit belongs in right" in robot.lessons()
    told = replace(stow_all(robot.scene("peach", place=HAND)), goal=(Condition("peach", "left"),))
    assert (robot.best(told).action, robot.best(told).score > 80) == (Place("peach", "left"), True)
    robot.edit("fruit belongs in right", "fruit belongs in left")
    assert robot.place("peach") == "left"


@pytest.mark.parametrize(("answer", "grip"), [("no", "normally"), ("Yes", "gently")])
def test_a_caution_that_no_try_can_test_is_settled_by_a_question(deploy, answer, grip):
    robot = deploy()
    for colour in ("red", "blue", "green"):
        robot.breaks(f"{colour} cylinder", height=0.095)
    short = robot.scene("pink cylinder", height=0.06)
    assert robot.grip("pink cylinder", height=0.06) == "gently"
    robot.do(str(Pick("pink cylinder", "gently")), short)
    (asked,) = robot.learner.adopt().questions
    assert asked == "would the pink cylinder (40 x 40 x 60 mm) break if it were gripped normally?"
    robot.edit("write yes or no", answer)
    assert robot.grip("pink cylinder", height=0.06) == grip
    assert robot.grip("black cylinder", height=0.097) == "gently"
    assert read_lessons(robot.file).questions == ()


def test_a_cell_without_names_never_loads_the_encoder(deploy, monkeypatch):
    monkeypatch.setattr(meaning.Meaning, "_states", property(lambda _: 1 / 0))
    robot = deploy()
    assert robot.breaks("red cylinder").accepted
    assert robot.grip("red cylinder") == "gently"


def test_a_lesson_that_was_deleted_between_runs_leaves_the_weights_at_the_next_start(deploy):
    robot = deploy()
    robot.breaks("wine glass")
    robot.parts.close()
    entry = robot.file.read_text().partition("lessons:\n")[2].partition("drawn:")[0]
    robot.file.write_text(robot.file.read_text().replace(entry, ""))
    robot = deploy()
    assert robot.grip("wine glass") == "normally"
    assert "an operator deleted a lesson" in robot.learner.version.cause


def test_an_operator_may_name_a_kind_that_is_not_listed(deploy):
    robot = deploy()
    robot.edit("lessons: []", "lessons: [garments slip when gripped gently or normally]")
    assert (robot.grip("sweater"), robot.grip("banana")) == ("firmly", "normally")


def test_the_policy_alone_takes_care_where_the_reflector_does(deploy):
    robot = deploy(lessons=False)
    robot.breaks("wine glass")
    greedy = robot.parts.learner.trainer._backend.policy(Planning(temperature=0.01, exploration=0))
    grips = [greedy.propose(stow_all(robot.scene(x)), 1, 0)[0].grip for x in NAMES[:4]]
    assert grips == ["gently", "gently", "normally", "normally"]


def test_care_does_not_spread_by_a_size_that_all_things_share(deploy):
    robot = deploy()
    for name in ("wine glass", "banana", "screwdriver", "beer glass"):
        robot.breaks(name)
    assert (robot.grip("peach"), robot.grip("sweater")) == ("gently", "normally")
