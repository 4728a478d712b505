"""Episodes on disk, and the page that is made of them."""

import json
import re
from dataclasses import replace

import pytest
from builders import SLIPPED, experiences

from rtp_ros.cli.__main__ import main
from rtp_ros.loop.records import Candidate, Exchange, Feedback, Phase, Result, Step, Task
from rtp_ros.report.curve import curves
from rtp_ros.report.episode_log import EpisodeLog
from rtp_ros.report.episodes import read_episodes
from rtp_ros.report.results import step_json
from rtp_ros.support.errors import ErrorCode

MARKUP = "<script>alert('{{ 7 * 7 }}')</script>"
(SLIP,), (PICK,) = (
    experiences(("pick red box normally", SLIPPED)),
    experiences("pick red box firmly"),
)


def record(folder, *episodes, frames_mb=1.0):
    log = EpisodeLog(folder / "episodes", frames_mb)
    for number, steps in enumerate(episodes):
        log.add_task(f"id{number}", Task(MARKUP))
        for index, judged in enumerate(steps):
            candidates = (Candidate(judged.action, 80.0, reason=MARKUP),)
            step = Step("", index, candidates, judged.action, verdict=judged.verdict)
            log.add_step(Feedback(Phase.STEP_DONE, "", (), step), b"J" * 300, [MARKUP])
        log.add_result(Result(True, ErrorCode.NONE, MARKUP))


def test_the_page_stands_alone_and_text_stays_text(tmp_path):
    record(tmp_path, [SLIP, SLIP, PICK], [PICK])
    assert main(["report", str(tmp_path), "--out", str(tmp_path / "page.html")]) == 0
    page = (tmp_path / "page.html").read_text()
    assert ("<script" in page, "&lt;script&gt;alert(&#39;{{ 7 * 7 }}" in page) == (False, True)
    assert {link[:5] for link in re.findall(r'src="(.*?)"', page)} == {"data:"}
    assert (page.count("<article"), page.count("<img"), page.count("<svg")) == (4, 4, 1)
    assert [point.failures for point in curves(read_episodes(tmp_path))[""]] == [2, 0]


def test_the_oldest_frames_make_room_across_restarts(tmp_path):
    record(tmp_path, [PICK] * 3, frames_mb=0.001)
    record(tmp_path, [], [PICK] * 2, frames_mb=0.001)
    kept = [[bool(e.frame(at)) for at in range(len(e.steps))] for e in read_episodes(tmp_path)]
    assert [frames for frames in kept if frames] == [[False, False, True], [True, True]]


def test_a_record_that_was_cut_off_is_shown_as_far_as_it_goes(tmp_path):
    record(tmp_path, [SLIP, PICK])
    (file,) = tmp_path.glob("episodes/*.jsonl")
    file.write_text("\n".join(file.read_text().splitlines()[:3])[:-20])
    (episode,) = read_episodes(file)
    assert (episode.success, len(episode.steps)) == (None, 1)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ({"format": 2, "episodes": []}, "this release reads format 1, not 2"),
        ({"format": 1, "episodes": [{"steps": [{}]}]}, "episodes[0].steps[0].action"),
        ({"format": 1, "episodes": []}, "it holds no episode"),
        ([], "expected keys and values"),
    ],
)
def test_a_bad_source_is_named(content, complaint, write, capsys):
    assert main(["report", str(write(json.dumps(content), "results.json"))]) == 2
    assert complaint in capsys.readouterr().err


def test_a_text_benchmarks_results_show_what_was_seen_asked_and_answered(tmp_path):
    def marked(name):
        return f"<b>{name}</b>"

    verdict = replace(SLIP.verdict, critique=marked("verdict"))
    step = Step(
        "",
        0,
        (Candidate(marked("action"), 80.0, reason=marked("critique")),),
        marked("action"),
        verdict=verdict,
        hindsight=(replace(verdict, critique=marked("hindsight")),),
        transcript=(Exchange(marked("role"), marked("prompt"), marked("reply")),),
        evidence={name: marked(name) for name in ("observation", "detail", "after")},
    )
    # Two deployments of three games, in which the seed chooses the game.
    episodes = [
        {"task": marked("task"), "seed": 7 + n % 3, "number": n % 3, "steps": [step_json(step)] * n}
        for n in range(6)
    ]
    (results := tmp_path / "twc.json").write_text(json.dumps({"format": 1, "episodes": episodes}))
    assert main(["report", str(results), "--out", str(tmp_path / "page.html")]) == 0
    page = (tmp_path / "page.html").read_text()
    shown = set(re.findall(r"&lt;b&gt;(\w+)&lt;/b&gt;", page))
    assert shown == {
        "task", "observation", "action", "critique", "detail", "after", "verdict", "hindsight",
        "role", "prompt", "reply",
    }  # fmt: skip
    assert ("<b>" in page, 'class="aspect"' in page) == (False, False)
    assert '<details class="transcript">' in page
    assert [point.failures for point in curves(read_episodes(results))[""]] == [1.5, 2.5, 3.5]
