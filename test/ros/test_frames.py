"""TF's past, and trees that are no trees."""

import itertools
import math

import pytest
from geometry_msgs.msg import TransformStamped
from rclpy.time import Time
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from rtp_ros.ros import frames
from rtp_ros.ros.tf_link import Stamp


class Tree(frames.Frames):
    """Is its own wiring and its own clock."""

    def __init__(self, monkeypatch):
        self.seconds, self.topics = 1000.0, {}
        monkeypatch.setattr(frames, "time", self)
        super().__init__(self)
        self.follow_moving_frames()

    def time(self):
        return self.seconds

    monotonic = time

    def subscribe(self, kind, topic, callback, qos):
        self.topics[topic] = callback

    def hear(self, parent, child, x, yaw=0.0, at_s=None):
        self.seconds = at_s or self.seconds
        header = Header(frame_id=parent, stamp=Time(seconds=self.seconds).to_msg())
        one = TransformStamped(header=header, child_frame_id=child)
        turn, one.transform.translation.x = one.transform.rotation, float(x)
        turn.z, turn.w = math.sin(yaw / 2), math.cos(yaw / 2)
        self.topics["/tf" if at_s else "/tf_static"](TFMessage(transforms=[one]))


@pytest.fixture
def tree(monkeypatch):
    return Tree(monkeypatch)


def test_a_pose_is_interpolated_at_a_stamp_and_never_extrapolated(tree):
    tree.hear("hand", "camera", 0.1)
    tree.hear("base", "hand", 0.0, 0.0, at_s=1001)
    tree.hear("base", "hand", 0.3, math.pi / 2, at_s=1004)
    then = tree.pose("camera", "base", Stamp(1002, 0.05))
    assert then.position == pytest.approx((0.1 + 0.1 * math.cos(math.pi / 6), 0.05, 0))
    assert tree.pose("camera", "base", Stamp(1004.1, 0.05)) is None
    assert tree.pose("camera", "base", Stamp(1000.9, 0.05)) is None
    assert tree.pose("camera", "hand", Stamp(5000, 0.05)).position == pytest.approx((0.1, 0, 0))
    since_boot = Stamp(12, 992)
    assert tree.pose("camera", "base", since_boot).position == pytest.approx((0.3, 0.1, 0))


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_two_parents_are_named_and_the_order_of_publishers_does_not_matter(tree, order):
    links = [("base", "optical", 0.5), ("link", "optical", 0.1), ("link", "depth", 0.1)]
    for at in order:
        tree.hear(*links[at])
    assert tree.pose("optical", "base").position == pytest.approx((0.5, 0, 0))
    assert tree.coincide("depth", "optical")
    rivals = tree.rival_parents("optical", "base")
    assert rivals == "'optical' has more than one parent on TF: 'base' and 'link'"
    tree.hear("base", "link", 0.4)
    assert not tree.is_ambiguous("optical", "base")
    tree.hear("base", "link", 0.41)
    assert tree.is_ambiguous("optical", "base")


def test_a_moving_frame_may_change_its_parent_and_a_loop_ends(tree):
    tree.hear("base", "stand", 0.2)
    tree.hear("stand", "camera", 0.1, at_s=1001)
    tree.hear("base", "camera", 0.5, at_s=1002)
    assert tree.is_ambiguous("camera", "base")
    tree.hear("base", "camera", 0.5, at_s=1005)
    assert not tree.rival_parents("camera", "base")
    tree.hear("camera", "base", -0.4)
    assert tree.pose("nowhere", "base") is None
    assert abs(tree.pose("camera", "base").position[0] - 0.45) == pytest.approx(0.05)
