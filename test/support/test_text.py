"""Files and names as people type them, and control characters on their way to a terminal."""

import io
import logging
import sys

import pytest
from builders import DATA, SMALL_WORLD, small_world

from rtp_ros.cli.__main__ import main
from rtp_ros.cli.display import Display
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.perception.outside import plain_name
from rtp_ros.robot.rulebook import parse_rule
from rtp_ros.sim.world import load_world
from rtp_ros.support.files import read_yaml, write_yaml
from rtp_ros.support.terminal import escaped_output

NAMES = {
    "Baker\u2019s Tin": "baker's tin",
    "चाय": "चाय",
    "น้ำชา": "น้ำชา",
    "茶碗": "茶碗",
    "Чашка": "чашка",
    "قهوه\u200cجوش": "قهوه\u200cجوش",
    "\u200btea\u2011pot\u200f": "tea-pot",
}


@pytest.mark.parametrize(("typed", "name"), NAMES.items())
def test_a_name_is_the_same_on_every_way_in(typed, name, write):
    world = load_world(write(small_world(red=f"name: {typed}", more=f"goal: [{typed} in wide]")))
    assert world.scene.find(name) and world.goal == (Condition(name, "wide"),)
    assert parse_rule(f"{typed} not in wide").subject == plain_name(typed) == name
    assert Hypothesis.parse(f"things like the {typed} slip when picked").things.like == (name,)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_tabs_odd_spaces_and_curly_quotes_change_nothing(encoding, write):
    file = write(text := SMALL_WORLD.replace("wide", "슠 선반"))  # 슠 is C2 A0 in UTF-16
    expected = read_yaml(file)
    text = text.replace("format: 1", "format:\xa01\t# a comment\t").replace("\n  ", "\n\t")
    text = text.replace("Put everything away.", "\u201cPut everything away.\u201d")
    file.write_bytes(text.replace("name: ", "name:\u3000").encode(encoding))
    assert read_yaml(file) == expected


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (small_world(red="mass: 0,2"), "objects[0].mass: a comma parts '0' from '2'; write a dec"),
        (SMALL_WORLD.replace("0.04, 0.04, 0.08", "0,04, 0,04, 0,08"), "not a comma"),
        ("format: 1\nplanning:\n  temperature: 1,5", "found '1,5'; write a decimal point"),
        ("format: 1\nworkcell: {table_x: [0,2, 0,8]}", "not a comma"),
        (small_world(red="name: salt, coarse"), "parts 'salt' from 'coarse'; give that a value"),
        (small_world(red="mass: "), "objects[0].mass: the key has no value"),
        ("format: 1\nmodel: {name: ~models/smol}", "model.name: '~models/smol' is in no user's"),
        ("format: 1\narm: {urdf: ~robots/arm.urdf}", "did you mean '~/robots/arm.urdf'?"),
        ("format: 1\narm: {profile: ~arms/own.yaml}", "arm.profile: '~arms/own.yaml' is in no"),
        ("format: 1\n# \x1b[2J", "line 2: delete the control character '\\x1b'"),
        ('format: 1\nmodel: {name: "a\\0"}', "model.name: 'a\\x00' has an escape"),
        ("format: 1\narm:\n  gripper:\n\tspeed: 1", "line 4: it is indented with a tab"),
        ('format: 1\n"\\e[2J": 1', "\\x1b[2J: unknown key"),
        (small_world(red='name: "a\\x9bb"'), "must be 1 to 40 letters"),
    ],
    ids=range(14),
)
def test_a_slip_of_the_keyboard_is_named(text, complaint, write, capsys):
    assert main(["check", str(write(text))]) == 2
    assert complaint in capsys.readouterr().err


def test_what_is_written_reads_back_whatever_its_spaces_and_quotes(tmp_path):
    texts = ["verre:\xa0fragile", "a\u3000#1", "\u201csaid\u201d", "a\tb\x1b"]
    write_yaml(file := tmp_path / "file.yaml", "", {"texts": texts})
    assert read_yaml(file)["texts"] == ["verre: fragile", "a #1", *texts[2:]]


def test_another_encoding_is_refused_by_its_line(write, capsys):
    (file := write("")).write_bytes("format: 1\n# café".encode("cp1252"))
    assert main(["check", str(file)]) == 2
    assert "line 2: not readable text; save it as UTF-8" in capsys.readouterr().err


def test_a_stored_control_character_is_listed_as_text(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("RTP_HOME", str(tmp_path))
    (file := tmp_path / "a\x1b[31m\rb.zip").write_bytes((DATA / "export-1.zip").read_bytes())
    assert main(["learned", "import", str(file)]) == main(["learned"]) == 0
    assert capsys.readouterr().out.count("imported from a\\x1b[31m\\rb.zip") == 2


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_our_colours_and_progress_bars_reach_the_terminal_and_nothing_else(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stdout", out := Terminal())
    monkeypatch.setattr(sys, "stderr", errors := Terminal())
    with escaped_output():
        Display().show_instruction("\x1b]0;title\x9b2J\u202e")
        logging.lastResort.handle(logging.makeLogRecord({"msg": "\x1b[2J"}))
        print("\r 50%", "\x1b[A", sep="", file=sys.stderr)
    assert out.getvalue() == "\x1b[1mInstruction  \x1b[0m\\x1b]0;title\\x9b2J\\u202e\n"
    assert errors.getvalue() == "\\x1b[2J\n\r 50%\x1b[A\n"
