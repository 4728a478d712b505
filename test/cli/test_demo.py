"""Whole runs of `rtp demo`: eight processes, DDS, and the real model.

They run the plain world, which is quicker. `test_demo_scene.py` plays the default one.
"""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest
from builders import small_world
from commands import RTP, background, eventually, nodes_of, rtp
from recordings import logged

from rtp_ros.bench import episodes
from rtp_ros.ros.stack import NODES
from rtp_ros.sim.world import DEFAULT_WORLD

PLAIN = "demo", "--world", DEFAULT_WORLD


@pytest.mark.long
@pytest.mark.real_time
def test_the_demo_slips_learns_recovers_and_agrees_with_the_in_process_route(config, tmp_path):
    watched = ["--video", tmp_path / "demo.mp4"]
    watched += ["--rerun", tmp_path / "demo.rrd"] if find_spec("rerun") else []
    done = rtp(*PLAIN, *watched, "--json", tmp_path / "demo.json", timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    (over_ros,) = json.loads((tmp_path / "demo.json").read_text())["episodes"]
    assert (over_ros["success"], over_ros["believed_success"], over_ros["fit"]) == (True, True, 1)
    slip = next(step for step in over_ros["steps"] if not step["ok"])
    assert (slip["verdict"]["cause"], slip["update"]["accepted"]) == ("slipped", True)
    assert over_ros["steps"][-1]["adapter_version"] > 0
    assert "blue box is slippery; blue cylinder is slippery" in done.stdout
    assert "update to adapters v1" in done.stdout
    assert done.stdout.index("  lesson: blue") < done.stdout.index("Succeeded in")
    assert "Lesson: blue things slip when gripped gently or normally" in done.stdout

    page = Path(done.stdout.split()[-1].removeprefix("file://")).read_text()
    assert page.count("<img") == page.count(' data-at="') == len(over_ros["steps"])
    assert '<video src="data:video/mp4;base64,' in page
    if find_spec("rerun"):
        rows = logged(tmp_path / "demo.rrd")
        assert len(rows["/learning/scores/judged"]) == len(over_ros["steps"])
        assert all(len(rows[path]) > 5 for path in ("/camera", "/detections", "/candidates"))
        assert max(len(own) for path, own in rows.items() if "/arm/" in path) > 50

    (in_process,) = episodes.worlds([DEFAULT_WORLD], config, "full", 0)
    assert over_ros["final"] == in_process["final"]
    for ours, theirs in zip(over_ros["steps"], in_process["steps"], strict=True):
        assert all(ours[key] == theirs[key] for key in ("action", "ok", "adapter_version"))
        scores = [{c["action"]: c["score"] for c in step["candidates"]} for step in (ours, theirs)]
        assert scores[0] == pytest.approx(scores[1], abs=0.05)


def test_ctrl_c_during_start_up_leaves_no_process(tmp_path):
    with background([*RTP, *PLAIN], tmp_path / "log", until="Starting") as demo:
        nodes = eventually(lambda: len(found := nodes_of(demo)) == len(NODES) and found)
    assert demo.returncode == 130
    assert not any(node.is_running() for node in nodes.values())
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_a_bad_world_or_a_missing_model_gives_one_message(write, tmp_path):
    for arguments, complaint in (
        (["--world", write(small_world(red="mass: heavy"))], "objects[0].mass"),
        (["--world", tmp_path / "absent.yaml"], "No such file"),
        (["--config", write("format: 1\narm: {tool_frame: tip}", "arm.yaml")], "no link 'tip'"),
        (["--model", tmp_path / "absent"], "cannot load the model"),
    ):
        done = rtp(*PLAIN, *arguments)
        (line,) = done.stderr.splitlines()
        assert done.returncode == 2
        assert complaint in line


def test_send_names_what_it_cannot_send():
    for arguments, status, complaint in (
        (["caf\udce9"], 2, "is not UTF-8 text"),
        (["tidy up", "--max-steps", "70000"], 2, "from 0 to 65535"),
        (["tidy up", "--wait", "1", "--namespace", "nobody"], 1, "no stack is active in nobody"),
    ):
        done = rtp("send", *arguments)
        assert (done.returncode, complaint in done.stderr) == (status, True)


@pytest.mark.long
def test_a_node_that_dies_at_start_up_gives_one_message(write):
    done = rtp(*PLAIN, "--config", write("format: 1\nmodel: {device: 'cuda:99'}"))
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "node died: " in line
    assert "cuda:99" in line
