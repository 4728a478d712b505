"""The live view, on topics that are published as a robot's stack publishes them."""

import contextlib
import io
import json
import time
import urllib.request
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
import PIL.Image
import psutil
import pytest
from builders import SCENE, SLIPPED, experiences
from commands import eventually
from door import CONFIG as DOOR
from recordings import logged
from rtp_ros.action import RunTask
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header, String
from visualization_msgs.msg import MarkerArray

from rtp_ros import msg
from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.state.scene import View
from rtp_ros.loop.records import Candidate, Feedback, Phase, Step
from rtp_ros.robot.description import load_spec
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.convert import to_message
from rtp_ros.ros.images import image_message
from rtp_ros.ros.markers import view_markers
from rtp_ros.ros.wiring import latched

view = pytest.importorskip("rtp_ros.ros.live.view", reason="needs the rerun extra")
pytestmark = pytest.mark.real_time

NAMESPACE, MARKUP = "/watched", "![x](http://localhost/x) **pull**\x1b"
(SLIP,) = experiences(("pick red box normally", SLIPPED))
STEP = Step("id", 0, (Candidate(MARKUP, 96.0), Candidate("wait")), MARKUP, verdict=SLIP.verdict)


@contextlib.contextmanager
def publishing():
    """Yields a function that publishes a message once it has a subscriber, and for a while."""
    with ClientNode("stack", NAMESPACE) as node:

        def publish(topic, message, times=1):
            with node.paused() as wiring:
                publisher = wiring.publisher(type(message), topic, latched())
            eventually(publisher.get_subscription_count, 60)
            for _ in range(times):
                publisher.publish(message)
                time.sleep(0.2)

        yield publish
        time.sleep(1.0)


def texts(rows):
    return [row["TextDocument:text"][0] for row in rows]


def test_a_domain_without_an_arm_has_candidates_lessons_and_a_curve(write, tmp_path):
    file, config = tmp_path / "door.rrd", load_config(write(DOOR), simulated=False)
    chosen = Feedback(Phase.EXECUTING, "id", (), replace(STEP, verdict=None))
    feedback = RunTask.Impl.FeedbackMessage(feedback=to_message(chosen, RunTask.Feedback))
    with view.live_view(config, NAMESPACE, file), publishing() as publish:
        publish("run_task/_action/feedback", feedback, 2)
        publish("steps", to_message(STEP, msg.Step))
        publish("lessons", String(data="lesson: doors stick"))
    rows = logged(file)
    running, *_, judged = texts(rows["/candidates"])
    assert ">  96  ![x](http://localhost/x) **pull**\\x1b" in running and "failed" not in running
    assert f"failed (10): {SLIP.verdict.critique}" in judged
    assert rows["/candidates"][0]["TextDocument:media_type"] == ["text/plain"]
    assert texts(rows["/lessons"]) == ["lesson: doors stick"]
    curve = {p.split("/")[-1]: r[0]["Scalars:scalars"] for p, r in rows.items() if "scores" in p}
    assert curve == {"expected": [96], "judged": [10], "percent_failed": [100]}


def test_a_robots_camera_arm_and_scene_are_logged_despite_a_bad_image(config, tmp_path, caplog):
    file, arm = tmp_path / "cell.rrd", config.arm
    picture = image_message(PIL.Image.new("RGB", (1280, 720), "red"), Header())
    joints = JointState(name=arm.joints[::-1], position=arm.look_pose[::-1])
    with view.live_view(config, NAMESPACE, file), publishing() as publish:
        publish("detections", Image(encoding="odd", width=2, height=2))
        publish(config.camera.colour, picture, 3)
        publish(arm.joint_states, joints, 5)
        publish("markers", view_markers(View(SCENE), [], Header()))
        publish("plan", MarkerArray())
    assert caplog.text.count("leaves something out") == 1
    rows = logged(file)
    camera = PIL.Image.open(io.BytesIO(bytes(rows["/camera"][0]["EncodedImage:blob"][0])))
    assert camera.size == (640, 360) and camera.getpixel((9, 9))[0] > 240
    (labels,) = rows["/world/base/scene/labels"]
    assert labels["Points3D:labels"] == ["red box", "blue cylinder", "small", "wide"]

    data = mujoco.MjData(model := load_spec(arm, visuals=True).compile())
    data.qpos[: len(arm.joints)] = arm.look_pose
    mujoco.mj_kinematics(model, data)
    path = next(path for path in rows if "/arm/panda_hand/" in path)
    shape, pose = rows[path]
    assert len(shape["Mesh3D:vertex_positions"]) > 100
    expected = data.geom_xpos[int(path.split("/")[-1])]
    assert np.allclose(pose["Transform3D:translation"], [expected], atol=1e-5)


def test_the_viewer_is_served_to_this_machine_alone_with_statistics_off(write, monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with view.live_view(load_config(write(DOOR), simulated=False), NAMESPACE, None):
        address = capsys.readouterr().out.split()[-1]
        (server,) = (own for own in psutil.Process().children() if own.name() == "rerun")
        listening = [own.laddr.ip for own in server.net_connections() if own.status == "LISTEN"]
        assert listening == ["127.0.0.1"] * 2
        settings = Path(server.environ()["XDG_CONFIG_HOME"], "rerun", "analytics.json")
        assert json.loads(settings.read_text())["analytics_enabled"] is False
        assert address.endswith("&analytics=off")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"rerun" in direct.open(address, timeout=30).read().lower()
    assert not server.is_running()
