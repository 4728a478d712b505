"""The exchange with a planning scene. It runs wherever moveit_msgs is installed."""

from dataclasses import replace

import pytest

pytest.importorskip("moveit_msgs")

from builders import SCENE
from cells import BRISK, bridge, robot
from commands import eventually
from move_group import SceneServer
from tf2_msgs.msg import TFMessage

from rtp_ros.domains.tabletop.state.scene import HAND, Pose, Size, Solid, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.frames import transform_message
from rtp_ros.ros.moveit.connect import moveit_link
from rtp_ros.ros.wiring import latched
from rtp_ros.support.errors import TaskError

pytestmark = pytest.mark.real_time

BASE, OURS = "panda_link0", "rtp_ros/cell/"


@pytest.fixture
def client():
    with ClientNode("executor", "/cell") as client:
        yield client


@pytest.fixture
def connect(client, config):
    def connect(**settings):
        with client.paused() as wiring:
            server = SceneServer(client.node)
            link = moveit_link(wiring, config.changed(moveit=settings))
            stand = transform_message(client.node, "world", BASE, Pose(z=0.8))
            wiring.publisher(TFMessage, "/tf_static", latched()).publish(stand)
        eventually(link.is_served, 30)
        return server, link

    return connect


def test_their_objects_are_obstacles_as_they_come_move_and_go(connect):
    server, link = connect(ignore=["cup*"])
    for name in ("post", "cup 1", "curtain"):
        server.add_box(name, "world", (0.5, 0.2, 1.0), [0.1, 0.1, 0.4])
    server.allowed = ["curtain"]
    (post,) = link.obstacles(0.0, Cancel())
    assert (post.name, post.pose[:3]) == ("MoveIt's 'post'", pytest.approx((0.5, 0.2, 0), abs=1e-6))
    server.world["post"].pose.position.y = -0.2
    assert link.obstacles(0.0, Cancel())[0].pose.y == pytest.approx(-0.2)
    server.world["post"].header.frame_id = "nowhere"
    assert "'nowhere', which TF does not join" in link.examine()[0][0].text
    del server.world["post"]
    assert link.obstacles(0.0, Cancel()) == []


@pytest.mark.parametrize("use", ["auto", "required"])
def test_a_move_group_that_ends_takes_no_obstacle_away(client, connect, use):
    server, link = connect(use=use)
    server.add_box("post", BASE, (0.5, 0.2, 0.2), [0.1, 0.1, 0.4])
    (post,) = link.obstacles(0.0, Cancel())
    with client.paused():
        for service in server.services:
            client.node.destroy_service(service)
    eventually(lambda: not link.is_served(), 30)
    if use == "auto":
        assert link.obstacles(0.0, Cancel()) == [post]
    else:
        with pytest.raises(TaskError, match="nothing serves /get_planning_scene"):
            link.obstacles(0.0, Cancel())


def test_each_look_replaces_our_objects_and_leaves_theirs(connect):
    server, link = connect()
    for name in ("post", f"{OURS}left by an earlier run"):
        server.add_box(name, BASE, (0.5, 0.2, 0.2), [0.1, 0.1, 0.4])

    def look(scene, *clutter):
        assert [box.name for box in link.obstacles(0.0, Cancel())] == ["MoveIt's 'post'"]
        link.publish(View(scene, clutter), ["panda_leftfinger"], Cancel())
        both = server.world, server.attached
        return [sorted(name.removeprefix(OURS) for name in own) for own in both]

    lump = Solid(Pose(0.3, 0.3), Size(0.02, 0.02, 0.02))
    assert look(SCENE, lump) == [["(unrecognised)", "blue cylinder", "post", "red box"], []]
    can = server.world[f"{OURS}blue cylinder"]
    assert (can.pose.position.x, can.pose.position.z) == pytest.approx((0.2, 0.045))
    assert list(can.primitives[0].dimensions) == pytest.approx([0.09, 0.03])
    holding = SCENE.moved("red box", HAND)
    assert look(holding) == look(holding) == [["blue cylinder", "post"], ["red box"]]
    assert look(SCENE) == [["blue cylinder", "post", "red box"], []]
    look(holding)
    assert look(replace(SCENE, objects=())) == [["post"], []]
    assert server.refusals == 0


@pytest.mark.long
def test_a_robots_stack_heeds_the_scene_and_fills_it(tmp_path):
    with bridge(tmp_path) as drivers:
        with drivers.client_node.paused():
            server = SceneServer(drivers.client_node.node, drivers.config.moveit.namespace[:-1])
        (wide,) = (space for space in drivers.config.workcell.spaces() if space.name == "wide")
        server.add_box("lid", BASE, (*wide.pose[:2], 0.07), [0.14, 0.14, 0.01])
        with robot(drivers, tmp_path, "/cell", moveit={"use": "required"}, **BRISK) as cell:
            assert not cell.run("red box in wide", max_steps=2).success
            assert "MoveIt's 'lid'" in cell.steps[-1].verdict.critique
            assert list(server.attached) == [f"{OURS}red box"]
            del server.world["lid"]
            assert cell.run("red box in wide").success
    at = server.world[f"{OURS}red box"].pose.position
    assert (at.x, at.y) == pytest.approx(wide.pose[:2], abs=0.02)
    assert (server.attached, server.refusals) == ({}, 0)
