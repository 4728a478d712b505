"""A user's whole MJCF scene, into which the arm is put."""

import math

import pytest
from scripted import failing, shape, world_of

from rtp_ros.loop.cancel import Cancel
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.truth import true_scene
from rtp_ros.support.errors import UsageError

KITCHEN = """
<mujoco><compiler angle="degree"/><worldbody>
  <geom type="plane" size="0 0 1"/>
  <body pos="2 1 .75"><geom type="box" size=".6 .7 .05" rgba=".7 .7 .7 1"/></body>
  <geom type="box" pos="1.5 1 1.1" size=".05 .7 .3"/>
  <body name="door" pos="3 3 1"><joint axis="0 1 0"/><geom pos=".2 0 0" size=".1"/></body>
  <body name="Tea_Box" pos="2 1.1 .87" euler="0 0 30"><freejoint/>
    <geom type="box" size=".02 .03 .04" rgba=".1 .6 .2 1" mass=".2"/></body>
  <body name="can" pos="2 .9 .85"><freejoint/>
    <geom type="cylinder" size=".025 .05" rgba=".1 .2 .9 1"/></body>
</worldbody></mujoco>
"""


def test_the_arm_stands_at_the_table_and_sees_the_free_bodies_by_name(config, write, tmp_path):
    write(KITCHEN, "kitchen.xml")
    more = {"name": "can", "hidden": {"slippery": True}}, shape("brick")
    goal = ["tea box on table", "brick on can"]
    world = world_of(tmp_path, *more, scene="kitchen.xml", goal=goal)
    assert world.hidden("can").slippery and not world.hidden("tea box").slippery
    with SimulatedCell(world, config) as cell:
        seen, truth = cell.observe(Cancel()), true_scene(cell.simulation)
        assert failing(cell.simulation) == ["brick on can"]
        assert cell.simulation.model.nv == len(config.arm.joints) + 2 + 3 * 6  # the door is fixed
    for item in truth.objects:
        assert item.place == "table" and 0.33 < math.hypot(*item.pose[:2]) < 0.72
        assert seen.find(item.name).pose[:3] == pytest.approx(item.pose[:3], abs=0.004)


def test_a_site_says_where_the_arm_stands(write, tmp_path):
    site = '<site name="arm" pos="2.5 1 .8" euler="0 0 180"/></worldbody>'
    write(KITCHEN.replace("</worldbody>", site), "kitchen.xml")
    world = world_of(tmp_path, scene="kitchen.xml")
    assert world.scene.find("can").pose[:3] == pytest.approx((0.5, 0.1, 0), abs=0.002)


@pytest.mark.parametrize(
    ("old", "new", "objects", "words"),
    [
        ('name="can"', "", [], "has no name"),
        ('name="can"', 'name="table"', [], "would be misread"),
        (".025 .05", ".4 .05", [], "the free body 'can': it is 0.8"),
        ("</worldbody>", '<site name="arm" pos="1.5 1 .8"/></worldbody>', [], "the arm no room"),
        ("", "", [{"name": "cup"}], "free bodies: tea box, can"),
        ("", "", [shape("can")], r"and so is objects\[0\]"),
    ],
)
def test_a_scene_that_cannot_be_used_says_why(write, tmp_path, old, new, objects, words):
    write(KITCHEN.replace(old, new), "kitchen.xml")
    with pytest.raises(UsageError, match=words):
        world_of(tmp_path, *objects, scene="kitchen.xml")
