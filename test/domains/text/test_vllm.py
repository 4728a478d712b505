"""The vLLM back end, against a stand-in that applies the adapters' files with peft.

If RTP_VLLM_URL names a real server, they run against that too. docs/models.md says how to start it.
"""

import os
from dataclasses import replace

import pytest
import torch
from servers import PeftServer, json_server
from text_builders import DOORS, HALL, SITUATION, Doors, attempt, experience, play, scores

from rtp_ros.domains.text.backends import backend_for, local
from rtp_ros.domains.text.domain import Text
from rtp_ros.domains.text.monitor import PlainMonitor
from rtp_ros.domains.text.prompts import PROMPT_VERSION, context
from rtp_ros.domains.text.starting import ROLES
from rtp_ros.library import Reflection
from rtp_ros.llm import output_adapter
from rtp_ros.llm.adapter_folder import write_manifest
from rtp_ros.llm.endpoint import Endpoint
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.output_adapter import OutputAdapter
from rtp_ros.llm.text_model import POLICY, Query
from rtp_ros.loop.outcomes import Outcome

URL = os.getenv("RTP_VLLM_URL", "")
REAL = [pytest.mark.real_time, pytest.mark.skipif(not URL, reason="RTP_VLLM_URL is not set")]
RED, BLUE, HATCH = DOORS

pytestmark = pytest.mark.filterwarnings("ignore:.*tie_word_embeddings")


@pytest.fixture(scope="module", params=["stand-in", pytest.param("real", marks=REAL)])
def served(request, config, tmp_path_factory):
    config = config.changed(domain="text", model={"backend": "vllm"}, text={"critiques": "none"})
    if request.param == "real":
        yield config.changed(vllm={"url": URL, "timeout_s": 300})
        return
    name, folder = request.getfixturevalue("tiny_llama"), tmp_path_factory.mktemp("adapters")
    model = LanguageModel(name, "cpu")
    torch.manual_seed(0)
    model.add_adapter(ROLES, rank=3)
    for parameter in model.parameters(ROLES):
        torch.nn.init.normal_(parameter, std=0.1)
    model.save_adapter(ROLES, folder / ROLES)
    write_manifest(folder, name, model.fingerprint, PROMPT_VERSION, 0)
    with json_server(PeftServer(name)) as url:
        yield config.changed(model={"name": name, "adapters": str(folder)}, vllm={"url": url})


@pytest.fixture(scope="module")
def trainer(served):
    """The learner's back end, which also holds the model."""
    yield (backend := backend_for(served))
    backend.close()


@pytest.fixture
def node(served):
    yield (backend := backend_for(served))
    backend.close()


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RTP_CACHE", str(tmp_path / "cache"))


def loaded_in(served):
    models = Endpoint(served.vllm, "vllm").client.models.list()
    return {model.id for model in models if model.id.startswith("rtp-")}


def surprise(backend, action, episode):
    """Opposite verdicts on two observations that the head reads alike, so that LoRA is trained."""
    outcomes = [Outcome.FAILED, Outcome.SUCCEEDED][:: 1 if scores(backend)[action] > 50 else -1]
    return [
        experience(action, outcome, episode, index, before)
        for index, (outcome, before) in enumerate(zip(outcomes, (HALL, HALL.upper()), strict=True))
    ]


def test_a_node_plays_all_three_roles_without_the_model(served, node, monkeypatch):
    monkeypatch.delattr(local, "LanguageModel")
    policy = node.policy(served.planning)
    assert len(set(policy.propose(SITUATION, 2, 0)) & set(DOORS)) == 2
    assert 0 < len(policy.propose(replace(SITUATION, actions=()), 2, 0)) <= 2
    assert node.monitor().judge(attempt(RED)).critique
    assert node.origin and all(0 < score < 100 for score in scores(node).values())
    assert loaded_in(served)
    node.close()
    assert not loaded_in(served)


def test_logits_and_shifts_are_the_local_models_for_any_number_of_options(trainer, node):
    model = trainer.local
    query = Query(model.encode(context(SITUATION)), tuple(range(1000, 1300)))
    state, up = model.states([query.prompt]), model.directions.of(query.options[:1]).T
    weights = output_adapter.saved({POLICY: OutputAdapter(up, 5 * state / state.square().sum())})
    for one in (model, node):
        one.use(weights)
    (expected,), (found,) = model.logits(POLICY, [query]), node.model.logits(POLICY, [query])
    assert float(expected.shift[0]) == pytest.approx(5, abs=0.01)
    assert torch.allclose(found.shift, expected.shift, atol=0.4)
    assert (found.starting - expected.starting).std() < 0.2


def test_an_update_is_checked_served_and_replaces_the_one_before(served, trainer, node, tmp_path):
    with Text().learner(trainer, tmp_path) as learner:
        before = scores(node)
        update = learner.learn(surprise(node, RED, "one"))
        assert update.accepted, update.reason
        first = {name for name in loaded_in(served) if "roles" not in name}
        node.use(learner.trainer.weights())
        assert abs(scores(node)[RED] - before[RED]) > 25
        in_process = backend_for(served.changed(model={"backend": "local"}))
        in_process.local = trainer.local
        in_process.use(learner.trainer.weights())
        assert scores(node) == pytest.approx(scores(in_process), abs=8)

        update = learner.learn(surprise(node, HATCH, "two"))
        assert update.accepted, update.reason
        assert (len(first), len(loaded_in(served) - first), loaded_in(served) & first) == (
            2,
            3,
            set(),
        )
        assert node.reflector().score(SITUATION, ["wait"]), "it loads its old adapter again"


def test_an_update_that_the_server_gets_wrong_is_rejected(served, trainer, tmp_path, monkeypatch):
    honest = type(trainer.model)._served

    def weakened(model, role, adapter, *more):
        return honest(model, role, adapter._replace(up=adapter.up / 4), *more)

    monkeypatch.setattr(type(trainer.model), "_served", weakened)
    with Text().learner(trainer, tmp_path) as learner:
        update = learner.learn(surprise(trainer, RED, "one"))
    assert (update.accepted, "the server's log-odds are" in update.reason) == (False, True)
    assert all("roles" in name for name in loaded_in(served))


@pytest.mark.long
def test_episodes_learn_through_the_server(served):
    with Reflection(served) as reflection:
        reflection._parts.monitor = PlainMonitor()  # a random model's praise would teach nothing
        habit = play(reflection, Doors("none", DOORS[:2]), 1)[1][0].action
        (right,) = {RED, BLUE} - {habit}
        play(reflection, Doors(right, DOORS[:2]))
        result, steps = play(reflection, Doors(right, DOORS[:2]))
    assert (result.success, [step.action for step in steps]) == (True, [right])
