"""The suite that measures learning from looks."""

import pytest

from rtp_ros.bench import looks, stream
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.photographs import Photograph
from rtp_ros.support.errors import UsageError

PHOTOGRAPHS = [
    Photograph(f"kind {kind}", "mug" * (kind == 0), "red", (float(kind), float(instance)))
    for kind in range(4)
    for instance in range(8)
]


def test_the_rows_differ_only_in_what_the_learner_is_told(config, monkeypatch):
    played = []

    def play(config, method, seed, rule, picks):
        played.append([(world.scene.objects[0], rule in x.properties, world) for x, world in picks])
        return [{} for _ in picks]

    monkeypatch.setattr(stream, "play", play)
    monkeypatch.setattr(stream, "encode_at_once", lambda *_: None)
    for row, (has_names, has_looks) in looks.ROWS.items():
        looks.play(config, "full", PHOTOGRAPHS, row, 0)
        items = [item for item, *_ in played[-1]]
        assert sum(item.has_own_name for item in items) == 6 * has_names
        assert len({item.appearance for item in items} - {()}) == 24 * has_looks
        assert all(world.hidden(x.name).fragile == breaks for x, breaks, world in played[-1])
    assert len({tuple((x.size, x.shape, breaks) for x, breaks, _ in own) for own in played}) == 1
    assert sum(breaks for _, breaks, _ in played[0]) == 6


@pytest.mark.parametrize(
    ("name", "complaint"),
    [(None, "name a folder"), ("absent", "is not a folder"), (".", "has 0 subfolders")],
)
def test_a_folder_that_will_not_do_is_refused(config, tmp_path, name, complaint):
    with pytest.raises(UsageError, match=complaint):
        looks.looks(config, SuiteOptions("looks", (tmp_path / name,) if name else ()))
