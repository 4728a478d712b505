"""Seeded property tests of the grammars and the loaders."""

import contextlib
import copy
import functools
import operator

import pytest
import yaml
from builders import HOME_FILE, SMALL_WORLD
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from rtp_ros.config.schema import load_config
from rtp_ros.config.workcell import Name, PlaceName
from rtp_ros.domains.tabletop.learning.lesson_file import read_lessons
from rtp_ros.domains.tabletop.state.actions import Go, Grip, Pick, Place, Use, parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import TaskError, UsageError
from rtp_ros.support.paths import SHARE

seeded = functools.partial(
    settings,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
_GRAMMARS_OWN = "pick place go to from in on not else after table compartment firmly cupboard"
WORDS = st.sampled_from([*_GRAMMARS_OWN.split(), "red", "box", "2", "1e3", "café", "no", "a-b"])
PHRASES = st.lists(WORDS, min_size=1, max_size=3).map(" ".join)
FILES = {
    "world": (load_world, SMALL_WORLD),
    "home": (load_world, HOME_FILE.read_text()),
    "config": (load_config, (SHARE / "config" / "cell.yaml").read_text()),
    "lessons": (read_lessons, "format: 1\nlessons: [things named café slip when picked]"),
}
ODD = [None, "", "nan", "-1", "0", "1e400", "50", "é", "x" * 2000, [], [[]], {}, {"a": 1}, ["a"]]


def allowed(kind):
    """Every name that a world may give."""
    adapter = TypeAdapter(kind)

    def is_allowed(name):
        with contextlib.suppress(ValidationError):
            return adapter.validate_python(name) == name
        return False

    return PHRASES.filter(is_allowed)


NAMES, PLACES = allowed(Name), allowed(PlaceName) | st.just("table")


@seeded(max_examples=400)
@given(
    st.builds(Pick, NAMES, st.sampled_from(Grip))
    | st.builds(Place, NAMES, PLACES)
    | st.builds(Go, st.just("hall"), st.just("living room"))
    | st.builds(Use, st.just("push"), NAMES, PHRASES)
)
def test_an_action_is_read_back_as_it_was_written(action):
    assert parse_action(str(action)) == action


@seeded(max_examples=400)
@given(st.builds(Condition, NAMES, PLACES, st.booleans(), *[st.tuples() | st.tuples(NAMES)] * 2))
def test_a_condition_is_read_back_as_it_was_written(condition):
    assert Condition.parse(f" {condition}\n".upper()) == condition


@pytest.mark.parametrize("parse", [parse_action, Condition.parse, Hypothesis.parse])
@seeded(max_examples=200)
@given(text=st.text() | st.lists(WORDS, max_size=8).map(" ".join))
def test_any_text_is_refused_or_reads_as_something_stable(parse, text):
    try:
        parsed = parse(text)
    except (ValueError, TaskError):
        return
    assert parse(str(parsed)) == parsed


def paths(node, path=()):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield (*path, key)
            yield from paths(node[key], (*path, key))


@pytest.mark.parametrize("kind", FILES)
@seeded(max_examples=120)
@given(data=st.data())
def test_any_one_odd_value_loads_or_is_refused_with_the_files_name(kind, write, data):
    load, text = FILES[kind]
    content = yaml.safe_load(text)
    *outer, key = data.draw(st.sampled_from(list(paths(content))))
    functools.reduce(operator.getitem, outer, content)[key] = copy.deepcopy(
        data.draw(st.sampled_from(ODD))
    )
    file = write(yaml.safe_dump(content))
    try:
        load(file)
    except UsageError as error:
        assert str(error).startswith(f"{file}: ")
        assert len(str(error)) < 600


@pytest.mark.parametrize("kind", FILES)
@seeded(max_examples=12)
@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    flow=st.booleans(),
    quotes=st.sampled_from([None, '"']),
)
def test_how_a_file_is_typed_changes_nothing(kind, tmp_path, encoding, ending, flow, quotes):
    load, text = FILES[kind]
    (file := tmp_path / "file.yaml").write_text(text)
    expected, style = load(file), {"default_flow_style": flow, "default_style": quotes}
    retyped = yaml.safe_dump(yaml.safe_load(text), allow_unicode=True, **style)
    file.write_bytes(retyped.replace("\n", ending).replace("colour", "color").encode(encoding))
    assert load(file) == expected
