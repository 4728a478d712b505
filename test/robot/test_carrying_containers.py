"""A container is taken by its rim, carried off-centre and set down, with physics."""

import math

import numpy as np
import pytest

from rtp_ros.domains.tabletop.skills.place import Placing
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.domains.tabletop.state.scene import BOX, CYLINDER, Scene, SceneObject, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.perception.containers import find_opening
from rtp_ros.perception.detection import Cloud
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.model import body_name
from rtp_ros.sim.truth import true_scene
from rtp_ros.sim.world import load_world

WORLD = """format: 1
goal: [red box on table]
objects:
  - {{colour: white, shape: {}, size: {}, at: [0.5, -0.2, 0.4], mass: 0.15}}
  - {{colour: blue, shape: {}, size: {}, at: [0.5, 0.2, 0]}}
  - {{colour: red, shape: box, size: [0.04, 0.04, 0.04], at: [0.7, 0, 0]}}
"""
BOWL, BASKET = ("bowl", [0.13, 0.13, 0.055]), ("basket", [0.12, 0.15, 0.05])
PLATE, LARGE_BOWL = ("plate", [0.2, 0.2, 0.018]), ("bowl", [0.22, 0.22, 0.06])


class Measuring(SimulatedCell):
    """Is told roughly where each container is, and measures it in the camera's points."""

    def look(self, expectation, cancel):
        self.camera.expose(self.simulation.data)
        cloud = Cloud(self.camera.develop(), self.executor.workcell, expectation.arm)
        truth, held = true_scene(self.simulation), Scene(expectation.objects, ()).held
        objects = [*(o for o in truth.objects if o.name == "red box"), *filter(None, [held])]
        points, spaces, surfaces = cloud.leftovers(objects)[0], [], {}
        for true in (s for s in truth.containers if not held or s.name != held.name):
            near = np.hypot(*(points[:, :2] - true.pose[:2]).T) < math.hypot(*true.outer[:2]) / 2
            opening = find_opening(points[near], 0.0, cloud.table.noise_m, named_container=True)
            spaces.append(space := opening.compartment(true.name))
            shape, pose = CYLINDER if space.is_round else BOX, space.pose._replace(z=0.0)
            objects.append(SceneObject(space.name, "", shape, space.outer, pose))
            surfaces[space.name] = points[near].astype(np.float32).tobytes()
        scene = Scene(tuple(objects), tuple(spaces))
        return View(scene, cloud.clutter(objects), surfaces=surfaces)


@pytest.mark.long
@pytest.mark.parametrize(
    ("carried", "other", "place"),
    [(BOWL, PLATE, "blue plate"), (BOWL, LARGE_BOWL, "blue bowl"), (BASKET, PLATE, "table")],
)
def test_it_ends_upright_where_it_was_sent(config, write, monkeypatch, carried, other, place):
    monkeypatch.setattr(Placing, "plans", lambda _, action, reach: reach.set_downs(action.place))
    name, world = f"white {carried[0]}", load_world(write(WORLD.format(*carried, *other)), 1000)
    with Measuring(world, config) as cell:
        body = cell.simulation.data.body(body_name(world.scene.compartment(name)))
        for action in (Pick(name, Grip.NORMAL), Place(name, place)):
            report = cell.execute(action, cell.observe(Cancel()), Cancel())
            assert report.outcome == Outcome.SUCCEEDED, report.detail
            assert (body.xpos[2] > 0.1) == isinstance(action, Pick)
        cell.simulation.sleep(0.5)
        under = true_scene(cell.simulation).compartment(f"blue {other[0]}")
    assert body.xmat[8] > math.cos(0.1)
    assert math.dist(under.pose[:2], (0.5, 0.2)) < 0.005
    assert (math.dist(body.xpos[:2], under.pose[:2]) < 0.04) == (place != "table")
