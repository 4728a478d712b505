"""`rtp pretrain` on a user's own episodes."""

import json
import re
from dataclasses import replace

import pytest
import safetensors.torch
from text_builders import DOORS, HALL, TASK, experience, scores

from rtp_ros.cli.__main__ import main
from rtp_ros.config.text import TextSettings
from rtp_ros.domains.text.backends import backend_for
from rtp_ros.domains.text.pretraining import reading, run
from rtp_ros.domains.text.pretraining.demonstrations import labelled_steps
from rtp_ros.learning import corrections
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.llm import finetuning
from rtp_ros.llm.drafts import load_taught
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Feedback, Phase, Result, Step, Task
from rtp_ros.report.episode_log import EpisodeLog
from rtp_ros.report.results import step_json
from rtp_ros.support.errors import ErrorCode, UsageError

RED, BLUE, HATCH = DOORS
STEP = {"observation": HALL, "actions": DOORS, "action": BLUE}


def line(task=TASK, **changes):
    return json.dumps({"task": task, "steps": [STEP | changes]})


def read(*sources, **limits):
    return reading.read_demonstrations(sources, TextSettings(**limits))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_line_ending_and_mark_is_read_and_long_texts_are_cut(tmp_path, encoding):
    text = f"\r\n{line()}\r\n  \r\n{line(observation='é' * 80, reflection=[70, 'Fine.'])}"
    (tmp_path / "own.jsonl").write_bytes(text.replace("\\u00e9", "é").encode(encoding))
    first, second = (episode.steps[0] for episode in read(tmp_path, max_observation=50))
    assert (first.action, second.reflection.score) == (BLUE, 70)
    assert second.observation == f"{'é' * 25} [30 characters cut] {'é' * 25}"


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        (line()[:-9], "not valid JSON"),
        ("[1, 2]", "expected one JSON object a line"),
        ("[" * 100_000, "not valid JSON"),
        ("caf\xe9", "not readable text"),
        (line(acton=RED), "steps[0].acton: unknown key; did you mean 'action'?"),
        (line(action="fly"), "steps[0].action: 'fly' is not among the step's actions"),
        (line(actions=[], action="x" * 201), "must have 1 to 200 characters"),
        (line(ratings={RED: [101]}), f"ratings.{RED}: the score must be from 0 to 100"),
        (line(hindsight=[float("nan")]), "steps[0].hindsight"),
        (line(task=" "), "task: it has 0 characters"),
        (json.dumps({"format": 2, "task": TASK, "steps": [STEP]}), "reads format 1, not 2"),
    ],
    ids=lambda text: text[:20],
)
def test_an_error_names_the_file_the_line_and_the_cause(tmp_path, bad, why):
    (file := tmp_path / "own.jsonl").write_bytes(f"{line()}\n\n{bad}\n".encode("latin-1"))
    with pytest.raises(UsageError, match=f"own.jsonl: line 3: .*{re.escape(why)}"):
        read(file)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_STEPS", "MOST_STEPS_AN_EPISODE"])
def test_too_much_is_refused(write, monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 2)
    with pytest.raises(UsageError, match=r"(larger than|the limit is) 2"):
        read(write(json.dumps({"task": TASK, "steps": [STEP] * 3})))


def recorded_steps():
    """The first step is blamed twice, the third is a fault, and the fourth finishes the task."""
    outcomes = Outcome.SUCCEEDED, Outcome.FAILED, Outcome.FAULT, Outcome.SUCCEEDED
    steps = []
    for at, (action, outcome) in enumerate(zip((*DOORS, RED), outcomes, strict=True)):
        evidence = {"observation": f"Room {at}.", "actions": DOORS, "after": f"Room {at + 1}."}
        verdict = experience(action, outcome, index=at).verdict
        later = (replace(steps[0].verdict, score=10 * at),) if at % 2 else ()
        steps.append(Step("", at, (), action, verdict=verdict, hindsight=later, evidence=evidence))
    return steps


def record(folder, steps, task=None):
    log = EpisodeLog(folder / "episodes", 0)
    log.add_task("abc123", task or Task(TASK))
    for step in steps:
        log.add_step(Feedback(Phase.STEP_DONE, "", (), step), b"", [])
    log.add_result(Result(True, ErrorCode.NONE, ""))


def test_records_and_results_give_each_steps_newest_verdict_and_no_fault(tmp_path):
    record(tmp_path, steps := recorded_steps())
    episode = {"task": TASK, "success": True, "steps": list(map(step_json, steps))}
    (tmp_path / "out.json").write_text(json.dumps({"format": 1, "episodes": [episode]}, indent=1))
    before, after = episodes = read(tmp_path)
    assert episodes == read(tmp_path / "out.json") == read(*tmp_path.glob("episodes/*.jsonl"))
    assert [[step.action for step in e.steps] for e in episodes] == [[RED, BLUE], [RED]]
    assert (before.success, before.observation, after.success) == (False, "Room 2.", True)
    first, second = labelled_steps(before)
    assert (first.reflection.score, first.ratings[RED].score) == (steps[0].verdict.score, 30)
    assert second.trace[-1].report.outcome == Outcome.FAILED


def test_an_operators_correction_is_the_newest_verdict(tmp_path):
    record(tmp_path, recorded_steps())
    corrected = corrections.corrected(experience(RED, episode="abc123"), 99, "Keep doing that.")
    with Store(tmp_path, ModelId("model", "fingerprint", "text")) as store:
        store.add_experiences([corrected], 10)
    assert read(tmp_path)[0].steps[0].hindsight == (99, "Keep doing that.")


def test_dry_runs_and_the_table_tops_episodes_teach_nothing(tmp_path):
    record(tmp_path / "dry", recorded_steps(), Task(TASK, dry_run=True))
    with pytest.raises(UsageError, match="dry: it holds no step to learn from"):
        read(tmp_path / "dry")
    record(tmp_path / "arm", [replace(step, evidence={}) for step in recorded_steps()])
    with pytest.raises(UsageError, match="only episodes of the text domain"):
        read(tmp_path / "arm")


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["--demonstrations", "own.jsonl"], "add --domain text"),
        (["--domain", "text", "--corrections", "cases.yaml"], "use --demonstrations"),
        (["--domain", "text", "--demonstrations", "absent.jsonl"], "absent.jsonl: No such file"),
        (["--domain", "text", "--out", f"{__file__}/out"], "no folder that can be written"),
        (["--domain", "txt"], "'txt' is not among"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(words, why, capsys):
    assert main(["pretrain", *words]) == 2
    assert why in capsys.readouterr().err


@pytest.mark.long
def test_a_run_needs_no_java_resumes_and_goes_on_from_the_starting_adapter(
    config, tiny_model, tmp_path, write, monkeypatch, capsys
):
    for name in ("RTP_HOME", "RTP_CACHE", "PATH"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setattr(finetuning, "_STEPS_A_CHECKPOINT", 1)
    monkeypatch.setattr(finetuning, "_WARM_UP_STEPS", 1)
    monkeypatch.setattr(run, "_RATE", 0.02)
    own = write(line(), "own.jsonl")
    settings = write(f"format: 1\ndomain: text\nmodel: {{name: {tiny_model}}}")

    def pretrain(*more, scale="0.08"):
        words = ["--config", settings, "--demonstrations", own, "--scale", scale, *more]
        assert main(["pretrain", *map(str, words)]) == 0
        return capsys.readouterr().err

    def weights(folder):
        return safetensors.torch.load_file(next(tmp_path.glob(f"{folder}/roles/*.safetensors")))

    def margin():
        own = config.changed(model={"name": tiny_model}, text={"critiques": "none"})
        found = scores(backend_for(own))
        return found[BLUE] - max(found[RED], found[HATCH])

    untaught = margin()
    pretrain("--out", tmp_path / "whole")
    taught = load_taught(tmp_path / "whole" / "roles")
    assert taught and all(line.start.startswith(("Good.", "Bad.")) for line in taught)
    next(tmp_path.glob("RTP_CACHE/pretraining/*")).unlink()

    def interrupt(text):
        if text.startswith("step 1 "):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.pretrain(
            config.changed(model={"name": tiny_model}).model, None, 0, 0.08, interrupt, read(own)
        )
    assert "resuming after step 1 of 2" in pretrain()
    whole, resumed = weights("whole"), weights("RTP_HOME/.adapters/*")
    assert all(whole[name].equal(resumed[name]) for name in whole)
    assert margin() != untaught

    assert "going on from" in pretrain("--out", tmp_path / "more", scale="0.02")
    gaps = [float((whole[name] - x).abs().max()) for name, x in weights("more").items()]
    assert 0 < max(gaps) < 0.002
