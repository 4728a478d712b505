"""The opening of grippers of every build, against what their dimensions give."""

import math

import numpy as np
import pytest
import trimesh
from arms import LOOK, box, config_for, hinged_jaw, joint, link, sliding_fingers, solid, urdf

from rtp_ros.robot.collision import CollisionChecker
from rtp_ros.robot.fingers import Fingers
from rtp_ros.support.errors import UsageError

UNTIED = sliding_fingers(mimic="")
BACKWARDS = UNTIED.replace("0 -1 0", "0 1 0")
BACKWARDS = 'lower="-0.04" upper="0"'.join(BACKWARDS.rsplit('lower="0" upper="0.04"', 1))
THROUGH_A_THIRD = sliding_fingers(mimic='<mimic joint="gear" multiplier="-0.1"/>') + link("gear")
THROUGH_A_THIRD += joint(
    "gear", "continuous", "hand", "gear", more='<mimic joint="finger" multiplier="-10"/>'
)


@pytest.mark.parametrize(
    ("text", "other"), [(UNTIED, 0.04), (BACKWARDS, -0.04), (THROUGH_A_THIRD, 0.04)], ids=range(3)
)
def test_the_second_finger_follows_with_or_without_a_mimic_tag(tmp_path, text, other):
    fingers = Fingers(config_for(tmp_path, urdf(fingers=text)).arm)
    assert (fingers.widest_m, fingers.is_lopsided) == (0.08, False)
    assert fingers.all_positions(0.08)[fingers.joints.index("other")] == pytest.approx(other)


def test_a_finger_that_is_no_mirror_image_is_refused(tmp_path):
    with pytest.raises(UsageError, match="other has no <mimic> tag, and is no mirror image"):
        Fingers(config_for(tmp_path, urdf(fingers=UNTIED.replace("0 -1 0", "1 0 0"))).arm)


def test_a_hinged_jaw_opens_as_its_pad_swings_and_holds_things_off_centre(tmp_path):
    def opening(angle):
        return 0.071 * math.sin(angle) + 0.02 * (1 - math.cos(angle))

    fingers = Fingers(config_for(tmp_path, urdf(fingers=hinged_jaw()), gripper={"open": 1.7}).arm)
    assert fingers.opening(0.5) == pytest.approx(opening(0.5), abs=2e-4)
    assert opening(0.9) < fingers.widest_m <= opening(1.0)
    assert fingers.middle(0.04) == pytest.approx(0.02)
    assert fingers.protrusion(0.0) == pytest.approx(0, abs=0.003)


def test_a_bent_finger_does_not_fill_the_hand(tmp_path, monkeypatch):
    monkeypatch.setenv("RTP_CACHE", str(tmp_path))
    parts = [[[-0.01, 0, 0], [0.01, 0.01, 0.06]], [[-0.01, -0.07, 0], [0.01, 0, 0.008]]]
    bent = trimesh.util.concatenate([trimesh.creation.box(bounds=own) for own in parts])
    bent.export(tmp_path / "finger.stl")
    text = urdf().replace(box(".02 .01 .06", "0 .005 .03"), solid('<mesh filename="finger.stl"/>'))
    config = config_for(tmp_path, text)
    fingers = Fingers(config.arm)
    assert fingers.shape.finger_m == pytest.approx(0.01, abs=1e-4)
    halves = np.reshape(CollisionChecker(config, fingers).arm_boxes(LOOK, 0.08), (-1, 15))[:, 12:]
    assert len(halves) == 7  # the base, two rods, the palm, a finger, and a pad with its rack
