"""Things are set on one another, and several into one bowl, with physics."""

import math
from dataclasses import replace

import pytest

from rtp_ros.domains.tabletop.skills.place import Placing
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.domains.tabletop.state.scene import TABLE, Scene, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.truth import true_scene
from rtp_ros.sim.world import load_world

CUBES = """format: 1
objects:
  - {colour: white, shape: bowl, size: [0.16, 0.16, 0.06], at: [0.5, 0.2, 0]}
  - {colour: red, shape: box, size: [0.04, 0.04, 0.04], at: [0.45, -0.25, 0.3]}
  - {colour: blue, shape: box, size: [0.04, 0.04, 0.04], at: [0.6, -0.1, 0]}
  - {colour: green, shape: box, size: [0.04, 0.04, 0.04], at: [0.42, -0.05, 1]}
"""


class Told(SimulatedCell):
    """Is told where things are, so that only the motion is tested."""

    def look(self, expectation, cancel):
        truth, held = true_scene(self.simulation), Scene(expectation.objects, ()).held
        objects = tuple(held if held and held.name == o.name else o for o in truth.objects)
        return View(replace(truth, objects=objects))

    def move(self, name, place):
        for action in (Pick(name, Grip.NORMAL), Place(name, place)):
            report = self.execute(action, self.observe(Cancel()), Cancel())
            assert report.outcome == Outcome.SUCCEEDED, report.detail
        self.simulation.sleep(0.3)
        return true_scene(self.simulation).find(name)


@pytest.fixture
def cell(config, write):
    with Told(load_world(write(CUBES), 1000), config) as cell:
        yield cell


def test_a_thing_is_stacked_though_its_rest_is_too_low_and_is_taken_off_again(cell, monkeypatch):
    lower = true_scene(cell.simulation).find("blue box")
    rest = lower.pose._replace(z=lower.top - 0.006)
    with monkeypatch.context() as patch:
        patch.setattr(Placing, "plans", lambda _, action, reach: reach.set_downs(TABLE, [rest]))
        upper = cell.move("red box", TABLE)
    assert upper.pose[:3] == pytest.approx((*lower.pose[:2], lower.top), abs=0.003)
    assert cell.move("red box", TABLE).pose.z == pytest.approx(0, abs=0.001)
    assert math.dist(true_scene(cell.simulation).find("blue box").pose[:3], lower.pose[:3]) < 0.002


@pytest.mark.long
def test_three_things_go_into_a_bowl_whose_floor_takes_one(cell, monkeypatch):
    monkeypatch.setattr(Placing, "plans", lambda _, action, reach: reach.set_downs(action.place))
    names = ("red box", "blue box", "green box")
    for name in names:
        cell.move(name, "white bowl")
    truth = true_scene(cell.simulation)
    assert {truth.find(name).place for name in names} == {"white bowl"}
    assert math.dist(truth.containers[0].pose[:2], (0.5, 0.2)) < 0.005
