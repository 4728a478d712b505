"""Containers that perception finds are places: read, planned for, ruled on and judged."""

import math
from dataclasses import replace

import pytest
from builders import DONE, HOME_FILE, SCENE, goal_of, stow_all
from written import Written

from rtp_ros.bench.classical import Classical
from rtp_ros.bench.episodes import run_deployment
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.state.actions import Pick, Place
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.domains.tabletop.state.rules import rule_against
from rtp_ros.domains.tabletop.state.scene import HAND, Pose, Scene, Size, Solid, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Attempt, Task
from rtp_ros.robot.changes import what_changed
from rtp_ros.robot.memory import Memory
from rtp_ros.robot.rulebook import Rulebook
from rtp_ros.ros.shared_learner import apart_from_fleet
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.containers import inside_of
from rtp_ros.sim.handover import simulated_config
from rtp_ros.sim.truth import SETTLING_S, final_places, is_upright, true_scene
from rtp_ros.sim.world import DEFAULT_WORLD, load_world
from rtp_ros.support.errors import TaskError, UsageError
from rtp_ros.support.paths import SHARE

BOWL = inside_of("white bowl", "bowl", Size(0.18, 0.18, 0.06), Pose(0.5, 0.2))
TRAY = inside_of("grey tray", "basket", Size(0.2, 0.3, 0.03), Pose(0.5, -0.2))
UNMEASURED = replace(SCENE, compartments=(BOWL, TRAY))
BOTH = replace(SCENE, compartments=(*SCENE.compartments, BOWL))
SIZES = {"bowl": [0.18, 0.18, 0.055], "plate": [0.2, 0.2, 0.018], "basket": [0.16, 0.24, 0.06]}


def world_text(shape="bowl", inside="", count=1):
    boxes = (
        f"  - {{colour: {colour}, shape: box, size: [0.035, 0.035, 0.07], {inside}}}\n"
        for colour in ("red", "blue")[:count]
    )
    return (
        f"format: 1\nobjects:\n  - {{colour: white, shape: {shape}, size: {SIZES[shape]}}}\n"
        + "".join(boxes)
    )


def run(cell, config, *conditions):
    solver = Classical()
    agent = Agent(cell, None, solver, PlainMonitor(), learner=solver)
    result = Episode(agent, config.planning).run(Task("", conditions, 2 * len(conditions)))
    cell.simulation.sleep(SETTLING_S)
    assert result.success, result.error_msg
    return true_scene(cell.simulation)


@pytest.mark.parametrize("shape", SIZES)
def test_things_are_put_in_and_taken_out_without_pushing_it(config, write, shape):
    world = load_world(write(world_text(shape, count=2)), 1000)
    assert not world.workcell.compartments
    with SimulatedCell(world, config) as cell:
        truth = run(cell, config, f"red box in {shape}", f"blue box in {shape}")
        assert set(final_places(truth).values()) == {f"white {shape}"}
        assert all(is_upright(cell.simulation, item) for item in truth.objects)
        truth = run(cell, config, "blue box on table")
    assert final_places(truth) == {"red box": f"white {shape}", "blue box": "table"}
    assert math.dist(truth.containers[0].pose[:3], world.scene.containers[0].pose[:3]) < 0.002


def test_a_thing_that_is_too_long_for_a_bowls_floor_rests_on_its_slope(config, write):
    text = world_text().replace("0.18, 0.18,", "0.14, 0.14,")
    world = load_world(write(text.replace("0.035, 0.035, 0.07", "0.1, 0.035, 0.03")), 1000)
    (bowl,) = world.scene.containers
    assert bowl.size.length < 0.1
    assert bowl.clearance(Size(0.15, 0.035, 0.03)) < 0
    with SimulatedCell(world, config) as cell:
        assert final_places(run(cell, config, "red box in bowl")) == {"red box": "white bowl"}


def test_a_hand_that_touches_the_rim_early_lets_go_of_what_is_inside(config, write):
    text = world_text("basket").replace("0.24, 0.06", "0.16, 0.1").replace("0.07]", "0.035]")
    with SimulatedCell(load_world(write(text), 1000), config) as cell:
        cell.execute(Pick("red box", "normally"), cell.observe(Cancel()), Cancel())
        scene = cell.observe(Cancel())
        (basket,) = scene.containers
        size, outer = (own._replace(z=own.z - 0.009) for own in (basket.size, basket.outer))
        scene = replace(scene, compartments=(replace(basket, size=size, outer=outer),))
        assert cell.execute(Place("red box", basket.name), scene, Cancel()) == DONE
        assert final_places(true_scene(cell.simulation)) == {"red box": "white basket"}


def test_the_rim_stops_a_hand_that_would_have_to_go_through_it(config, write):
    text = world_text("basket", "inside: white basket").replace("0.24, 0.06", "0.16, 0.16")
    with SimulatedCell(load_world(write(text), 1000), config) as cell:
        report = cell.execute(Pick("red box", "normally"), cell.observe(Cancel()), Cancel())
    assert (report.outcome, report.detail) == (
        Outcome.REFUSED,
        "the hand would hit the white basket",
    )


@pytest.mark.parametrize(
    ("reading", "goal"),
    [
        ("red box > bowl", "red box in white bowl"),
        ("red box > tray", "red box in grey tray"),
        ("red box > the white bowl", "red box in white bowl"),
        ("red box > plate", "there is no place called 'plate'"),
        ("bowl > table", "'bowl' is a place for things, and is not moved"),
    ],
)
def test_a_container_is_read_by_its_kind(reading, goal):
    try:
        read = str(Written().read(reading, UNMEASURED)[0])
    except TaskError as error:
        read = str(error)
    assert read.startswith(goal)


def test_a_bowl_is_the_cupboard_only_where_there_is_no_other():
    goal = goal_of("red box in cupboard")
    assert not unmet(goal, UNMEASURED.moved("red box", "white bowl"))
    assert unmet(goal, BOTH.moved("red box", "white bowl"))
    assert not unmet(goal, BOTH.moved("red box", "wide"))
    closed = [p for p in BOTH.places if rule_against(goal, SCENE.objects[0], p, BOTH)]
    assert closed == ["white bowl"]
    with pytest.raises(TaskError, match="nowhere to put things away"):
        Written().read("everything > cupboard", replace(SCENE, compartments=()))


def test_a_rule_on_a_kind_binds_each_container_of_it(config, tmp_path):
    with pytest.raises(UsageError, match="no compartment is named 'bowl'"):
        Rulebook(tmp_path / "rules.yaml", config.workcell).change(["red box not in bowl"], [])
    book = Rulebook(tmp_path / "rules.yaml", config.workcell, finds_containers=True)
    book.change(["red box not in bowl"], [])
    closed = ["bowl", "bowl 2", "kitchen salad bowl", "container"]
    found = (replace(BOWL, name=name) for name in (*closed, "tray"))
    measured = replace(SCENE.compartments[0], name="top bowl")
    scene = replace(SCENE, compartments=(*found, measured))
    assert [
        p for p in scene.places if rule_against(book.rules, SCENE.objects[0], p, scene)
    ] == closed
    assert book.change(["red box not in pot"], [], found=[replace(BOWL, name="pot")])


def test_of_two_bowls_one_must_be_named():
    scene = replace(SCENE, compartments=tuple(replace(BOWL, name=n) for n in ("bowl", "bowl 2")))
    with pytest.raises(TaskError, match="bowl 1 or bowl 2"):
        Written().read("red box > bowl", scene)
    for number, name in (("1", "bowl"), ("2", "bowl 2")):
        assert Written().read(f"red box > bowl {number}", scene)[0].place == name


@pytest.mark.long
def test_a_thing_is_put_in_a_bowl_that_learned_perception_finds(config, pretrained):
    world = load_world(SHARE / "sim_worlds" / "bowl.yaml", 1000)
    (episode,) = run_deployment(config.changed(perception={"learned": True}), "full", 0, [world])
    assert (episode["believed_success"], episode["success"]) == (True, True), episode["error_msg"]
    assert episode["final"] == {"red box": "bowl", "blue tin": "table"}


def test_a_container_that_moves_comes_or_goes_is_a_change(config):
    def change(*spaces, clutter=()):
        now = View(replace(SCENE, compartments=spaces), clutter)
        return what_changed(View(UNMEASURED), now, config.workcell)

    wall = Solid(Pose(0.57, 0.2, 0.02), Size(0.02, 0.02, 0.04))
    assert change(replace(BOWL, pose=BOWL.pose._replace(yaw=1.0)), TRAY, clutter=(wall,)) == ""
    assert change(BOWL) == "the grey tray is gone"
    assert change(replace(BOWL, pose=Pose(0.52, 0.2)), TRAY) == "the white bowl has moved"
    for yaw in (0.5, math.pi / 2):
        turned = replace(TRAY, pose=TRAY.pose._replace(yaw=yaw))
        assert change(BOWL, turned) == "the grey tray has moved"
    assert change(BOWL, TRAY, replace(BOWL, name="red bowl")) == "a red bowl has appeared"
    thing = replace(wall, pose=Pose(0.5, 0.2, 0.02))
    assert change(BOWL, TRAY, clutter=(thing,)) == "something unrecognised has appeared"


def test_the_monitor_sees_a_pushed_container_and_blames_nothing_on_a_lost_one():
    before, action = stow_all(UNMEASURED.moved("red box", HAND)), Place("red box", "white bowl")

    def verdict(place, *spaces):
        after = replace(UNMEASURED.moved("red box", place), compartments=spaces)
        return PlainMonitor().judge(Attempt(0, before, action, DONE, after))

    assert not verdict("white bowl", BOWL, TRAY).went_wrong
    pushed = verdict("white bowl", replace(BOWL, pose=Pose(0.55, 0.2)), TRAY)
    assert (pushed.safety, pushed.critique.endswith("It disturbed white bowl.")) == (0.0, True)
    assert verdict("table", TRAY).outcome == Outcome.UNKNOWN


def test_each_room_keeps_its_own_containers():
    world, base = load_world(HOME_FILE), Pose(1.0, 2.0, 0.7, math.pi / 2)
    memory, seen = Memory(world.home, world.workcell), Scene(SCENE.objects, (BOWL,))
    memory.update("kitchen", base, seen.moved("red box", "white bowl"))
    scene = memory.update("study", Pose(), replace(seen, objects=()))
    assert [space.name for space in scene.containers] == ["kitchen white bowl", "study white bowl"]
    assert scene.find("red box").place == "kitchen white bowl"
    (condition,) = Written().read("red box > 'bowl' [ 'bowl' AT the study ]", scene)
    assert condition.place == "study white bowl"
    known = memory.expectation("kitchen", base)
    assert known.containers[0].pose == pytest.approx(BOWL.pose)
    assert {known.containers[0].name, known.objects[1].place} == {"white bowl"}


def test_a_robot_with_nothing_measured_is_kept_apart_from_its_simulation(config):
    robot = config.changed(
        deployment="lab", perception={"learned": True}, learning={"shared": "/fleet"}
    )
    assert robot.has_places and not config.changed(perception={"learned": False}).has_places
    assert simulated_config(robot, DEFAULT_WORLD).deployment == "lab-sim"
    assert not apart_from_fleet(robot, simulated=True).learning.shared


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (world_text(count=0), "nothing to move"),
        (world_text(inside="inside: cup"), r"objects\[1\].inside: expected one of"),
        (world_text(inside="inside: white bowl").replace("0.035", "0.12"), "no room for it"),
        (world_text().replace("0.18", "0.08"), "a bowl is at least 0.1 m wide"),
        (world_text().replace("shape: bowl", "shape: tin"), "goal: give one"),
    ],
    ids=["empty", "unknown", "too large", "a cup", "no place"],
)
def test_a_world_that_cannot_be_built_says_why(write, text, words):
    with pytest.raises(UsageError, match=words):
        load_world(write(text))


def test_a_thing_starts_in_a_bowl_of_a_home(config, write):
    more = (
        "  - {name: dish, room: study, colour: white, shape: bowl, size: [0.18, 0.18, 0.06]}\n"
        "  - {name: lemon, inside: dish, colour: yellow, shape: box, size: [0.04, 0.04, 0.05]}\n"
    )
    with SimulatedCell(load_world(write(HOME_FILE.read_text() + more)), config) as cell:
        cell.simulation.sleep(0.5)
        lemon = true_scene(cell.simulation).find("lemon")
    assert (lemon.place, lemon.room) == ("dish", "study")
