"""Learned perception from look to look, with fake models; and once with the real ones."""

from dataclasses import replace

import numpy as np
import pytest
from fake_vision import GREEN, YELLOW, fake_recogniser
from frames import BLUE, CELL, GREY, OBLIQUE, RED, block, bowl, frame_of

from rtp_ros.domains.tabletop.doubts import with_doubts
from rtp_ros.domains.tabletop.state.actions import Pick, Place
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.relations import rests_on
from rtp_ros.domains.tabletop.state.rules import rule_against
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.records import Result
from rtp_ros.perception.learned.segmenter import Proposal
from rtp_ros.perception.learned.workcell import LearnedFinder
from rtp_ros.perception.tracker import Tracker
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import ErrorCode
from rtp_ros.support.paths import SHARE

KETCHUP = block(0.45, -0.15, (0.04, 0.06, 0.08), RED)
STAPLER = block(0.55, 0.15, (0.05, 0.1, 0.04), BLUE)


class Watcher:
    """Passes each look's scene on to the next, as the executor does."""

    def __init__(self, recogniser, guesses=False):
        self.segmenter, self.embedder = recogniser._segmenter, recogniser._embedder
        self._tracker = Tracker(CELL, finder=LearnedFinder(recogniser, guesses))
        self._known = Expectation()

    def look(self, *things, words="", **camera):
        self.segmenter.pixels = self.embedder.pictures = 0
        known = replace(self._known, instruction=words)
        self.scene = self._tracker.perceive(frame_of(*things, **camera), known).scene
        self._known = Expectation(self.scene.objects, containers=tuple(self.scene.containers))
        return {item.name: item for item in self.scene.objects}


@pytest.fixture
def watcher(monkeypatch, tmp_path):
    return Watcher(fake_recogniser(monkeypatch, tmp_path))


def test_things_are_named_and_measured_and_one_like_nothing_has_no_name(watcher):
    seen = watcher.look(KETCHUP, STAPLER, block(0.5, 0, (0.05, 0.05, 0.05), GREEN))
    assert {name: item.has_own_name for name, item in seen.items()} == {
        "ketchup bottle": True,
        "stapler": True,
        "green object": False,
    }
    assert sorted(seen["stapler"].size) == pytest.approx([0.04, 0.05, 0.1], abs=0.004)
    assert np.linalg.norm(seen["stapler"].appearance) == pytest.approx(1, abs=0.01)


def test_a_later_look_examines_only_what_has_changed(watcher):
    first, everything = watcher.look(KETCHUP, STAPLER), watcher.segmenter.pixels
    assert watcher.look(KETCHUP, STAPLER) == first
    assert (watcher.segmenter.pixels, watcher.embedder.pictures) == (0, 0)

    later = watcher.look(block(0.6, -0.05, (0.04, 0.06, 0.08), RED), STAPLER)
    assert (0 < watcher.segmenter.pixels < everything, watcher.embedder.pictures) == (True, 1)
    assert later["stapler"] == first["stapler"]
    assert later["ketchup bottle"].id == first["ketchup bottle"].id
    assert later["ketchup bottle"].pose[:2] == pytest.approx((0.6, -0.05), abs=0.004)
    assert list(watcher.look(STAPLER)) == ["stapler"]


def test_a_thing_that_slides_along_its_length_is_measured_again(watcher):
    watcher.look(STAPLER)
    moved = watcher.look(block(0.55, 0.162, (0.05, 0.1, 0.04), BLUE))["stapler"]
    assert moved.pose.y == pytest.approx(0.162, abs=0.003)


def test_a_thing_that_takes_anothers_place_is_not_taken_for_it(watcher):
    watcher.look(KETCHUP)
    assert list(watcher.look(block(0.45, -0.15, (0.04, 0.06, 0.08), YELLOW))) == ["banana"]


def test_things_keep_their_identity_when_the_camera_moves(watcher):
    first = watcher.look(KETCHUP, STAPLER)
    later = watcher.look(KETCHUP, STAPLER, mount=OBLIQUE)
    assert {name: o.id for name, o in later.items()} == {name: o.id for name, o in first.items()}


def test_an_instruction_lends_its_word_unless_the_name_is_in_use(watcher):
    number = watcher.look(KETCHUP, STAPLER)["ketchup bottle"].id
    ruled = watcher.look(KETCHUP, STAPLER, words="Bin the catsup. ketchup bottle")
    assert list(ruled) == ["ketchup bottle", "stapler"]
    renamed = watcher.look(KETCHUP, STAPLER, words="Put the catsup and the zither away.")
    assert (list(renamed), renamed["catsup"].id) == (["catsup", "stapler"], number)
    assert watcher.embedder.pictures == 0


def test_a_guess_is_made_only_if_allowed_and_the_result_says_so(watcher, monkeypatch, tmp_path):
    things = STAPLER, block(0.5, 0, (0.05, 0.05, 0.05), GREEN)
    words = "Put the zither by the stapler. knife"
    assert list(watcher.look(*things, words=words)) == ["green object", "stapler"]

    guesser = Watcher(fake_recogniser(monkeypatch, tmp_path), guesses=True)
    for _ in range(2):
        assert list(guesser.look(*things, words=words)) == ["stapler", "zither"]
    for name, is_noted in (("zither", True), ("stapler", False)):
        goal = [Condition.parse(f"{name} on table")]
        result = with_doubts(Result(True, ErrorCode.NONE, ""), goal, guesser.scene)
        assert result.success and ("'zither' is a guess" in result.error_msg) == is_noted


def test_a_bowl_on_a_box_begins_at_its_top_and_the_box_reaches_under_it(watcher):
    surface, colour = bowl(0.5, 0, 0.12, 0.05, 0.06)
    raised = lambda x, y: surface(x, y) + 0.05 * (surface(x, y) > 0), colour
    seen = watcher.look(block(0.5, 0, (0.16, 0.18, 0.05), BLUE), raised)
    (space,) = watcher.scene.containers
    upper, (lower,) = seen.pop(space.name), seen.values()
    assert (upper.pose.z, upper.size.z, space.pose.z) == pytest.approx(
        (0.05, 0.05, 0.055), abs=4e-3
    )
    assert rests_on(upper, lower) and lower.place == "table"


def test_furniture_is_not_examined_again_when_a_thing_is_put_on_it(watcher):
    (cabinet,) = watcher.look(base := block(0.5, 0, (0.2, 0.22, 0.05), BLUE)).values()
    seen = watcher.look(base, block(0.5, 0, (0.04, 0.04, 0.11)))
    assert seen[cabinet.name] == cabinet and rests_on(seen["ketchup bottle"], cabinet)
    assert watcher.embedder.pictures == 1


def test_a_first_glimpse_runs_no_model(watcher):
    view = watcher._tracker.perceive(frame_of(KETCHUP), Expectation(glimpse=True))
    assert len(view.scene.objects) == 1 and watcher.segmenter.pixels == 0
    assert list(watcher.look(KETCHUP)) == ["ketchup bottle"]


def test_a_rule_on_a_name_binds_its_twin_too(watcher):
    twin = watcher.look(KETCHUP, block(0.6, 0.1, (0.04, 0.06, 0.08), RED))["ketchup bottle 2"]
    rule = Condition.parse("ketchup bottle not in left")
    assert rule_against([rule], twin, "left") == rule


@pytest.mark.parametrize("is_outlined", [True, False])
def test_a_bowl_is_a_place_and_stays_one_when_it_is_filled(watcher, is_outlined):
    assert list(watcher.look(bowl(0.5, 0))) == ["white bowl"]
    (empty,) = watcher.scene.containers
    assert (empty.name, empty.outer.x) == ("white bowl", pytest.approx(0.16, abs=0.006))
    if not is_outlined:  # the real model often takes the contents for a part of the bowl
        nothing = lambda shape: [Proposal(np.zeros(shape, bool), 0.0, 0.0)]  # noqa: E731
        watcher.segmenter.encode = lambda rgb, zoom: lambda at: nothing(rgb.shape[:2])
    seen = watcher.look(bowl(0.5, 0), block(0.5, 0, (0.04, 0.04, 0.07), RED))
    assert (seen["ketchup bottle"].place, list(watcher.scene.containers)) == ("white bowl", [empty])


def test_a_thing_on_another_begins_at_its_top(watcher):
    seen = watcher.look(block(0.5, 0, (0.08, 0.1, 0.04), BLUE), block(0.5, 0, (0.05, 0.05, 0.09)))
    upper = seen["ketchup bottle"]
    assert (upper.pose.z, upper.size.z) == pytest.approx((0.04, 0.05), abs=0.004)


@pytest.mark.long
def test_the_real_models_follow_a_thing_from_the_table_to_a_shelf(config, write):
    world = load_world(SHARE / "sim_worlds" / "shelf.yaml", 1000)
    with SimulatedCell(world, config.changed(perception={"learned": True})) as cell:
        before = cell.observe(Cancel())
        for action in (Pick("blue mug", "normally"), Place("blue mug", "left")):
            assert cell.execute(action, cell.observe(Cancel()), Cancel()).outcome == "succeeded"
        after = cell.observe(Cancel())
    assert len(before.objects) == len(world.scene.objects)
    assert [(o.name, o.id) for o in after.objects] == [(o.name, o.id) for o in before.objects]
    assert (before.find("blue mug").place, after.find("blue mug").place) == ("table", "left")


def test_each_object_comes_with_its_own_points(monkeypatch, tmp_path):
    tracker = Tracker(CELL, finder=LearnedFinder(fake_recogniser(monkeypatch, tmp_path)))
    banana = block(0.5, 0, (0.03, 0.08, 0.03), YELLOW)
    for things in ([STAPLER], [STAPLER, banana, KETCHUP]):
        view = tracker.perceive(frame_of(*things), Expectation())
        assert len(view.surfaces) == len(things)
        for item in view.scene.objects:
            points = np.frombuffer(view.surfaces[item.name], np.float32).reshape(-1, 3)
            assert np.median(points[:, :2], axis=0) == pytest.approx(item.pose[:2], abs=0.01)


def test_a_tall_thing_is_seen_from_straight_above(watcher):
    seen = watcher.look(block(0.5, 0.0, (0.06, 0.1, 0.2), RED), highest_m=0.21)
    assert seen["ketchup bottle"].size.z == pytest.approx(0.2, abs=0.004)


def test_a_shaft_without_an_outline_is_measured_with_its_thing(watcher):
    shaft = block(0.5, 0.06, (0.012, 0.08, 0.02), GREY)
    seen = watcher.look(block(0.5, 0.0, (0.06, 0.05, 0.03), RED), shaft)
    assert [round(item.size.length, 2) for item in seen.values()] == [
        pytest.approx(0.12, abs=0.011)
    ]
