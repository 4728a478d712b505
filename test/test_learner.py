"""Real gradient steps on the real model."""

from dataclasses import replace

import pytest
import torch
from builders import SCENE, SLIPPED, experiences, stow_all

from rtp_ros.core.actions import well_formed_actions
from rtp_ros.core.errors import UsageError
from rtp_ros.core.records import Outcome, Report
from rtp_ros.core.settings import Learning
from rtp_ros.learning.gate import Audit, objection
from rtp_ros.learning.learner import AdapterLearner
from rtp_ros.learning.store import Store, Version
from rtp_ros.models.policy import all_options, policy_logits
from rtp_ros.models.reflector import ModelReflector

NORMALLY, FIRMLY = "pick blue cylinder normally", "pick blue cylinder firmly"
SLIP = experiences((NORMALLY, SLIPPED))


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path, "model", "fingerprint")
    yield store
    store.close()


def learner(pretrained, store, **settings):
    return AdapterLearner(pretrained, store, Learning(**settings), seed=0)


def scores(pretrained):
    """In a new episode, with no working memory."""
    reflector = ModelReflector(pretrained.prior, pretrained.scorer)
    return {str(c.action): c.score for c in reflector.score(stow_all(), well_formed_actions(SCENE))}


def chances(pretrained):
    options = all_options(stow_all())
    logits = policy_logits(pretrained.scorer, options).detach()
    return {str(o.action): p for o, p in zip(options, logits.softmax(0).tolist(), strict=True)}


def test_an_update_changes_the_next_scores_outlives_a_restart_and_rolls_back(pretrained, store):
    before, chances_before = scores(pretrained), chances(pretrained)
    update = learner(pretrained, store).learn(SLIP)
    after = scores(pretrained)
    assert (update.accepted, update.version) == (True, 1)
    assert update.loss_after < update.loss_before
    assert before[NORMALLY] > before[FIRMLY]
    assert after[NORMALLY] < 25 < 50 < after[FIRMLY]
    assert after["pick red box normally"] > before["pick red box normally"] - 15
    assert chances(pretrained)[NORMALLY] < chances_before[NORMALLY] - 0.1
    assert chances(pretrained)[FIRMLY] > chances_before[FIRMLY]

    pretrained.set_weights(pretrained.starting_weights)
    restarted = learner(pretrained, store)
    assert (restarted.adopt(), scores(pretrained)) == (1, after)
    with pytest.raises(UsageError, match="there is no version 7; there is 0, 1"):
        restarted.rollback(7)
    restarted.rollback(0)
    assert (restarted.adopt(), scores(pretrained), store.experiences()) == (2, before, [])


def test_a_slip_casts_no_doubt_on_placing(pretrained, store):
    holding = stow_all(SCENE.moved("blue cylinder", "hand"))
    reflector = ModelReflector(pretrained.prior, pretrained.scorer)
    assert learner(pretrained, store).learn(SLIP).accepted
    _, wide, _ = reflector.score(holding, well_formed_actions(holding.scene))
    assert wide.score > 85


def test_what_was_expected_is_stored_and_causes_no_update(pretrained, store):
    expected = experiences(NORMALLY, "place blue cylinder in wide compartment")
    assert learner(pretrained, store).learn(expected) is None
    assert store.experiences() == expected


@pytest.mark.parametrize("outcome", [Outcome.FAULT, Outcome.UNKNOWN])
def test_a_fault_is_no_lesson(pretrained, store, outcome):
    assert learner(pretrained, store).learn(experiences((NORMALLY, Report(outcome)))) is None
    assert store.experiences() == []


def test_nothing_is_learned_while_frozen_or_disabled(pretrained, store):
    assert learner(pretrained, store, enabled=False).learn(SLIP) is None
    store.set_frozen(True)
    assert learner(pretrained, store).learn(SLIP) is None
    assert pretrained.weights() == pretrained.starting_weights


def test_a_rejected_update_changes_nothing(pretrained, store):
    update = learner(pretrained, store, rate=0.1, steps=3).learn(SLIP)
    assert (update.accepted, update.version, store.versions()) == (False, 0, [])
    assert pretrained.weights() == pretrained.starting_weights


def test_new_starting_adapters_are_trained_again_from_the_records(pretrained, store):
    store.add_experiences(SLIP, version=0, limit=10)
    store.add_version(Version(1, "a slip", "other prompts"), b"weights of no use now")
    assert learner(pretrained, store).adopt() > 1
    assert scores(pretrained)[NORMALLY] < 25


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({}, None),
        ({"loss": float("nan")}, "not finite"),
        ({"loss": 3.0}, "the loss rose"),
        ({"errors": torch.tensor([0.0, 0.9, 0.9, 0.0])}, "2 of 3 cases"),
        ({"untried_scores": torch.zeros(2)}, "moved by 90 points"),
        ({"divergence": 5.0}, "the policy strayed"),
    ],
)
def test_the_gate(change, complaint):
    before = Audit(torch.tensor([1.0, 0.0, 0.0, 0.0]), 2.0, torch.tensor([0.9, 0.9]), 0.0)
    good = replace(before, errors=torch.zeros(4), loss=0.2, divergence=0.5)
    found = objection(before, replace(good, **change))
    assert found is None if complaint is None else complaint in found
