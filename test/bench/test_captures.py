"""How detections are scored against labels."""

import pytest

from rtp_ros.bench.captures import Labels, captures, score
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.domains.tabletop.state.scene import Size
from rtp_ros.perception.learned.snapshot import SeenThing
from rtp_ros.support.errors import UsageError

LABELS = Labels(
    intrinsics=(1, 1, 0, 0),
    objects=[
        {"box": (0, 0, 100, 100), "names": ["Mug", "cup"]},
        {"box": (200, 0, 300, 100), "names": ["drill"]},
        {"box": (400, 0, 500, 100), "names": ["fork"]},
        {"box": (600, 0, 700, 100), "names": ["pen"]},
    ],
    ignore=[(0, 200, 100, 300)],
)


def test_a_split_thing_is_not_found_once_and_what_is_ignored_does_not_count():
    boxes = {
        "mug 2": (5, 0, 100, 100),
        "saw": (200, 0, 300, 90),
        "handle": (210, 60, 250, 100),
        "object": (400, 0, 500, 100),
        "arm": (10, 210, 90, 290),
    }
    counts = score([SeenThing(name, Size(1, 1, 1), box) for name, box in boxes.items()], LABELS)
    keys = "found_once", "detections", "spurious", "with_a_name", "named_rightly", "left_unnamed"
    assert [counts[key] for key in keys] == [2, 4, 1, 3, 1, 1]
    assert score([], LABELS)["found_once"] == 0


def test_bad_labels_are_named_before_a_model_loads(config, tmp_path):
    (tmp_path / "one").mkdir()
    (tmp_path / "one" / "labels.json").write_text("{")
    with pytest.raises(UsageError, match=r"labels\.json"):
        captures(config, SuiteOptions("captures", (tmp_path,)))
