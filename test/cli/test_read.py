"""`rtp read`."""

import json

import pytest
from builders import small_world

from rtp_ros.cli.__main__ import main


@pytest.mark.parametrize(
    ("flags", "second"), [([], []), (["--conversation"], ["red box in small"])]
)
def test_each_line_gets_a_reading(reader, write, tmp_path, monkeypatch, flags, second):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    lines, out = tmp_path / "lines.txt", tmp_path / "out.json"
    lines.write_text("Put the red box away.\r\n\r\nPut it in the small one.\r\n", "utf-16")
    world = write(small_world())
    assert (
        main(["read", "--lines", str(lines), "--world", str(world), "--json", str(out), *flags])
        == 0
    )
    first, other = json.loads(out.read_text())["readings"]
    assert (first["conditions"], first["error_msg"]) == (["red box in cupboard"], "")
    assert (other["conditions"], bool(other["error_msg"])) == (second, not second)
