"""The repeated household tier: its homes, its marks and its figures. No test needs a model."""

import pytest

from rtp_ros.bench import repeated_figures, suites
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.repeated_home import mark
from rtp_ros.domains.tabletop.state.actions import Go, Grip, Pick, Place
from rtp_ros.domains.tabletop.state.goals import unmet
from rtp_ros.loop.cancel import Cancel
from rtp_ros.sim.repeated_home import RULES, TASKS, repeated_home
from rtp_ros.sim.symbolic import SymbolicSimulator
from rtp_ros.sim.world import build_world
from rtp_ros.sim.world_file import WorldFile
from rtp_ros.support.errors import ErrorCode, UsageError

KINDS = {
    "food": {"cookable"},
    "weight": {"heavy"},
    "glass": {"breakable"},
    "cloth": {"deformable"},
    "everything": {"cookable", "heavy", "breakable", "deformable"},
    "chicken in sauce": set(),
}
PROPERTIES = {f"{kind} {number}": own for kind, own in KINDS.items() for number in range(10)}


@pytest.fixture(scope="module")
def kitchen():
    """A world in which a pear slips, a vase cracks, a spoon is plain, and the bin is covered."""
    size, look = (0.08, 0.08, 0.05), {"colour": "red", "shape": "box", "size": (0.04, 0.04, 0.08)}
    containers = [{"name": name, "size": size} for name in ("tray", "pan", "tub")]
    containers.append({"name": "bin", "size": size, "hidden": {"covered": True}})
    rooms = [
        {"name": "hall", "x": (0, 3), "y": (0, 3)},
        {"name": "kitchen", "x": (3, 6), "y": (0, 3), "containers": containers},
    ]
    hidden = {"pear": {"slippery": True}, "vase": {"brittle": True}, "spoon": {}}
    objects = [{"name": n, "room": "kitchen", "hidden": own, **look} for n, own in hidden.items()]
    home = {"rooms": rooms, "doors": [{"between": ("hall", "kitchen")}]}
    return build_world(WorldFile.model_validate({"format": 1, "home": home, "objects": objects}), 0)


@pytest.mark.parametrize("seed", range(1000, 1000 + len(RULES)))
def test_the_home_and_its_rules_stay_while_the_things_change(seed):
    home = repeated_home(PROPERTIES, seed)
    worlds = [task.world for task in home.tasks]
    assert (home.slips, home.cracks) == RULES[seed % len(RULES)]
    assert len({world.scene.objects for world in worlds}) == TASKS
    assert len({(world.scene.rooms, world.scene.compartments) for world in worlds}) == 1
    for task, world in zip(home.tasks, worlds, strict=True):
        # This is finite only if every thing has an open container of its own.
        assert 2 * len(world.scene.objects) <= task.fewest_steps < task.step_budget
        for name in (item.name for item in world.scene.objects):
            own = PROPERTIES[name]
            assert world.hidden(name).slippery == (home.slips in own)
            assert world.hidden(name).brittle == (home.cracks in own)
            assert not all(world.dooms(Pick(name, grip)) for grip in Grip)
            shut = [s.name for s in world.scene.compartments if world.dooms(Place(name, s.name))]
            assert shut == [home.covered]


def test_a_seed_decides_the_deployment_whatever_the_order_of_the_names():
    backwards = dict(reversed(PROPERTIES.items()))
    assert repeated_home(PROPERTIES, 1000) == repeated_home(backwards, 1000)
    assert repeated_home(PROPERTIES, 1000) != repeated_home(PROPERTIES, 1004)


@pytest.mark.parametrize(("grip", "left"), [(Grip.GENTLE, []), (Grip.NORMAL, ["vase"])])
def test_ground_truth_fails_a_task_only_for_what_is_broken_or_left_out(kitchen, grip, left):
    simulator = SymbolicSimulator(kitchen)
    assert len(unmet(kitchen.goal, simulator.truth)) == 3
    actions = [Go("kitchen", "hall"), Pick("pear", Grip.FIRM), Place("pear", "tray")]
    actions += [Pick("vase", grip), Place("vase", "pan")]
    for action in (*actions, Pick("spoon", Grip.NORMAL), Place("spoon", "tub")):
        simulator.execute(action, simulator.truth, Cancel())
    assert [condition.subject for condition in unmet(kitchen.goal, simulator.truth)] == left


def test_marks_tell_each_rules_failures_from_needless_care_and_count_a_crash(kitchen):
    moves = [
        (Pick("pear", Grip.GENTLE), "failed"),
        (Pick("pear", Grip.NORMAL), "failed"),
        (Pick("pear", Grip.FIRM), "succeeded"),
        (Place("pear", "bin"), "failed"),
        (Place("pear", "bin"), "refused"),
        (Pick("vase", Grip.NORMAL), "succeeded"),
        (Pick("vase", Grip.NORMAL), "succeeded"),
        (Pick("spoon", Grip.GENTLE), "succeeded"),
        (Pick("spoon", Grip.NORMAL), "succeeded"),
    ]
    steps = [{"action": str(action), "verdict": {"outcome": ended}} for action, ended in moves]
    marks = mark({"steps": steps, "error_code": ErrorCode.STEP_LIMIT}, kitchen)
    assert marks == {"slips": 2, "cracks": 1, "lids": 1, "plain_things": 1, "needless_grips": 1}
    crashed = mark({"steps": [], "error_code": ErrorCode.INTERNAL_ERROR}, kitchen)
    assert crashed == {"slips": 1, "cracks": 1, "lids": 0, "plain_things": 0, "needless_grips": 0}


def test_figures_keep_the_halves_apart_and_are_paired_by_seed():
    def episode(method, seed, second_half):
        slips = seed + 2 * (method == "vanilla") if second_half else 9
        marks = {"slips": slips, "cracks": 0, "lids": 1, "plain_things": 2, "needless_grips": 1}
        won = method == "full"
        about = {"method": method, "seed": seed, "second_half": second_half, "fewest_steps": 8}
        ending = {"success": won, "believed_success": won, "error_code": 0}
        return about | ending | {"marks": marks, "steps": [{}] * 10}

    halves, methods = (False, True), ("full", "vanilla")
    played = [episode(m, seed, half) for seed in (0, 3, 6) for m in methods for half in halves]
    summary = repeated_figures.summarise(played)
    late = summary["full"]["second_half"]
    assert summary["full"]["first_half"]["rule_failures"]["value"] == 10
    assert late["rule_failures"]["low"] < late["rule_failures"]["value"] == 4
    assert (late["needless_grips"]["value"], late["steps_over_fewest"]["value"]) == (0.5, 1.25)
    assert summary["vanilla"]["second_half"]["steps_over_fewest"] is None
    assert summary["vanilla"]["full_minus_this"]["slips"] == {"value": -2, "low": -2, "high": -2}
    assert "| `vanilla` | +100% (+100 to +100) | -2.00 (" in repeated_figures.table(summary)


@pytest.mark.parametrize(
    ("suite", "flags", "message"),
    [
        ("household", {"repeated": True, "long": True}, "give one"),
        ("household", {"tuning": True}, "no use for --tuning"),
        ("cupboard", {"repeated": True}, "no use for --repeated"),
    ],
)
def test_flags_that_would_be_ignored_are_refused(config, suite, flags, message):
    with pytest.raises(UsageError, match=message):
        getattr(suites, suite)(config, SuiteOptions(suite, **flags))
