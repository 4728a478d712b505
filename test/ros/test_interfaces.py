"""Our messages, and the wire formats that are declared for machines without ROS."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from ament_index_python import get_package_share_directory
from builders import HOME, SLIPPED, experiences, play
from rclpy.serialization import deserialize_message, serialize_message
from rtp_ros.action import RunTask
from rtp_ros.msg import Adapters
from std_msgs.msg import Header

from rtp_ros.domains.tabletop.domain import Tabletop
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.records import Expectation
from rtp_ros.domains.tabletop.state.scene import Doubt, DoubtKind, Pose, Size, View
from rtp_ros.loop.records import Candidate, Knowledge, Lesson, Phase, Result, Step, Update
from rtp_ros.perception.frame import Frame, Intrinsics, Mount
from rtp_ros.ros.adapter_topics import tag_of
from rtp_ros.ros.convert import from_message, to_message
from rtp_ros.ros.images import frame_from, messages_from
from rtp_ros.ros.nodes.model_node import ModelNode
from rtp_ros.support.errors import ErrorCode, TaskError

UPSTREAM_HASHES = {
    "vision_msgs/msg/Detection3DArray": (
        "793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018"
    ),
    "tf2_msgs/msg/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "control_msgs/action/FollowJointTrajectory": (
        "738ebcb7a2d7cfa42f9f1001cc99ce3a4383d1cfe508015d9be8485e4b1c66f6"
    ),
    "nav2_msgs/action/NavigateToPose": (
        "a56dba8a3234a1215e610180dc703ae25bbf406dded8b54887891c9732857eab"
    ),
    "control_msgs/action/GripperCommand": (
        "e17c0e644eccf14bea84a0a93e0977182872c2eb7873ca6694900059b46dbc84"
    ),
    "control_msgs/action/ParallelGripperCommand": (
        "adfd3c1ebe8abc38ebcc0e454b6423d291d4010dd5697d14eca5b9be4726ae18"
    ),
}
(SLIP,) = experiences(("pick red box normally", SLIPPED))
LESSON = Lesson(
    Hypothesis.parse("red boxes over 45 mm wide slip when picked"), "2 of 2 times", True
)
FULL_STEP = Step(
    "id",
    3,
    (Candidate(SLIP.action), Candidate(SLIP.action, 50.0, 0.5, 1.0, 1.0, "why")),
    SLIP.action,
    verdict=SLIP.verdict,
    hindsight=(SLIP.verdict,),
    update=Update(True, 2, "a slip", 9, 2.0, 0.1, 3.0),
)


@pytest.mark.parametrize("name", UPSTREAM_HASHES)
def test_declared_types_have_the_hashes_of_jazzy(name):
    package, rest = name.split("/", 1)
    share = Path(get_package_share_directory(package))
    if "<version>0.0.0" not in (share / "package.xml").read_text():
        pytest.skip(f"{package} is the distribution's own")
    hashes = json.loads((share / f"{rest}.json").read_text())["type_hashes"]
    assert {h["type_name"]: h["hash_string"] for h in hashes}[
        name
    ] == f"RIHS01_{UPSTREAM_HASHES[name]}"


@pytest.mark.parametrize(
    ("enum", "message"), [(ErrorCode, RunTask.Result), (Phase, RunTask.Feedback)]
)
def test_constants_match_the_action(enum, message):
    constants = {n: getattr(message, n) for n in dir(message) if n.isupper() and n[0] != "_"}
    del constants["SLOT_TYPES"]
    assert constants == {member.name: member.value for member in enum}


@pytest.mark.parametrize(
    "record",
    [
        Step("id", 0),
        replace(HOME, placed=("tea",)),
        FULL_STEP,
        Step("id", 1, (Candidate("Open the hatch"),), "Open the hatch"),
    ],
)
def test_records_cross_the_wire_unchanged(record):
    message = to_message(record)
    received = deserialize_message(serialize_message(message), type(message))
    assert from_message(received, type(record)) == record


def test_a_look_carries_what_the_released_messages_have_no_field_for():
    item = replace(HOME.objects[0], appearance=(0.25, -1.0))
    doubt = Doubt(DoubtKind.NO_DEPTH, Pose(0.5), Size(0.05, 0.05, 0.0))
    view = View(replace(HOME, objects=(item,), doubts=(doubt,)), picture=b"\xff\xd8")

    def received(record):
        message = to_message(record)
        return from_message(
            deserialize_message(serialize_message(message), type(message)), type(record)
        )

    seen, known = received(view), received(Expectation((item,), instruction="Fetch the tea."))
    assert (seen, seen.scene.doubts, seen.picture) == (view, (doubt,), view.picture)
    assert seen.scene.objects[0].appearance == known.objects[0].appearance == item.appearance
    assert known.instruction == "Fetch the tea."
    assert [published.name for published in to_message(view).scene.objects] == [item.name]


def test_conditions_of_any_domain_reach_a_client():
    unmet = (*SLIP.situation.goal, "Hatch ajar", "Tea in Pot")
    result = Result(False, ErrorCode.STEP_LIMIT, "why", "id", unmet)
    assert from_message(to_message(result, RunTask.Result), Result) == result


def test_a_domains_records_pass_through_its_codec_unchanged():
    codec, attempt = Tabletop.codec, play("pick red box normally", "place red box on table")[1]
    situation = replace(
        SLIP.situation, failures=(SLIP.action,), lessons=(LESSON,), rules=SLIP.situation.goal
    )
    for json_of, value in (
        (codec.experiences, [SLIP]),
        (codec.situation, situation),
        (codec.attempts, [attempt]),
        (codec.knowledge, Knowledge(3, (LESSON,))),
        (codec.observation, replace(HOME, placed=("tea",))),
        (codec.candidates, [*FULL_STEP.candidates, Candidate(SLIP.action, np.float32(0.5))]),
    ):
        assert json_of.load(json_of.dump(value)) == value
    seen = replace(attempt, picture=b"\xff\x00", verdict=SLIP.verdict)
    (received,) = codec.attempts.load(codec.attempts.dump([seen]))
    assert (received.picture, received.verdict) == (seen.picture, seen.verdict)


@pytest.mark.parametrize("untidy", [False, True])
def test_images_cross_the_wire_unchanged_and_bad_ones_are_named(untidy):
    rgb, mount = np.arange(18, dtype=np.uint8).reshape(2, 3, 3), Mount((0, 0, 1), (1, 0, 0, 0))
    lens = Intrinsics(600.0, 610.0, 1.0, 0.5, (0.1, 0.0, 0.0, 0.0, 0.02))
    frame = Frame(rgb, np.float32([[0, 0.5, 1], [1.25, 1.5, 2]]), lens, mount)
    colour, depth, info = messages_from(frame, Header(), untidy)
    assert (colour.data[0], colour.step) == ((2, 21) if untidy else (0, 9))
    received = frame_from(colour, depth, info, mount)
    assert (received.rgb == rgb).all()
    assert (np.nan_to_num(received.depth_m) == frame.depth_m).all()
    assert received.intrinsics == frame.intrinsics
    info.width = 6
    with pytest.raises(TaskError, match="info is for 6x2, and the images are 3x2"):
        frame_from(colour, depth, info, mount)
    colour.encoding = "nv21"
    with pytest.raises(TaskError, match="encoded as 'nv21', not rgb8 or bgr8"):
        frame_from(colour, depth, info, mount)


@pytest.mark.parametrize(
    ("damage", "why"), [({"sha256": "0"}, "wrong checksum"), ({"origin": "x"}, "other starting")]
)
def test_adapters_that_are_damaged_or_foreign_are_not_used(damage, why):
    used, fields = [], {"version": 1, "origin": "ours", "sha256": hashlib.sha256(b"w").hexdigest()}
    node = ModelNode.__new__(ModelNode)
    vars(node).update(_origin="ours", _in_force=None, _received={}, get_name=lambda: "planner")
    node.roles = SimpleNamespace(use=used.append)
    node._receive(Adapters(safetensors=b"w", **fields | damage))
    with pytest.raises(TaskError, match=why):
        node.use_adapters(tag_of((fields | damage)["sha256"]))
    node._receive(Adapters(safetensors=b"w", **fields))
    node.use_adapters(tag_of(fields["sha256"]))
    assert used == [b"w"]
