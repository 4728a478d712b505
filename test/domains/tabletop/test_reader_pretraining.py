"""The reader's training data, and a run of it that is cut short."""

import itertools
import json

import pytest
from commands import rtp

from rtp_ros.domains.tabletop.instructions.accounting import check_words
from rtp_ros.domains.tabletop.instructions.parse import Parse, Role
from rtp_ros.domains.tabletop.pretraining.reader import alfred
from rtp_ros.domains.tabletop.pretraining.reader.curriculum import Curriculum
from rtp_ros.domains.tabletop.pretraining.reader.names import read_names
from rtp_ros.support.errors import UsageError


def record(sentence, task=alfred.PLAIN):
    labels = {"object": "Mug", "place": "Sink", "sliced": False, "objects": ["Mug"]}
    return alfred.Record(sentence=sentence, type=task, **labels)


def test_the_grammars_own_labels_account_for_every_word():
    for one in itertools.islice(Curriculum(read_names(), ["zebra"], [], 0).examples(1), 1000):
        if one.edges and all(any(node in edge for edge in one.edges) for node in one.nodes):
            roles = [dict.fromkeys(own, 1.0) for own in one.roles]
            check_words(Parse(one.words, roles, one.nodes, dict.fromkeys(one.edges, 1.0)), ())


def test_a_line_that_goes_badly_is_drawn_more_often():
    curriculum = Curriculum(read_names(), ["zebra"], [], 0)
    plain = list(itertools.islice(curriculum.examples(0), 2000))

    def is_hard(example):
        return any("{pushing}" in line for line in example.lines)

    for example in plain * 5:
        curriculum.note(example, 8.0 * is_hard(example))
    drawn = [one for batch in itertools.islice(curriculum.hard_batches(1), 15) for one in batch]
    assert sum(map(is_hard, drawn)) / len(drawn) > 2 * sum(map(is_hard, plain)) / len(plain)


def test_peoples_sentences_are_labelled_by_their_tasks():
    rinsing = [record("Put a rinsed mug in the sink", "pick_clean_then_place_in_recep")] * 20
    moving = [record("Move a mug from the desk to the sink by the door.")] * 20
    placings, refusals = alfred.examples(
        [*moving, *rinsing, *[record("put a mug in the sink")] * 20]
    )
    assert {f"{a} {link} {b}" for a, link, b in placings[0].edges} == {
        "a mug at the desk",
        "a mug goes the sink",
        "the sink at the door",
    }
    assert [roles == {Role.UNKNOWN} for roles in refusals[0].roles].index(True) == 2


def test_a_file_that_is_not_alfreds_is_named(tmp_path):
    (tmp_path / "odd.jsonl").write_text(json.dumps({"sentence": "hello"}))
    with pytest.raises(UsageError, match=r"odd.jsonl.*type"):
        alfred.read_records(tmp_path / "odd.jsonl")


@pytest.mark.long
def test_a_reader_is_trained_resumed_and_used(tmp_path, monkeypatch, write):
    monkeypatch.setenv("RTP_CACHE", str(tmp_path / "cache"))
    logs = [rtp("pretrain", "--reader", "--scale", 0.001, "--out", tmp_path / n) for n in "ab"]
    assert [done.returncode for done in logs] == [0, 0], logs[0].stderr
    assert "resuming after step 3" in logs[1].stderr
    for name in ("parser.safetensors", "matcher.safetensors", "pairs.json"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    config = write(f"format: 1\nmodel: {{reader: {tmp_path / 'a'}}}")
    read = rtp("read", "Put everything away.", "--config", config)
    assert read.returncode == 0, read.stderr
    assert "in cupboard" not in read.stdout  # three steps teach nothing
