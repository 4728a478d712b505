"""Logits and writing, against transformers' own."""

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


def test_drafts_save_passes_and_never_change_what_is_written(model):
    prompts = [model.encode(text) for text in ("The door is", "A red box lies on the")]
    replies = [greedy(model, prompt, 12) for prompt in prompts]
    passes = []
    for drafted in ([], replies, [reply[:4] + reply[:3:-1] for reply in replies]):
        model.forget_prompts()
        for prompt, draft in zip(prompts, drafted, strict=False):
            model._drafts.remember(prompt, draft)
        passes.append([])
        with model.network.get_decoder().register_forward_hook(lambda *_: passes[-1].append(1)):
            assert model.write(prompts, 12) == list(map(model._line, replies))
    assert len(passes[1]) < len(passes[0]) / 3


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
