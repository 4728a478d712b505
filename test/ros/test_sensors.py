"""A camera and a detector over ROS, as the doctor and the perception node meet them."""

import array
import contextlib
import json
import math
import time

import numpy as np
import pytest
import rclpy
from captures import ABOVE, table
from commands import eventually
from geometry_msgs.msg import TransformStamped
from rclpy.time import Time
from rtp_ros.msg import Scene, SceneObject
from rtp_ros.srv import Perceive
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import View
from rtp_ros.perception.frame import SAME_PLACE, Mount
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.convert import from_message, stamp_s, to_message
from rtp_ros.ros.images import messages_from
from rtp_ros.ros.nodes.perception import PerceptionNode
from rtp_ros.ros.sensors import sensors_for
from rtp_ros.ros.tabletop.sensor_check import check_sensors
from rtp_ros.ros.wiring import latched
from rtp_ros.support.errors import TaskError

pytestmark = pytest.mark.real_time

BASE = "panda_link0"
CALIBRATED = (BASE, "optical", ABOVE)
DRIVERS_OWN = ("camera_link", "optical", Mount((0.0, 0.015, 0.0), (-0.5, 0.5, -0.5, 0.5)))
SETTINGS = {"format": 1, "camera": {"colour": "colour", "depth": "depth", "info": "info"}}


def header(frame, at_s):
    return Header(frame_id=frame, stamp=Time(seconds=at_s).to_msg())


def transform(parent, child, pose, at_s=0.0):
    one = TransformStamped(header=header(parent, at_s), child_frame_id=child)
    shift, turn = one.transform.translation, one.transform.rotation
    (shift.x, shift.y, shift.z), (turn.x, turn.y, turn.z, turn.w) = pose
    return TFMessage(transforms=[one])


def publish_camera(
    wiring, links=(CALIBRATED,), depth_frame="optical", late_s=0.0, edit=None, **picture
):
    """Each link has a publisher of its own, and each image comes `late_s` after its stamp."""
    for link in links:
        wiring.publisher(TFMessage, "/tf_static", latched()).publish(transform(*link))
    topics = ((Image, "colour"), (Image, "depth"), (CameraInfo, "info"))
    publishers = [wiring.publisher(*topic, 2) for topic in topics]

    def shoot():
        at_s = time.time() - late_s
        messages = messages_from(table(**picture), header("optical", at_s))
        messages[1].header = header(depth_frame, at_s)
        if edit:
            edit(*messages)
        for publisher, message in zip(publishers, messages, strict=True):
            publisher.publish(message)

    wiring.timer(0.2, shoot)


@pytest.fixture
def client():
    with ClientNode("drivers", "/sensors") as client:
        yield client


@pytest.fixture
def listen(client, write):
    def listen(settings=(), **camera):
        config = load_config(write(json.dumps(SETTINGS)), simulated=False).changed(**dict(settings))
        with client.paused() as wiring:
            publish_camera(wiring, **camera)
            sensors = sensors_for(wiring, config)
        eventually(lambda: all(feed.latest for feed in sensors[0].feeds), 30)
        for parent, child, _ in camera.get("links", [CALIBRATED]):
            eventually(lambda ends=(child, parent): sensors[0].frames.pose(*ends), 30)

        def faults():
            findings = check_sensors(config, sensors, config)
            return [f"{found.text} / {found.remedy}" for found in findings if found.remedy]

        return sensors[0], faults

    return listen


@pytest.mark.parametrize(
    ("camera", "why"),
    [
        ({"depth_focal": 192.5, "depth_frame": "depth_optical"}, "in the frame 'depth_optical'"),
        ({"depth_focal": 192.5}, "when scaled by 1.5"),
        ({"baseline_m": 0.03}, "when moved by 1"),
        ({"blocks": (), "depth_frame": "depth_optical"}, "in the frame 'depth_optical'"),
    ],
)
def test_unaligned_depth_is_named_and_never_measured(listen, camera, why):
    sensor, faults = listen(**camera)
    (fault,) = faults()
    assert "depth is not aligned with colour" in fault
    assert why in fault
    with pytest.raises(TaskError, match="not aligned with colour"):
        sensor.capture()


def rescaled(factor, encoding):
    def edit(colour, depth, info):
        kind = {"16UC1": "<u2", "32FC1": "<f4"}[encoding]
        values = (np.frombuffer(depth.data, "<u2") * float(factor)).astype(kind)
        depth.encoding, depth.step = encoding, depth.width * values.itemsize
        depth.data = array.array("B", values.tobytes())

    return edit


@pytest.mark.parametrize(
    ("factor", "encoding", "unit"),
    [(1, "32FC1", "millimetres"), (4, "16UC1", "quarters of a"), (10, "16UC1", "tenths of a")],
)
def test_depth_in_another_unit_is_named_and_the_remedy_works(listen, factor, encoding, unit):
    (fault,) = listen(edit=rescaled(factor, encoding))[1]()
    assert f"depth seems to be in {unit}" in fault
    unit_m = float(fault.split()[-1].rstrip("."))
    assert unit_m == pytest.approx(0.001 / factor)
    assert listen({"camera": {"depth_unit_m": unit_m}}, edit=rescaled(factor, encoding))[1]() == []


def test_a_calibration_in_millimetres_is_not_blamed_on_depth(listen):
    (fault,) = listen(links=[(BASE, "optical", Mount((500.0, 0.0, 900.0), ABOVE.orientation))])[1]()
    assert fault.endswith("Give the calibration in metres, and not millimetres.")


def test_images_whose_stamp_never_changes_are_named(listen):
    def edit(colour, depth, info):
        depth.header = header("optical", 1000.0)

    sensor, faults = listen(edit=edit)
    eventually(lambda: sensor.feeds[1].is_stuck, 30)
    assert [fault.split(" / ")[0] for fault in faults()] == ["depth keeps coming with one stamp"]


def test_aligned_depth_with_the_wrong_label_is_used_and_the_doctor_mentions_it(listen):
    sensor, faults = listen(depth_frame="depth_optical")
    assert sensor.capture()[0].mount.position == pytest.approx(ABOVE.position)
    assert [fault.split(":")[0] for fault in faults()] == ["depth may not be aligned"]


@pytest.mark.parametrize(
    "changes",
    [
        {"links": [CALIBRATED, ("optical", "other", SAME_PLACE)]},
        {"settings": {"camera": {"check_alignment": False}}},
    ],
)
def test_another_frame_is_no_fault_if_tf_or_the_owner_says_so(listen, changes):
    assert listen(depth_frame="other", blocks=(), **changes)[1]() == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_calibration_that_gives_the_optical_frame_a_second_parent(listen, order):
    sensor, faults = listen(links=[CALIBRATED, DRIVERS_OWN][::order])
    (fault,) = faults()
    assert fault.startswith(f"'optical' has more than one parent on TF: 'camera_link' and '{BASE}'")
    assert sensor.capture()[0].mount.position == pytest.approx(ABOVE.position)


def test_two_parents_that_disagree_stop_perception(listen):
    urdf = Mount((0.51, 0.0, 0.9), ABOVE.orientation)
    links = [(BASE, "camera_link", ABOVE), (BASE, "stand", SAME_PLACE)]
    links += [("stand", "camera_link", urdf), ("camera_link", "optical", SAME_PLACE)]
    sensor, _ = listen(links=links)
    eventually(lambda: sensor.frames.rival_parents("optical", BASE), 30)
    with pytest.raises(TaskError, match=r"'camera_link' has more than one parent.*two poses"):
        sensor.capture()


def test_a_missing_calibration_is_named_by_where_the_chain_ends(listen):
    (fault,) = listen(links=[DRIVERS_OWN])[1]()
    assert "TF leads from 'optical' only to 'camera_link'" in fault


@pytest.mark.parametrize("from_tf", [True, False])
def test_a_wrist_camera_is_posed_at_the_stamp_of_its_image(client, listen, from_tf):
    start_s = time.time()

    def hand(at_s):
        return Mount((0.1 * (at_s - start_s), 0.0, 0.0), SAME_PLACE.orientation)

    def move():
        publisher.publish(transform(BASE, "hand", hand(now_s := time.time()), now_s))

    with client.paused() as wiring:
        publisher = wiring.publisher(TFMessage, "/tf", 10)
        wiring.timer(0.1, move)
    cell = {"camera_link": "hand"}
    if not from_tf:
        cell |= {"camera_position": ABOVE.position, "camera_orientation": ABOVE.orientation}
    links = [("hand", "optical", ABOVE)] if from_tf else []
    sensor, _ = listen({"workcell": cell}, links=links, late_s=0.55)
    eventually(lambda: not sensor.missing(), 30)
    frame, stamp = sensor.capture()
    then = hand(stamp_s(Header(stamp=stamp))).position[0]
    assert frame.mount.position == pytest.approx((0.5 + then, 0, 0.9), abs=1e-5)
    assert sensor.frames.pose("hand", BASE).position[0] > then + 0.01


def detection(frame, centre, side, *results):
    one = Detection3D(header=Header(frame_id=frame))
    at, size = one.bbox.center.position, one.bbox.size
    (at.x, at.y, at.z), size.x, size.y, size.z = centre, side, side, side
    for class_id, score in results:
        one.results.append(result := ObjectHypothesisWithPose())
        result.hypothesis.class_id, result.hypothesis.score = class_id, score
    return one


@contextlib.contextmanager
def perception_node(client, config_file):
    """The node itself, spun by the client's thread."""
    rclpy.init(args=["--ros-args", "-r", "__ns:=/sensors", "-p", "autostart:=false"])
    node = PerceptionNode("perception")
    try:
        node.config = load_config(config_file, simulated=False)
        node.load()
        node.offer()
        with client.paused():
            client.node.executor.add_node(node)
        eventually(lambda: not node.waiting_for(), 30)
        yield node
    finally:
        with client.paused():
            client.node.executor.remove_node(node)
        node.destroy_node()
        rclpy.try_shutdown()


def test_a_detectors_boxes_become_the_scene_and_ours_are_published(client, write):
    boxes, ours = [], []
    with client.paused() as wiring:
        publish_camera(wiring)
        publisher = wiring.publisher(Detection3DArray, "/detector/detections", 1)

        def detect():
            publisher.publish(
                Detection3DArray(header=header("optical", time.time()), detections=boxes)
            )

        wiring.timer(0.2, detect)
        wiring.subscribe(Detection3DArray, "detections_3d", ours.append, latched())
    settings = SETTINGS | {"perception": {"source": "detections"}}
    with perception_node(client, write(json.dumps(settings))) as node:

        def look():
            request = Perceive.Request(expectation=to_message(Expectation()))
            return from_message(node._perceive(request).view, View)

        nothing = look()
        boxes += [
            detection("", (-0.2, 0.0, 0.88), 0.04, ("apple", 0.2), ("Tomato", 0.7)),
            detection(BASE, (0.35, 0.2, 0.03), 0.06),
        ]
        view = look()
        eventually(lambda: ours and ours[-1].detections, 30)
    assert nothing.scene.objects == ()
    assert [(o.name, o.colour) for o in view.scene.objects] == [
        ("object", "green"),
        ("tomato", "red"),
    ]
    assert view.scene.find("tomato").pose[:3] == pytest.approx((0.5, -0.2, 0))
    assert len(nothing.clutter) > len(view.clutter) > 0
    assert all(math.dist(solid.pose[:2], (0.62, 0.1)) < 0.06 for solid in view.clutter)
    tomato = ours[-1].detections[1]
    at = tomato.bbox.center.position
    assert (at.x, at.y, at.z, tomato.bbox.size.z) == pytest.approx((0.5, -0.2, 0.02, 0.04))
    assert (tomato.header.frame_id, tomato.results[0].hypothesis.class_id) == (BASE, "tomato")


def test_a_published_scene_needs_no_camera(client, write):
    item = SceneObject(name="Tea Tin")
    item.pose.position.x, item.pose.position.z, item.pose.orientation.x = 0.1, 0.9, 1.0
    item.pose.orientation.w, item.size.x, item.size.y, item.size.z = 0.0, 0.04, 0.05, 0.06
    with client.paused() as wiring:
        wiring.publisher(TFMessage, "/tf_static", latched()).publish(transform(*CALIBRATED))
        scenes = wiring.publisher(Scene, "scene", 1)
        wiring.timer(
            0.2,
            lambda: scenes.publish(Scene(header=header("optical", time.time()), objects=[item])),
        )
    with perception_node(client, write("format: 1\nperception: {source: topic}")) as node:
        request = Perceive.Request(expectation=to_message(Expectation()))
        (seen,) = from_message(node._perceive(request).view, View).scene.objects
    assert (seen.name, seen.place) == ("tea tin", "table")
    assert seen.pose[:3] == pytest.approx((0.5, 0.1, 0))
