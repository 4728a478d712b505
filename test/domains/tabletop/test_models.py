"""The policy and the reflector, with the real language model."""

import subprocess
import sys

import pytest
import torch
from builders import SCENE, stow_all

from rtp_ros.bench.plain import Batched, plain_model
from rtp_ros.bench.speed import score_gap
from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.models.policy import POLICY, ModelPolicy, all_options
from rtp_ros.domains.tabletop.models.pretrained import Pretrained
from rtp_ros.domains.tabletop.models.reflector import ModelReflector
from rtp_ros.domains.tabletop.models.starting import SHIPPED
from rtp_ros.domains.tabletop.skills.registry import variants_of, well_formed_actions
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.llm.lines import ANSWERS
from rtp_ros.llm.settings import Model
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import imagine
from rtp_ros.loop.settings import Planning
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.support.errors import UsageError


def test_cached_batched_lines_give_what_a_plain_forward_pass_gives(pretrained):
    model, options = pretrained.model, all_options(stow_all())
    lines = [line for option in options for line in prompts.lines(option)]
    lines.append(lines[0].removesuffix(":"))  # one that ends inside another

    def plain(role, line):
        model.use(role)
        logits = model.network(torch.tensor([model.encode(line)])).logits[0, -1]
        return torch.stack(
            [logits[model.encode(a)[0]] - logits[model.encode(b)[0]] for a, b in ANSWERS]
        )

    with torch.no_grad():
        expected = torch.stack([plain(POLICY, line) - plain("base", line) for line in lines])
        assert expected.abs().max() > 0.1
        assert torch.allclose(pretrained.scorer.shifts(POLICY, lines), expected, atol=2e-3)


def test_the_tuned_decision_is_the_plain_one(pretrained, config):
    def decide(scorer):
        policy = ModelPolicy(scorer, Planning())
        return imagine(
            policy, ModelReflector(pretrained.prior, scorer), stow_all(), 4, 0, variants_of
        )

    plain = Batched(plain_model.__wrapped__(config.model))
    assert score_gap(decide(pretrained.scorer), decide(plain)) < 0.001


def test_a_reflector_that_borrows_the_model_and_a_learner_import_no_transformers(
    pretrained, tmp_path
):
    script = """
import pathlib, sys
from rtp_ros.config.schema import load_config
from rtp_ros.domains.tabletop.domain import Tabletop
roles = Tabletop().roles(load_config())
roles.borrow_model(str)
roles.reflector()
with Tabletop().learner(roles.backend, pathlib.Path(sys.argv[1])):
    print(roles.backend.fingerprint, "transformers" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert printed.split() == [pretrained.model.fingerprint, "False"]


def test_proposals_are_distinct_well_formed_and_seeded(pretrained):
    policy = ModelPolicy(pretrained.scorer, Planning())
    draws = [tuple(policy.propose(stow_all(), 4, seed)) for seed in (0, 0, 1, 2, 3)]
    assert draws[0] == draws[1]
    assert len(set(draws)) > 2
    assert all(len(set(draw) & set(well_formed_actions(SCENE))) == 4 for draw in draws)
    assert len(policy.propose(stow_all(), 50, 0)) == 6


def test_policy_and_reflector_leave_the_wide_compartment_to_what_needs_it(pretrained):
    holding = stow_all(SCENE.moved("red box", "hand"))
    greedy = ModelPolicy(pretrained.scorer, Planning(temperature=0.01, exploration=0))
    assert str(greedy.propose(holding, 1, 0)[0]) == "place red box in small compartment"
    reflector = ModelReflector(pretrained.prior, pretrained.scorer)
    small, wide, table = reflector.score(holding, well_formed_actions(holding.scene))
    assert small.score > 70 > 20 > max(wide.score, table.score)
    assert wide.feasibility > 0.8 > 0.2 > wide.alignment


def test_the_reflector_expects_a_misfit_to_fail(pretrained):
    holding = stow_all(SCENE.moved("blue cylinder", "hand"))
    reflector = ModelReflector(pretrained.prior, pretrained.scorer)
    small, wide, _ = reflector.score(holding, well_formed_actions(holding.scene))
    assert small.feasibility < 0.2 < 0.8 < wide.feasibility
    assert small.reason == "it does not fit"


@pytest.mark.parametrize(
    "change",
    [
        {"red": "hidden: {slippery: true}"},
        {"red": "hidden: {fragile: true}"},
        {"small": "hidden: {covered: true}"},
    ],
)
def test_a_hidden_property_changes_no_prompt_before_contact(config, world, change):
    def all_prompts(world):
        with SimulatedCell(world, config) as cell:
            scene = cell.observe(Cancel())
        scenes = (scene, scene.moved("red box", "hand"))
        options = [o for one in scenes for o in all_options(Situation(one, world.goal))]
        return [
            (prompts.action_prompt(option), prompts.state_prompt(option.features))
            for option in options
        ]

    plain = all_prompts(world())
    assert len(plain) == 9
    assert all_prompts(world(**change)) == plain


def test_another_architecture_runs_from_a_folder_without_adapters(tiny_model, caplog):
    tiny = Pretrained(Model(name=tiny_model))
    assert "has no starting adapters" in caplog.text
    assert len(ModelPolicy(tiny.scorer, Planning()).propose(stow_all(), 4, 0)) == 4


def test_adapters_of_another_model_are_refused(tiny_model):
    with pytest.raises(UsageError, match="were made for HuggingFaceTB/SmolLM2-135M-Instruct"):
        Pretrained(Model(name=tiny_model, adapters=str(SHIPPED)))


def test_the_shipped_adapters_are_small():
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*")) < 25e6
