"""Follows each page of docs/tutorials as a reader would, and checks the output that it shows.

A block that comes after "Save this as `NAME`" is written to that file. An `sh` block is run, and
the `text` block after it is the output to expect, in which `...` stands for anything.
"""

import os
import re
import shlex

import pytest
from commands import RTP, run

from rtp_ros.support.paths import SHARE

TUTORIALS = SHARE / "docs" / "tutorials"
BLOCK = re.compile(r"(?P<prose>.*?)^```(?P<language>\w+)\n(?P<body>.*?)^```$", re.M | re.S)
FILE_NAME = re.compile(r"Save\s+this\s+as\s+`(.+?)`")
NUMBER = r"(\d+(?:\.\d+)?)"
TOLERANCE = 0.05  # the models' arithmetic differs a little from one CPU to another


def assert_shows(printed, shown):
    """Checks that the shown lines were printed, in their order and with nearly their numbers."""
    pieces = re.split(NUMBER, " ".join(shown.split()))
    words = [re.escape(piece).replace(r"\.\.\.", ".*?") for piece in pieces[::2]]
    match = re.search(NUMBER.join(words), " ".join(printed.split()))
    assert match, f"the tutorial shows:\n{shown}\nbut the command printed:\n{printed}"
    expected = pytest.approx([float(number) for number in pieces[1::2]], rel=TOLERANCE)
    assert [float(number) for number in match.groups()] == expected, printed


@pytest.fixture
def checkout(tmp_path):
    """A folder that has the checkout's inputs, and a `./rtp` that runs the code under test."""
    for name in ("assets", "examples"):
        (tmp_path / name).symlink_to(SHARE / name)
    (tmp_path / "rtp").write_text(f'#!/bin/sh\nexec {shlex.join(RTP)} "$@"\n')
    (tmp_path / "rtp").chmod(0o755)
    return tmp_path


@pytest.mark.long
@pytest.mark.parametrize("name", ["task", "objects", "arm"])
def test_a_tutorial_prints_what_it_shows(name, checkout):
    blocks = BLOCK.finditer((TUTORIALS / f"{name}.md").read_text())
    path = os.pathsep.join([str(SHARE), os.getenv("PYTHONPATH", "")])
    commands = 0
    for block in blocks:
        if file := FILE_NAME.search(block["prose"]):
            (checkout / file[1]).write_text(block["body"])
            continue
        output = next(blocks)
        assert (block["language"], output["language"]) == ("sh", "text")
        command = ["sh", "-ec", block["body"]]
        done = run(command, cwd=checkout, env=os.environ | {"PYTHONPATH": path})
        assert done.returncode == 0, done.stderr
        assert_shows(done.stdout, output["body"])
        commands += 1
    assert commands
