"""`rtp bench --video`."""

import json
from pathlib import Path

import pytest
from builders import small_world
from commands import rtp

from rtp_ros.bench.options import SuiteOptions
from rtp_ros.cli.__main__ import main
from rtp_ros.report.video_index import read_index


@pytest.mark.long
def test_filming_changes_no_result(write, tmp_path):
    world, runs = write(small_world(more="goal: [red box in small]\n")), []
    for more in ([], ["--video", tmp_path / "new" / "run.mp4"]):
        out = tmp_path / "results.json"
        done = rtp("bench", "worlds", world, "--method", "classical", "--json", out, *more)
        assert done.returncode == 0, done.stderr
        (episode,) = json.loads(out.read_text())["episodes"]
        steps = [step | {"decide_s": 0} for step in episode["steps"]]
        runs.append(episode | {"episode_id": "", "steps": steps})
    assert runs[0] == runs[1] and runs[0]["success"]
    pick, place = read_index(out).starts_s[episode["episode_id"]]
    assert place - pick > 3


@pytest.mark.parametrize("suite", ["perception", "tidybot", "meaning", "household --repeated"])
def test_a_suite_without_a_scene_names_those_that_have_one(suite, tmp_path, capsys):
    assert main(["bench", *suite.split(), "--video", str(tmp_path / "run.mp4")]) == 2
    assert "no scene for --video; these do: worlds, cupboard" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "name", "cause"),
    [
        ("bench cupboard --video", "world.yaml", "must end in .mp4"),
        ("bench cupboard --video", "folder.mp4", "is a folder"),
        ("demo --video", "file/run.mp4", "File exists"),
        ("demo --video", "n" * 300 + ".mp4", "too long"),
        ("up sim --rerun", "run.mp4", "must end in .rrd"),
    ],
)
def test_a_bad_path_is_refused_before_the_run(command, name, cause, tmp_path, capsys):
    (tmp_path / "folder.mp4").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match="2"):
        main([*command.split(), str(tmp_path / name)])
    assert cause in capsys.readouterr().err


def test_the_first_seed_is_filmed_or_all_that_are_named():
    def filmed(**asked):
        options = SuiteOptions("cupboard", **asked)
        return [seed for seed in range(3, 6) if options.films(seed, range(3, 6))]

    assert filmed() == []
    assert filmed(video=Path("run.mp4")) == [3]
    assert filmed(video=Path("run.mp4"), seeds=range(3, 6)) == [3, 4, 5]
