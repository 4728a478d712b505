"""The line scorer on small random models, against their plain forward passes."""

import functools

import pytest
import torch
import transformers

from rtp_ros.llm.fingerprint import stored_fingerprint
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.lines import ANSWERS, BASE, RANK, TOP_LAYERS, LineScorer
from rtp_ros.llm.remote_scorer import RemoteScorer, answer

LINES = ["Pick the red box firmly:", "Pick the red box gently:", "Pick the red", "It is inside."]
SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 6, "head_dim": 16}
SIZES |= {"num_attention_heads": 2, "num_key_value_heads": 1, "initializer_range": 0.2}
SHAPES = {
    "llama": SIZES,
    "gemma3_text": SIZES | {"layer_types": ["sliding_attention", "full_attention"] * 3},
    "gpt2": {"n_embd": 32, "n_layer": 6, "n_head": 2, "initializer_range": 0.2},
    "bloom": {"hidden_size": 32, "n_layer": 6, "n_head": 2, "initializer_range": 0.2},
}


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory, config):
    tokenizer = transformers.AutoTokenizer.from_pretrained(config.model.name, local_files_only=True)

    @functools.cache
    def folder_of(kind):
        folder = tmp_path_factory.mktemp(kind)
        tokenizer.save_pretrained(folder)
        torch.manual_seed(0)
        shape = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **SHAPES[kind])
        transformers.AutoModelForCausalLM.from_config(shape).bfloat16().save_pretrained(folder)
        return str(folder)

    return folder_of


def adapted(folder):
    """Returns a scorer with a random adapter, as the nodes would load it."""
    scorer = LineScorer(LanguageModel(folder, "cpu", adapted_layers=TOP_LAYERS))
    scorer.add_adapter("role")
    for parameter in scorer.model.parameters("role"):
        parameter.data.normal_(std=0.1)
    return scorer


@pytest.mark.parametrize("kind", SHAPES)
@torch.no_grad()
def test_shifts_are_those_of_the_model_as_transformers_loads_it(folder_of, kind):
    scorer, plain = adapted(folder_of(kind)), LanguageModel(folder_of(kind), "cpu")
    plain.add_adapter(BASE, 1, 1)
    plain.add_adapter("role", RANK, TOP_LAYERS)
    plain.set_weights("role", scorer.model.weights("role"))
    yes, no = ([plain.encode(pair[at])[0] for pair in ANSWERS] for at in (0, 1))

    def log_odds(role, line):
        plain.use(role)
        logits = plain.network(torch.tensor([plain.encode(line)])).logits[0, -1]
        return logits[yes] - logits[no]

    expected = torch.stack([log_odds("role", line) - log_odds(BASE, line) for line in LINES])
    assert expected.abs().max() > 0.1
    assert torch.allclose(scorer.shifts("role", LINES), expected, atol=1e-3)


def test_a_second_role_runs_only_the_top_layers_on_lines_that_another_has_read(folder_of):
    scorer, calls = adapted(folder_of("llama")), []
    scorer.add_adapter("second")
    for at, layer in enumerate(scorer.model.layers):
        layer.register_forward_hook(lambda *_, at=at: calls.append(at))
    scorer.shifts("role", LINES)
    assert calls == [0, 1, 2, 3, 4, 5, 2, 3, 4, 5]
    scorer.shifts("second", LINES[:2])
    assert calls[10:] == [2, 3, 4, 5]


def test_a_remote_scorer_gets_the_very_same_numbers(folder_of):
    scorer = adapted(folder_of("llama"))
    remote = RemoteScorer(functools.partial(answer, scorer))
    assert torch.equal(remote.shifts("role", LINES), scorer.shifts("role", LINES))


def test_the_stored_fingerprint_is_the_loaded_models_or_none(folder_of, tmp_path):
    llama = folder_of("llama")
    assert stored_fingerprint(llama) == LanguageModel(llama, "cpu").fingerprint
    assert stored_fingerprint(folder_of("gpt2")) is None
    assert stored_fingerprint("~nobody-at-all/" + 300 * "x") is None
    (tmp_path / "model.safetensors").write_text("damaged")
    assert stored_fingerprint(str(tmp_path)) is None
