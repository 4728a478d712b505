"""Files of labelled wordings, as `rtp bench instructions` reads them."""

import pytest
from builders import DATA

from rtp_ros.bench.wordings import load_wordings
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE

RELEASED = (DATA / "wordings-1.yaml").read_text()


@pytest.mark.parametrize(
    "changes",
    [{}, {"small": "Small", "wide": "WIDE", "mug": "Mug", "red": "Red"}, {"colour": "color"}],
)
def test_names_are_read_as_in_a_world(write, changes):
    text = RELEASED
    for old, new in changes.items():
        text = text.replace(old, new)
    (entry,) = load_wordings(write(text))
    assert {o.name: o.place for o in entry.scene.objects} == {"red box": "table", "mug": "wide"}
    assert [w.expected for w in entry.wordings] == [[[Condition("red box", "small")]], []]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 1", "format: 2", "reads format 1, not 2"),
        ("place:", "plaec:", r"objects\[1\].plaec: unknown key; did you mean 'place'"),
        ("place: wide", "place: wid", r"objects\[1\].place: there is no 'wid'"),
        ("in small]", "in smal]", r"wordings\[0\].goal: .*smal"),
        ("goal: refuse", "goal: red box in small", "'refuse' or a list"),
        ("0.1, 0.1,", "100, 100,", "millimetres"),
    ],
)
def test_a_mistake_is_named_and_not_counted_against_the_reader(write, old, new, message):
    with pytest.raises(UsageError, match=message):
        load_wordings(write(RELEASED.replace(old, new)))


@pytest.mark.parametrize(("name", "count"), [("tuning", 350), ("report", 400)])
def test_the_shipped_files_open(name, count):
    scenes = load_wordings(SHARE / "assets" / "instructions" / f"{name}.yaml")
    assert sum(len(entry.wordings) for entry in scenes) == count
