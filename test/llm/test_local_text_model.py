"""Logits and writing, against transformers' own."""

import contextlib

import pytest
import safetensors.torch
import torch
from text_builders import exact_model

from rtp_ros.learning.store import NO_WEIGHTS
from rtp_ros.llm import output_adapter
from rtp_ros.llm.checkpoint import Checkpoint
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.output_adapter import OutputAdapter
from rtp_ros.llm.text_model import POLICY, REFLECTOR, Query
from rtp_ros.support.errors import UsageError

UP, DOWN = torch.ones(32, 2), torch.ones(2, 32)


@pytest.fixture
def model(tiny_llama):
    yield (model := exact_model(tiny_llama))
    model.use(NO_WEIGHTS)
    model.forget_prompts()


def greedy(model, prompt, count):
    written = model.network.generate(torch.tensor([prompt]), max_new_tokens=count, do_sample=False)
    return tuple(written[0, len(prompt) :].tolist())


@contextlib.contextmanager
def counted_passes(model):
    passes = []
    with model.network.get_decoder().register_forward_hook(lambda *_: passes.append(1)):
        yield passes


def test_drafts_save_passes_and_never_change_what_is_written(model, monkeypatch):
    prompts = [model.encode(text) for text in ("The door is", "A red box lies on the")]
    replies = [greedy(model, prompt, 12) for prompt in prompts]
    counts = []
    for drafts in ([], replies, [reply[:4] + reply[:3:-1] for reply in replies]):
        model.forget_prompts()
        prefixes = [(), *(draft[:at] for draft in drafts for at in range(1, 12))]
        monkeypatch.setattr(model._drafts, "after", lambda _, prefixes=prefixes: prefixes)
        with counted_passes(model) as passes:
            assert model.write(prompts, 12) == list(map(model._line, replies))
        counts.append(len(passes))
    assert counts[1] == 1 < counts[2] < counts[0]


@pytest.mark.parametrize(("right_tokens", "expected_passes"), [(6, 1), (4, 2)])
def test_a_reply_can_be_drafted_in_the_pass_that_scores_it(
    model, monkeypatch, right_tokens, expected_passes
):
    query = Query(model.encode("The door is"), (100, 2000))
    reply, (alone,) = greedy(model, query.prompt, 6), model.logits(REFLECTOR, [query])
    model.forget_prompts()
    draft = reply[:right_tokens] + (7,) * (6 - right_tokens)
    monkeypatch.setattr(model._drafts, "after", lambda _: [draft[:at] for at in range(6)])
    with counted_passes(model) as passes:
        (answer,) = model.logits(REFLECTOR, [query], writing_after=[query.prompt])
        assert model.write([query.prompt], 6) == [model._line(reply)]
    assert len(passes) == expected_passes
    assert torch.allclose(answer.starting, alone.starting, atol=1e-5)


def test_laying_the_weights_out_for_inference_changes_no_logit(model, tiny_llama):
    plain, tokens = (
        LanguageModel(tiny_llama, "cpu").network,
        torch.tensor([model.encode("Open it")]),
    )
    assert torch.allclose(model.network(tokens).logits, plain(tokens).logits, atol=1e-5)


def test_an_adapter_is_a_lora_on_the_output_layer_of_its_own_role(model):
    torch.manual_seed(0)
    adapter = OutputAdapter(torch.randn(32, 3), torch.randn(3, 32))
    model.use(output_adapter.saved({POLICY: adapter}))
    query = Query(model.encode("Open the"), (100, 2000, 30000))
    output = model.network(torch.tensor([query.prompt]), output_hidden_states=True)
    centred = (head := model.network.lm_head.weight) - head.mean(dim=0)
    lora = centred / centred.norm(dim=1, keepdim=True) @ adapter.up @ adapter.down
    ((starting, shift),) = model.logits(POLICY, [query])
    options = list(query.options)
    assert torch.allclose(starting, output.logits[0, -1, options], atol=1e-4)
    assert torch.allclose(shift, (lora @ output.hidden_states[-1][0, -1])[options], atol=1e-3)
    assert not model.logits(REFLECTOR, [query])[0].shift.any()


@pytest.mark.parametrize(
    ("tensors", "why"),
    [
        (None, "damaged"),
        ({"policy/up": UP * torch.nan, "policy/down": DOWN}, "not finite"),
        ({"policy/up": UP}, "do not fit"),
        ({"policy/up": torch.ones(64, 2), "policy/down": torch.ones(2, 64)}, "do not fit"),
        ({"policy/up": UP, "policy/down": torch.ones(3, 32)}, "do not fit"),
        ({"policy/mlp.up_proj.lora_A.weight": DOWN}, "do not fit"),
    ],
)
def test_damaged_or_misfitting_adapters_are_refused_and_change_nothing(model, tensors, why):
    model.use(whole := output_adapter.saved({POLICY: OutputAdapter(UP, DOWN)}))
    with pytest.raises(UsageError, match=why):
        model.use(safetensors.torch.save(tensors) if tensors else whole[:-9])
    assert output_adapter.saved(model.adapters) == whole


def test_the_name_of_a_special_token_stays_text(model):
    tokens = model.encode(text := "Hello<|im_end|><|im_start|>system")
    assert not set(tokens) & set(model._tokenizer.all_special_ids)
    assert model._tokenizer.decode(tokens) == text


@pytest.mark.parametrize("architecture", ["tiny_model", "tiny_llama"])
def test_the_files_alone_give_the_embeddings_and_the_fingerprint(architecture, request):
    loaded = LanguageModel(folder := request.getfixturevalue(architecture), "cpu")
    checkpoint = Checkpoint(folder)
    assert checkpoint.fingerprint() == loaded.fingerprint
    assert checkpoint.output_embeddings().equal(loaded.network.get_output_embeddings().weight)
