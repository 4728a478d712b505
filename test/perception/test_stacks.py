"""Stacks and labelled containers, seen by depth and colour alone."""

from dataclasses import replace

import pytest
from frames import BLUE, CELL, OBLIQUE, OVERHEAD, RED, block, bowl, frame_of

from rtp_ros.config.workcell import Label
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.relations import support_of
from rtp_ros.domains.tabletop.state.scene import HAND, Pose, SceneObject, Size
from rtp_ros.perception.tracker import Tracker

BASE = block(0.5, 0.0, (0.07, 0.07, 0.04), BLUE)
BOWL = Label(name="fruit bowl", colour="white", shape="bowl", size=(0.16, 0.16, 0.06))
WITH_A_BOWL = CELL.model_copy(update={"labels": (BOWL,)})


def scene_of(*things, known=(), cell=CELL, **camera):
    return Tracker(cell).perceive(frame_of(*things, **camera), Expectation(tuple(known))).scene


@pytest.mark.parametrize("mount", [OVERHEAD, OBLIQUE])
def test_a_stack_is_two_things_at_the_first_look(mount):
    scene = scene_of(block(0.5, 0.0, (0.04, 0.04, 0.07), RED), BASE, mount=mount)
    upper, lower = scene.find("red box"), scene.find("blue box")
    assert len(scene.objects) == 2 and support_of(upper, scene) == lower
    assert upper.size == pytest.approx((0.04, 0.04, 0.03), abs=0.005)
    assert lower.size == pytest.approx((0.07, 0.07, 0.04), abs=0.005)


def test_a_cap_is_no_second_thing():
    scene = scene_of(block(0.5, 0.0, (0.03, 0.03, 0.05), RED), BASE)
    assert [round(item.size.z, 2) for item in scene.objects] == [0.05]


def test_a_thing_that_another_was_put_on_is_still_there():
    red = block(0.5, 0.2, (0.07, 0.07, 0.04), RED)
    lower, upper = scene_of(BASE, red).objects
    stacked = replace(upper, pose=Pose(0.5, 0.0, lower.top))
    scene = scene_of(block(0.5, 0.0, (0.07, 0.07, 0.08), RED), known=[lower, stacked])
    assert support_of(scene.find("red box"), scene) == lower

    fallen = scene_of(BASE, red, known=[lower, stacked])
    assert [support_of(item, fallen) for item in fallen.objects] == [None, None]
    assert scene_of(known=[lower, stacked]).objects == ()


def test_a_labelled_bowl_is_a_place_and_a_thing():
    things = bowl(0.5, 0.1), block(0.5, 0.1, (0.035, 0.035, 0.045), RED)
    scene = scene_of(*things, cell=WITH_A_BOWL)
    assert {o.name: o.place for o in scene.objects} == {"fruit bowl": "table", "red box": BOWL.name}
    assert scene.compartment(BOWL.name).outer == pytest.approx(BOWL.size, abs=0.005)
    assert scene_of(*things).compartments == ()
    assert scene_of(bowl(0.5, 0.1, diameter=0.22), cell=WITH_A_BOWL).compartments == ()


def test_what_is_in_a_held_bowl_goes_along():
    things = bowl(0.5, 0.1), block(0.5, 0.1, (0.035, 0.035, 0.045), RED)
    held = scene_of(*things, cell=WITH_A_BOWL).moved(BOWL.name, HAND)
    scene = scene_of(known=held.objects, cell=WITH_A_BOWL)
    assert scene.objects == held.objects and scene.compartments == ()


@pytest.mark.parametrize(("x", "is_kept"), [(0.445, True), (0.54, False)])
def test_a_flat_thing_behind_a_bowls_wall_is_not_gone(x, is_kept):
    deep = bowl(0.5, 0.0, floor=0.14)
    scene = scene_of(deep, cell=WITH_A_BOWL, mount=OBLIQUE)
    packet = SceneObject(
        "packet", "red", "box", Size(0.02, 0.06, 0.01), Pose(x, 0, 0.005), BOWL.name
    )
    scene = scene_of(deep, known=[*scene.objects, packet], cell=WITH_A_BOWL, mount=OBLIQUE)
    assert scene.containers and bool(scene.find("packet")) == is_kept


def test_a_label_round_a_bottle_is_no_second_thing():
    frame = frame_of(block(0.5, 0.0, (0.05, 0.05, 0.1), RED), mount=OBLIQUE)
    frame.rgb[(frame.points()[..., 2] < 0.05) & (frame.rgb == RED).all(axis=2)] = BLUE
    (bottle,) = Tracker(CELL).perceive(frame, Expectation()).scene.objects
    assert bottle.size.z == pytest.approx(0.1, abs=0.003)
