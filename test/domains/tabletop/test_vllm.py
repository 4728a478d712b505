"""Against a real vLLM server, if RTP_VLLM_URL names one. docs/models.md says how to start it."""

import json
import os

import pytest
import torch
from builders import SCENE, SLIPPED, experiences, small_world, stow_all
from commands import rtp

from rtp_ros.domains.tabletop.backends.local import backend_for
from rtp_ros.domains.tabletop.learning.trainer import TabletopTrainer
from rtp_ros.domains.tabletop.models import prompts
from rtp_ros.domains.tabletop.models.policy import all_options
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.library import Reflection, simulate
from rtp_ros.llm.endpoint import Endpoint

URL = os.getenv("RTP_VLLM_URL", "")
pytestmark = [
    pytest.mark.real_time,
    pytest.mark.skipif(not URL, reason="RTP_VLLM_URL is not set"),
]

LINES = [line for option in all_options(stow_all()) for line in prompts.lines(option)]
SLIP = experiences(("pick blue cylinder normally", SLIPPED))


@pytest.fixture
def served(config):
    return config.changed(model={"backend": "vllm"}, vllm={"url": URL, "timeout_s": 300})


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path, ModelId("model", "fingerprint")) as store:
        yield store


def loaded_in(served):
    models = Endpoint(served.vllm, "vllm").client.models.list()
    return {model.id for model in models if model.id.startswith("rtp-")}


def scores(backend):
    scored = backend.reflector().score(stow_all(), well_formed_actions(SCENE))
    return [candidate.score for candidate in scored]


def test_the_server_decides_as_the_local_model_does(served, pretrained):
    backend = backend_for(served)
    with torch.no_grad():
        expected = pretrained.scorer.shifts("policy", LINES)
    assert torch.allclose(backend.scorer.shifts("policy", LINES), expected, atol=0.3)
    assert backend.reader().read("The red box goes in the small one.", SCENE)[0].place == "small"
    assert "pretrained" not in vars(backend)
    backend.close()
    assert not loaded_in(served)


def test_the_heads_change_the_scores_and_no_adapter_in_the_server(served, pretrained, store):
    backend = backend_for(served, pretrained)
    before, loaded = scores(backend), loaded_in(served)
    trainer = TabletopTrainer(backend, store, served.learning)
    assert ReflectiveLearner(trainer, store, served.learning).learn(SLIP).accepted
    assert scores(backend)[1] < before[1] / 2
    assert loaded_in(served) == loaded
    backend.close()


def test_the_nodes_learn_through_the_server_and_leave_nothing_in_it(served, write, tmp_path):
    config = write(f"format: 1\nmodel: {{backend: vllm}}\nvllm: {{url: '{URL}', timeout_s: 300}}")
    world, out = write(small_world(red="hidden: {slippery: true}"), "world.yaml"), tmp_path / "out"
    done = rtp("demo", "--config", config, "--world", world, "--json", out, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    (episode,) = json.loads(out.read_text())["episodes"]
    assert episode["steps"][-1]["adapter_version"] > 0
    assert not loaded_in(served)


def test_the_same_server_as_a_frozen_chat_model(config, write):
    chat = {"name": config.model.name, "url": URL, "timeout_s": 300}
    config = config.changed(model={"backend": "chat"}, chat=chat)
    with Reflection(config) as reflection, simulate(write(small_world())) as robot:
        assert reflection.run(robot, "Put everything away.").success
