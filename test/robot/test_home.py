"""A mobile arm in a simulated home, in lockstep: real driving, images and contact."""

import math
import random
import re

import pytest
import yaml
from builders import HOME_FILE

from rtp_ros.bench import household
from rtp_ros.bench.episodes import run_deployment
from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.pretraining.reader import grammar, names
from rtp_ros.domains.tabletop.pretraining.scenes import pretraining_home
from rtp_ros.domains.tabletop.state.actions import parse_action
from rtp_ros.domains.tabletop.state.scene import Pose
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.robot.drivers import Status
from rtp_ros.ros.prepare import write_config
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.household import FAMILIES, LONG_STEPS, fewest_steps, household_task
from rtp_ros.sim.truth import true_scene
from rtp_ros.sim.wordings import wordings_for
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError


@pytest.fixture
def cell(config):
    with SimulatedCell(load_world(HOME_FILE), config) as cell:
        yield cell


def do(cell, *moves):
    """Returns the last report, and the scene after it."""
    scene = cell.observe(Cancel())
    for move in moves:
        report = cell.execute(parse_action(move), scene, Cancel())
        scene = cell.observe(Cancel())
    return report if moves else None, scene


def places(scene):
    return {item.name: item.place for item in scene.objects}


def test_it_knows_only_what_it_has_seen_and_carries_things_by_contact(cell):
    assert places(do(cell)[1]) == {"candle": "study table"}
    moves = ("go to hall from study", "pick soap normally", "go to pantry from hall")
    _, scene = do(cell, *moves, "place soap in crate compartment")
    assert places(scene) == {"candle": "study table", "cocoa": "pantry counter", "soap": "crate"}
    truth = true_scene(cell.simulation)
    assert (truth.here, truth.placed, truth.find("soap").place) == ("pantry", ("soap",), "crate")
    assert all(math.dist(o.pose[:3], truth.find(o.name).pose[:3]) < 0.004 for o in scene.objects)


def test_a_second_look_corrects_the_memory(cell):
    world = cell.simulation.world
    before = do(cell, "go to hall from study")[1].find("candle")
    in_the_pantry = world.home.base_pose(world.home.room("pantry").dock_pose).to_base(0.4, -0.35)
    cell.simulation.stand(world.scene.find("candle"), *in_the_pantry)
    assert do(cell)[1].find("candle") == before
    after = do(cell, "go to pantry from hall")[1].find("candle")
    assert (after.place, after.id) == ("pantry counter", before.id)
    cell.simulation.stand(world.scene.find("soap"), 20, 20)
    assert "soap" not in places(do(cell, "go to hall from pantry")[1])


def test_a_chair_stops_the_base_short_and_once_it_is_gone_the_door_is_free(cell):
    report, scene = do(cell, "go to kitchen from study")
    assert (report.outcome, report.cause, scene.here) == (Outcome.FAILED, Cause.OBSTRUCTED, "study")
    cell.simulation.base.stand_chair(3.7, 0.4)
    assert do(cell, "go to kitchen from study")[1].here == "kitchen"
    assert do(cell, "go to study from pantry")[0].outcome == Outcome.REFUSED


def test_a_cancel_stops_the_base_and_the_next_look_docks_it_first(cell):
    scene, simulation = do(cell)[1], cell.simulation
    started = simulation.now()

    class Impatient(Cancel):
        def check(self):
            if simulation.now() > started + 2:
                raise TaskError(ErrorCode.CANCELLED, "cancelled")

    with pytest.raises(TaskError):
        cell.execute(parse_action("go to hall from study"), scene, Impatient())
    simulation.sleep(0.6)
    stopped = simulation.base.true_pose()
    simulation.sleep(1)
    assert simulation.base.true_pose() == pytest.approx(stopped, abs=0.001)
    dock = simulation.world.home.room("study").dock_pose
    assert math.dist(stopped[:2], dock[:2]) > 0.5
    assert places(cell.observe(Cancel())) == {"candle": "study table"}
    assert math.dist(simulation.base.true_pose()[:2], dock[:2]) < 0.03


@pytest.mark.parametrize(
    ("goal", "status"),
    [((5.0, 4.7), Status.SUCCEEDED), ((0.6, 1.6), Status.ABORTED), ((9.0, 9.0), Status.ABORTED)],
)
def test_navigation_finds_its_way_through_doors_and_not_into_a_table(cell, goal, status):
    cell.simulation.base.stand_chair(3.7, 0.4)
    motion = cell.simulation.base.navigate(Pose(*goal))
    while motion.status == Status.RUNNING:
        cell.simulation.sleep(0.5)
    arrived = math.dist(cell.simulation.base.true_pose()[:2], goal) < 0.03
    assert (motion.status, arrived) == (status, status == Status.SUCCEEDED)


@pytest.mark.long
def test_the_model_reads_searches_goes_round_the_chair_and_keeps_the_order(config):
    world = load_world(HOME_FILE)
    (episode,) = run_deployment(config, "full", 0, [world])
    assert episode["conditions"] == list(world.file.goal)
    assert (episode["success"], episode["believed_success"]) == (True, True)
    assert [step["verdict"]["cause"] for step in episode["steps"] if not step["ok"]] == [
        "obstructed"
    ]
    assert fewest_steps(world) == 14 <= len(episode["steps"])


def test_a_thing_that_is_nowhere_is_reported_after_every_room_is_searched(config, write):
    text = re.sub(
        r"instruction: >-.*?goal:",
        "instruction: Take the tea to the hall.\ngoal:",
        HOME_FILE.read_text(),
        flags=re.S,
    )
    (episode,) = run_deployment(config, "full", 0, [load_world(write(text))])
    assert episode["error_code"] == ErrorCode.NOT_GROUNDED
    assert "no 'tea' is in any room" in episode["error_msg"]
    assert (
        len({step["action"].split()[2] for step in episode["steps"] if step["ok"]} - {"study"}) == 3
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_tasks_come_from_their_seed_and_long_ones_are_long(family):
    task = household_task(family, 1001)
    assert task == household_task(family, 1001) != household_task(family, 1002)
    assert 3 <= len(task.world.scene.rooms) <= 5
    assert all(
        name in task.world.file.instruction.lower() for c in task.world.goal for name in c.choices
    )
    assert household_task(family, 1001, long=True).fewest_steps in LONG_STEPS


def test_pretraining_has_neither_the_reported_wordings_nor_many_of_their_kinds():
    reported, tuned_on, rng = wordings_for(0), wordings_for(1000), random.Random(0)
    assert set(reported.choose2 + reported.stow).isdisjoint(tuned_on.choose2 + tuned_on.stow)
    seen = {o.name for _ in range(20) for o in pretraining_home(rng).scene.objects}
    taught = "".join(path.read_text() for path in (*grammar.FOLDER.iterdir(), names.FILE))
    unseen = [kind for kind in reported.kinds if kind not in seen and kind not in taught]
    assert len(unseen) >= 10


def test_the_table_pairs_methods_on_the_same_tasks():
    def episode(method, family, success):
        figures = {"steps": [0] * 3, "fewest_steps": 2, "read_rightly": True, "error_code": 0}
        return (
            {"method": method, "family": family, "success": success}
            | figures
            | {"believed_success": True}
        )

    episodes = [episode("full", family, True) for family in FAMILIES]
    episodes += [episode("vanilla", family, family == "hybrid") for family in FAMILIES]
    summary = household.summarise(episodes)
    assert summary["vanilla"]["lead_of_full"][0] == 0.75
    assert summary["vanilla"]["episodes_falsely_believed"] == 3
    assert "| 100% (21-100) | 25% (5-70) | +75 (" in household.table(summary)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("start: study", "start: attic", "home.start: expected one of study"),
        ("[hall, pantry]", "[hall, kitchen]", r"home.doors\[2\]: these rooms share no wall"),
        ("[hall, pantry]", "[hall, study]", r"home.doors\[2\].between: .* a door already"),
        ("[hall, pantry]", "[hall, hall]", r"home.doors\[2\].between: expected two of"),
        ("x: [3.2, 6.6], y", "x: [3.0, 6.6], y", r"home.rooms\[1\]: it overlaps the study"),
        ("x: [3.2, 6.6], y", "x: [3.2, 5.0], y", r"home.rooms\[1\]: a room is at least 3 m"),
        ("name: tub", "name: basket", "'basket' is used twice"),
        ("name: tub", "name: side table", "would be taken for a room's table"),
        ("room: pantry", "room: attic", r"objects\[0\].room: expected one of"),
        ("inside: basket", "inside: basket, room: study", r"objects\[2\].inside: .* in the hall"),
        ("tea else cocoa on", "tea else rice on", "goal: no 'tea' or 'rice' is in any room"),
    ],
)
def test_a_bad_home_names_its_key_and_cause(write, old, new, complaint):
    assert old in HOME_FILE.read_text()
    with pytest.raises(UsageError, match=complaint):
        load_world(write(HOME_FILE.read_text().replace(old, new, 1)))


def test_the_nodes_get_the_floor_plan_but_no_chair_and_no_objects_room(config, tmp_path):
    measured = load_world(HOME_FILE).measured(config)
    write_config(measured, tmp_path / "home.yaml", "")
    assert load_config(tmp_path / "home.yaml") == measured
    written = yaml.safe_load((tmp_path / "home.yaml").read_text())
    assert {key for door in written["home"]["doors"] for key in door} == {"between", "at"}
    assert not any("room" in label for label in written["workcell"]["labels"])
