"""Seeded property tests of the grammars and the loaders."""

import contextlib
import copy
import functools
import json
import operator
import zipfile

import pytest
import yaml
from builders import DATA, HOME_FILE, SMALL_WORLD
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from rtp_ros.config.schema import load_config
from rtp_ros.config.workcell import Name, PlaceName
from rtp_ros.domains.tabletop.goal_tracker import _with_full_name
from rtp_ros.domains.tabletop.learning.cases import read_cases
from rtp_ros.domains.tabletop.learning.lesson_file import read_lessons
from rtp_ros.domains.tabletop.state.actions import Go, Grip, Pick, Place, Use, parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.scene import Compartment, Scene, Size
from rtp_ros.learning.archive import read_archive
from rtp_ros.llm.chat_reply import answer_in
from rtp_ros.report.episodes import read_episodes
from rtp_ros.robot.rulebook import parse_rule, read_rules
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
    "every key": (load_config, (DATA / "config-1.yaml").read_text()),
    "skills": (load_config, (SHARE / "examples" / "skills" / "lab.yaml").read_text()),
    "rules": (read_rules, (DATA / "rules-1.yaml").read_text()),
    "corrections": (read_cases, (DATA / "corrections-1.yaml").read_text()),
}
ODD = [None, "", "nan", "-1", "0", "1e400", "50", "é", "x" * 2000, [], [[]], {}, {"a": 1}, ["a"]]
ODD += ["~x/y", "0,5", "\0", "\x1b[2J", "\ud800", "{", "{x}", "चाय", "a\nb", "9" * 5000, [0, 0, 0]]
MARKS = st.sampled_from(
    [*"[]{},:-&*!|>'\"\\#?%\t\n 0", "<<: ", "*a", "&a ", "---\n", '"\\U', "\xa0"]
)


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
@example(Condition("egg", "handle gently"))
@given(st.builds(Condition, NAMES, PLACES, st.booleans(), *[st.tuples() | st.tuples(NAMES)] * 2))
def test_a_condition_is_read_back_as_it_was_written(condition):
    scene = Scene((), (Compartment(condition.place, Size(0.1, 0.1, 0.1)),))
    assert _with_full_name(Condition.parse(f" {condition}\n".upper()), scene) == condition


@pytest.mark.parametrize("parse", [parse_action, Condition.parse, Hypothesis.parse, parse_rule])
@seeded(max_examples=200)
@given(text=st.text() | st.lists(WORDS, max_size=8).map(" ".join))
def test_any_text_is_refused_or_reads_as_something_stable(parse, text):
    try:
        parsed = parse(text)
    except (ValueError, TaskError, UsageError):
        return
    assert parse(str(parsed)) == parsed


def paths(node, path=()):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield (*path, key)
            yield from paths(node[key], (*path, key))


def with_an_odd_value(content, data):
    *outer, key = data.draw(st.sampled_from(list(paths(content))))
    odd = copy.deepcopy(data.draw(st.sampled_from([*ODD, -1, 1e300, True])))
    functools.reduce(operator.getitem, outer, content)[key] = odd
    return content


@pytest.mark.parametrize("kind", FILES)
@seeded(max_examples=50)
@given(data=st.data())
def test_any_one_odd_value_loads_or_is_refused_with_the_files_name(kind, write, data):
    load, text = FILES[kind]
    content = yaml.safe_load(text)
    file = write(yaml.safe_dump(with_an_odd_value(content, data)))
    try:
        load(file)
    except UsageError as error:
        assert str(error).startswith(f"{file}: ")
        assert len(str(error)) < 600


@pytest.mark.parametrize("kind", FILES)
@seeded(max_examples=6)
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


@pytest.mark.parametrize("kind", ["world", "config", "lessons", "skills"])
@seeded(max_examples=60)
@given(data=st.data())
def test_any_slip_in_a_file_loads_or_is_refused(kind, tmp_path, data):
    load, text = FILES[kind]
    content = bytearray(text.encode())
    slips = st.tuples(st.integers(0, len(content)), MARKS.map(str.encode) | st.binary(max_size=2))
    for at, slip in data.draw(st.lists(slips, min_size=1, max_size=3)):
        content[at : at + 1] = slip
    (file := tmp_path / "file.yaml").write_bytes(content)
    with contextlib.suppress(UsageError):
        load(file)


@seeded(max_examples=100)
@given(data=st.data(), part=st.sampled_from(["manifest.json", "steps.json"]))
def test_any_odd_value_in_an_export_is_read_or_refused(tmp_path, data, part):
    file = tmp_path / "export.zip"
    with zipfile.ZipFile(DATA / "export-1.zip") as old, zipfile.ZipFile(file, "w") as new:
        odd = json.dumps(with_an_odd_value(json.loads(old.read(part)), data))
        for name in old.namelist():
            new.writestr(name, odd if name == part else old.read(name))
    with contextlib.suppress(UsageError):
        read_archive(file)


@seeded(max_examples=100)
@given(data=st.data())
def test_any_odd_value_in_an_episode_is_read_or_refused(write, data):
    lines = list(map(json.loads, (DATA / "episode-1.jsonl").read_text().splitlines()[:2]))
    file = write("\n".join(map(json.dumps, with_an_odd_value(lines, data))), "episode.jsonl")
    with contextlib.suppress(UsageError):
        read_episodes(file)


@seeded(max_examples=200)
@given(st.lists(MARKS | st.sampled_from(['"choices"', "<think>", "</think>", "```"])).map("".join))
def test_any_reply_gives_an_answer_with_its_keys_or_none(text):
    assert (answer := answer_in(text, ["choices"])) == {} or "choices" in answer
