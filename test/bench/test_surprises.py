"""The surprises suite: its worlds, its marks, its figures, and the baseline with no model."""

import json

import pytest
from commands import rtp

from rtp_ros.bench import endurance, figures
from rtp_ros.bench.surprises import mark
from rtp_ros.domains.tabletop.models.reflector import ModelReflector
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.domains.tabletop.state.scene import FEASIBLE_CLEARANCE_M
from rtp_ros.sim.generator import REPORTING_SEEDS, TUNING_SEEDS
from rtp_ros.sim.surprises import REPORTED, SCENES, TUNED_ON, surprise_deployment


def test_tuning_and_reporting_keep_to_their_seeds():
    assert len(REPORTED) >= 20
    assert all(seed in REPORTING_SEEDS for seed in REPORTED)
    assert all(seed in TUNING_SEEDS for seed in TUNED_ON)


@pytest.mark.parametrize("seed", TUNED_ON)
def test_every_scene_can_be_done_and_the_rule_bites_where_it_should(seed):
    deployment, biting = surprise_deployment(seed), []
    for world in deployment.worlds:
        objects, spaces = world.scene.objects, world.scene.compartments
        picks = [Pick(item.name, Grip.NORMAL) for item in objects]
        places = [Place(item.name, space.name) for item in objects for space in spaces]
        biting.append(any(map(world.dooms, [*picks, *places])))
        for item in objects:
            assert not all(world.dooms(Pick(item.name, grip)) for grip in Grip)
            roomy = [s for s in spaces if s.clearance(item.size) >= FEASIBLE_CLEARANCE_M]
            assert not all(world.dooms(Place(item.name, space.name)) for space in roomy)
    wanted = {"control": [False] * 8, "expiring": [True] * 4 + [False] * 4}
    assert biting == wanted.get(deployment.rule, [True] * 8) or deployment.rule == "unreliable"
    assert len({world.scene.objects for world in deployment.worlds}) == SCENES


def test_marks_tell_the_rules_failures_from_needless_care_and_count_a_crash(pretrained):
    deployment = surprise_deployment(1008)
    world, chosen = deployment.worlds[0], deployment.chosen[0]
    slippery = min(chosen)
    plain = min({item.name for item in world.scene.objects} - chosen)
    moves = [(slippery, "normally", False), (plain, "firmly", False), (slippery, "firmly", True)]
    episode = {
        "method": "full",
        "error_code": 20,
        "final": {item.name: "table" for item in world.scene.objects},
        "steps": [{"action": f"pick {name} {grip}", "truly_ok": ok} for name, grip, ok in moves],
    }
    naive = ModelReflector(pretrained.prior, None)
    marks = mark(episode, world, chosen, {slippery, plain}, naive)
    keys = "rule_failures", "new_objects", "new_objects_failed", "grips", "needless_grips"
    assert [marks[key] for key in keys] == [1] * 5
    crashed = episode | {"error_code": 43, "steps": []}
    assert mark(crashed, world, chosen, set(), naive)["rule_failures"] == 2


def test_figures_are_paired_by_seed():
    def episodes(method, seed, failures):
        marks = dict.fromkeys(("new_objects", "new_objects_failed"), 0)
        return [
            {"method": method, "seed": seed, "scene": scene, "rule": "expiring", "steps": []}
            | {"success": not failures, "error_code": 0}
            | {"marks": marks | {"rule_failures": failures, "outdated_grips": scene < 6 + seed}}
            for scene in range(SCENES)
        ]

    runs = [("full", 0, 0), ("full", 1, 1), ("full", 2, 9), ("memory", 0, 2), ("memory", 1, 2)]
    summary = figures.summarise([episode for run in runs for episode in episodes(*run)])
    late = summary["full"]["late_failures"]
    assert (late["value"], late["worst"], late["worst_seed"]) == (40 / 3, 36, 2)
    paired = summary["memory"]["against_full"]
    assert paired["late_failure_ratio"] == {"value": 0.25, "low": 0.0, "high": 0.5}
    assert paired["success_gap"]["value"] == 0.5
    assert summary["full"]["unlearned_in"] == {0: 2, 1: 3, 2: None}


@pytest.mark.long
def test_the_command_writes_tables_and_a_plot_and_counts_learn_of_a_lid(tmp_path):
    out = tmp_path / "out.json"
    done = rtp("bench", "surprises", "--method", "classical", "--seeds", 1006, "--json", out)
    assert done.returncode == 0, done.stderr
    results = json.loads(out.read_text())
    assert [e["success"] for e in results["episodes"]] == [True] * SCENES
    assert sum(e["marks"]["rule_failures"] for e in results["episodes"]) <= 1
    assert "| covered | 100%; 0.0 |" in done.stdout
    assert (tmp_path / "out.md").read_text() == done.stdout
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.long
def test_the_first_lesson_outlasts_a_replay_store_that_has_turned_over(config, tiny_model):
    small = config.changed(learning={"replay": 40}, model={"name": tiny_model})
    summary = endurance.run(small, "memory", steps=100, seed=1000)["summary"]
    assert max(summary["stored_steps"]) <= 40 + 12
    assert (summary["first_rule_objects"], summary["first_rule_objects_broken"]) == (20, 0)
