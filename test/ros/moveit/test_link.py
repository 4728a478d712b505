"""The exchange with a planning scene. It runs wherever moveit_msgs is installed."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

pytest.importorskip("moveit_msgs")

from builders import SCENE
from commands import eventually
from move_group import SceneServer
from rtp_ros.srv import Perceive
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from rtp_ros.domains.tabletop.state.actions import Grip, Pick
from rtp_ros.domains.tabletop.state.scene import HAND, Pose, Size, Solid, View
from rtp_ros.loop.cancel import Cancel
from rtp_ros.robot.dry_run import PLANNED
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.convert import to_message
from rtp_ros.ros.frames import transform_message
from rtp_ros.ros.heartbeat import topic_of
from rtp_ros.ros.moveit.connect import moveit_link
from rtp_ros.ros.tabletop.environment import ArmEnvironment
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


def test_the_executor_exchanges_each_look_and_plans_by_it(client, config, world, tmp_path):
    """A dry run, with joint states and one perceived scene in place of drivers and a camera."""
    scene, arm = world().scene, config.arm
    config = world().measured(config).changed(safety={"watch": False, "stale_s": 5})
    joints = JointState(name=[*arm.joints, arm.gripper.joint], position=[*arm.look_pose, 0.04])
    with client.paused() as wiring:
        server, node = SceneServer(client.node), client.node
        seen = Perceive.Response(view=to_message(View(scene)))
        node.create_service(Perceive, "perception/perceive", lambda *_: seen)
        states = wiring.publisher(JointState, arm.joint_states, 1)
        beats = wiring.publisher(String, topic_of("perception"), 1)
        wiring.timer(0.1, lambda: (states.publish(joints), beats.publish(String(data="one"))))
        parts = {"config": config, "wiring": wiring, "folder": tmp_path}
        environment = ArmEnvironment(SimpleNamespace(serve=lambda *_, **__: None, **parts))
        environment.offer()
    eventually(lambda: environment._readings.joints and environment._moveit.is_served(), 30)
    eventually(environment._perceiver.senders, 30)

    def pick(dry_run_id):
        observed = environment.observe(dry_run_id, Cancel()).observation
        return environment.execute(Pick("red box", Grip.NORMAL), observed, dry_run_id, Cancel())

    server.add_box("lid", BASE, (*scene.find("red box").pose[:2], 0.1), [0.2, 0.2, 0.01])
    assert "MoveIt's 'lid'" in pick("first").detail
    assert set(server.world) == {"lid", f"{OURS}red box", f"{OURS}blue cylinder"}
    del server.world["lid"]
    assert pick("second") == PLANNED
