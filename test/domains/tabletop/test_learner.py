"""The table-top's learner, with the real model."""

from dataclasses import replace

import pytest
import torch
from builders import SCENE, SLIPPED, experiences, handled, stow_all, thing
from commands import no_room_beyond

from rtp_ros.domains.tabletop.backends.local import backend_for
from rtp_ros.domains.tabletop.learning.cases import read_cases
from rtp_ros.domains.tabletop.learning.trainer import TabletopTrainer
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.scene import COLOURS
from rtp_ros.learning.gate import Audit, objection
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.learning.store import NO_WEIGHTS, ModelId, Store
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Knowledge, Report
from rtp_ros.loop.settings import Learning, Planning
from rtp_ros.support.errors import UsageError

NORMALLY, FIRMLY = "pick blue cylinder normally", "pick blue cylinder firmly"
SLIP = experiences((NORMALLY, SLIPPED))


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path, ModelId("model", "fingerprint")) as store:
        yield store


@pytest.fixture
def backend(config, pretrained):
    return backend_for(config, pretrained)


def learner(backend, store, **settings):
    learning = Learning(**settings)
    return ReflectiveLearner(TabletopTrainer(backend, store, learning), store, learning)


def scores(backend, scene=SCENE):
    """In a new episode, with no working memory and no lessons."""
    reflector = backend.reflector()
    return {
        str(c.action): c.score for c in reflector.score(stow_all(scene), well_formed_actions(scene))
    }


def chances(backend):
    policy = backend.policy(Planning(temperature=1, exploration=0))
    drawn = [str(policy.propose(stow_all(), 1, seed)[0]) for seed in range(100)]
    return {action: drawn.count(action) / 100 for action in (NORMALLY, FIRMLY)}


@pytest.mark.parametrize("lessons", [True, False])
def test_an_update_changes_the_next_scores_outlives_a_restart_and_rolls_back(
    backend, store, lessons
):
    before, chances_before = scores(backend), chances(backend)
    update = learner(backend, store, lessons=lessons).learn(SLIP)
    after = scores(backend)
    assert (update.accepted, update.version) == (True, 1)
    assert update.loss_after < update.loss_before
    assert before[NORMALLY] > before[FIRMLY]
    assert after[NORMALLY] < 25 < 50 < after[FIRMLY]
    assert after["pick red box normally"] > before["pick red box normally"] - 15
    assert chances(backend)[NORMALLY] < chances_before[NORMALLY] - 0.1
    assert chances(backend)[FIRMLY] >= chances_before[FIRMLY]

    backend.use(NO_WEIGHTS)
    restarted = learner(backend, store, lessons=lessons)
    assert (restarted.adopt().adapter_version, scores(backend)) == (1, after)
    assert len(restarted.adopt().lessons) == lessons
    with pytest.raises(UsageError, match="there is no version 7; there is 0, 1"):
        restarted.rollback(7)
    restarted.rollback(0)
    assert (restarted.adopt(), scores(backend), store.experiences()) == (
        Knowledge(2),
        before,
        [],
    )


def test_a_failure_is_trained_on_even_if_its_lesson_is_too_fine_for_a_prompt(backend, store):
    fine = "things over 59 mm wide and under 61 mm wide slip when gripped gently or normally"
    (store.folder / "lessons.yaml").write_text(f"format: 1\nlessons: [{fine}]")
    own = learner(backend, store)
    assert own.learn(SLIP).accepted
    assert scores(backend)[NORMALLY] < 25
    assert own.learn(experiences(FIRMLY, episode="next")) is None


def test_a_slip_casts_no_doubt_on_placing(backend, store):
    holding = stow_all(SCENE.moved("blue cylinder", "hand"))
    reflector = backend.reflector()
    assert learner(backend, store).learn(SLIP).accepted
    _, wide, _ = reflector.score(holding, well_formed_actions(holding.scene))
    assert wide.score > 85


def test_what_was_expected_is_stored_and_causes_no_update(backend, store):
    expected = experiences(NORMALLY, "place blue cylinder in wide compartment")
    assert learner(backend, store).learn(expected) is None
    assert store.experiences() == expected


@pytest.mark.parametrize("outcome", [Outcome.FAULT, Outcome.UNKNOWN])
def test_a_fault_is_no_lesson(backend, store, outcome):
    assert learner(backend, store).learn(experiences((NORMALLY, Report(outcome)))) is None
    assert store.experiences() == []


def test_nothing_is_learned_while_frozen_or_disabled(backend, store):
    assert learner(backend, store, enabled=False).learn(SLIP) is None
    store.set_frozen(True)
    assert learner(backend, store).learn(SLIP) is None
    assert not any(backend.learned.heads.values())


def test_a_rejected_update_changes_nothing(backend, store, monkeypatch):
    monkeypatch.setattr(TabletopTrainer, "vet", lambda _: "the server disagrees")
    update = learner(backend, store).learn(SLIP)
    assert (update.accepted, update.version, len(store.versions())) == (False, 0, 1)
    assert NORMALLY not in update.reason
    assert not any(backend.learned.heads.values())


def test_new_starting_adapters_are_trained_again_from_the_records(backend, store):
    store.add_experiences(SLIP, limit=10)
    store.add_version("a slip", "other prompts", b"weights of no use now")
    assert learner(backend, store).adopt().adapter_version > 2
    assert scores(backend)[NORMALLY] < 25


@pytest.mark.parametrize("lessons", [True, False])
def test_a_rule_reaches_new_objects_and_is_dropped_when_it_expires(backend, store, lessons):
    def gripped_firmly():
        new = [thing(f"{colour} box", (0.045, 0.045, 0.07)) for colour in COLOURS]
        scene = replace(SCENE, objects=tuple(new))
        situation = replace(stow_all(scene), lessons=own.adopt().lessons)
        scored = backend.reflector().score(situation, well_formed_actions(scene))
        rated = {str(c.action): c.score for c in scored}
        return {
            c for c in COLOURS if rated[f"pick {c} box firmly"] > rated[f"pick {c} box normally"]
        }

    own = learner(backend, store, lessons=lessons)
    own.learn(handled(1, "red box"))
    own.learn(handled(2, "green cylinder"))
    own.learn(handled(3, "blue box", slips=True))
    own.learn(handled(4, "blue cylinder", slips=True))
    warned = gripped_firmly()
    assert "blue" in warned
    assert len(warned) <= 3, warned

    own.learn(handled(5, "blue box"))
    own.learn(handled(6, "blue cylinder"))
    assert (own.adopt().lessons, gripped_firmly()) == ((), set())


def test_lessons_alone_change_no_weight_and_a_retest_sets_the_weights_aside(backend, store):
    from_memory = learner(backend, store, weights=False)
    assert from_memory.learn(SLIP) is None
    assert not any(backend.learned.heads.values())
    (lesson,) = from_memory.adopt().lessons

    def judged(**situation):
        reflector = backend.reflector()
        return reflector.score(replace(stow_all(), **situation), [SLIP[0].action])[0]

    assert judged(lessons=(lesson,)).score < 25 < judged().score
    assert judged(lessons=(lesson,)).reason == f"lesson: {lesson.claim}"
    assert learner(backend, store).learn(SLIP).accepted
    assert judged().score < 25 < judged(lessons=(replace(lesson, retest=True),)).score
    assert judged(last_resort=True).score > 25


def test_a_correction_is_learned_once_and_kept_for_pretraining(backend, store):
    own = learner(backend, store)
    own.learn(experiences(NORMALLY))
    for wrong, complaint in (
        (("", 3, 10, ""), "has no step 4"),
        (("other", 0, 10, ""), "no episode 'other'"),
        (("", 0, float("nan"), ""), "from 0 to 100"),
    ):
        with pytest.raises(UsageError, match=complaint):
            own.correct(*wrong)
    assert own.correct("", 0, 5, "it leaves marks")[1].accepted
    assert scores(backend)[NORMALLY] < 15
    assert "it leaves marks" in own.adopt().lessons[0].evidence
    assert own.learn(experiences(FIRMLY, episode="next")) is None
    (case,) = read_cases(store.folder / "corrections.yaml")
    assert (case.action, case.score, case.comment) == (NORMALLY, 5, "it leaves marks")


def test_a_step_that_a_full_disk_refuses_is_stored_with_the_next(backend, store):
    own = learner(backend, store)
    with no_room_beyond(0), pytest.raises(UsageError, match="cannot use the learned state"):
        own.learn(SLIP)
    later = experiences(FIRMLY, episode="later")
    assert own.learn(later).accepted
    assert store.experiences() == [*SLIP, *later]


def test_damaged_weights_are_named_with_the_way_back(backend, store):
    store.add_version("a slip", backend.origin, b"torn")
    with pytest.raises(UsageError, match=r"version 1: .* damaged.*rtp learned rollback"):
        learner(backend, store)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({}, None),
        ({"weights_are_finite": False}, "not finite"),
        ({"loss": float("nan")}, "not finite"),
        ({"loss": 3.0}, "the loss rose"),
        ({"errors": torch.tensor([0.0, 0.9, 0.0, 0.0])}, "1 of 3 cases"),
        ({"drift": 0.9}, "drifted by 90 points"),
        ({"divergence": 5.0}, "the policy strayed"),
        ({"starvation": 7.0}, "the policy collapsed"),
    ],
)
def test_the_gate(change, complaint):
    before = Audit(True, torch.tensor([1.0, 0.0, 0.0, 0.0]), 0.25, 0.0, 0.0, 0.0)
    good = replace(before, errors=torch.zeros(4), loss=0.01, drift=0.05, divergence=0.5)
    found = objection(before, replace(good, **change))
    assert found is None if complaint is None else complaint in found
