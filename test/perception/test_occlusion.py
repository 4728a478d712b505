"""What a container's wall hides is not gone."""

from dataclasses import replace
from types import SimpleNamespace

from rtp_ros.domains.tabletop.state.scene import CYLINDER, Compartment, Pose, SceneObject, Size
from rtp_ros.perception.detection import Detection
from rtp_ros.perception.measuring import Outline
from rtp_ros.perception.occlusion import is_behind_a_wall, sticking_out

BASKET = Compartment("basket", Size(0.12, 0.12, 0.14), Pose(0.6, 0), outer=Size(0.16, 0.16, 0.14))
BOTTLE = SceneObject("bottle", "red", CYLINDER, Size(0.05, 0.05, 0.15), Pose(0.6, 0), "basket")


def test_a_cap_over_the_wall_is_the_bottle_that_was_put_there():
    top = Outline(CYLINDER, Pose(0.6, 0.01, 0.155), (0.03, 0.03))
    cap = Detection(top, "black", "basket", 0.0, (0, 0, 1, 1), 0.11, None)
    aside, above = (
        SimpleNamespace(mount=SimpleNamespace(position=(x, 0, 0.65))) for x in (1.5, 0.6)
    )
    found = [replace(BOTTLE, pose=Pose(0.6, 0.01))]
    assert sticking_out([BOTTLE], [cap], [BASKET], aside) == (found, [])
    assert sticking_out([BOTTLE], [cap], [BASKET], above) == ([], [cap])
    assert sticking_out([BOTTLE], [], [BASKET], aside) == ([], [])


def test_a_packet_that_was_let_go_high_up_may_have_fallen_out_of_sight():
    packet = replace(BOTTLE, size=Size(0.04, 0.08, 0.02), pose=Pose(0.57, 0, 0.1))
    aside = SimpleNamespace(mount=SimpleNamespace(position=(1.5, 0, 0.65)))
    assert is_behind_a_wall(packet, [BASKET], aside)
