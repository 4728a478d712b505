"""Trains the reader's adapter on generated instructions."""

from __future__ import annotations

import functools
import hashlib
import itertools
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import peft.helpers
import safetensors.torch
import torch

from rtp_ros.domains.tabletop.instructions import selectors
from rtp_ros.domains.tabletop.instructions.generator import examples
from rtp_ros.domains.tabletop.models.reader import ROLE, encode_word
from rtp_ros.llm.language_model import LanguageModel

RANK = 16
STEPS = 7000
BATCH, BATCH_ON_A_GPU = 8, 48
"""There a step takes as long with either."""
LEARNING_RATE = 7e-4
WARM_UP = 0.03
TRAINED_SHARE = 0.8
"""Of the layers, from the top. The backward pass stops there."""
BATCHES_SORTED_TOGETHER = 100
STEPS_PER_CHECKPOINT = 100

Batch = list[tuple[list[int], list[int]]]
"""The tokens of prompts, and of their readings."""


def pretrain_reader(
    model: LanguageModel,
    folder: Path,
    work: Path,
    seed: int,
    scale: float = 1.0,
    progress: Callable[[str], None] = print,
) -> None:
    """Writes the adapter to `folder`. Goes on from a checkpoint of the same run in `work`."""
    steps = max(1, round(STEPS * scale))
    batches = list(itertools.islice(_batches(model, seed), steps))
    # Naming the checkpoint after the run keeps one of another seed, model or text from being used.
    run = repr((model.name, seed, RANK, LEARNING_RATE, batches))
    checkpoint = work / f"reader-{hashlib.sha256(run.encode()).hexdigest()[:12]}.safetensors"
    work.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(seed)
    model.add_adapter(ROLE, RANK, round(TRAINED_SHARE * len(model.layers)))
    parameters = model.parameters(ROLE)
    optimiser = torch.optim.Adam(parameters, betas=(0.9, 0.98), fused=True)
    done = _restore(checkpoint, parameters, optimiser) if checkpoint.is_file() else 0
    if done:
        progress(f"reader: resuming after step {done} of {steps}")

    losses = []
    with _fast_arithmetic(model) as halved:
        for step in range(done + 1, steps + 1):
            share = min(step / steps / WARM_UP, (steps + 1 - step) / steps / (1 - WARM_UP), 1.0)
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * share
            model.use(ROLE)
            with torch.autocast(model.device.type, torch.bfloat16, enabled=halved):
                loss = _loss(model, batches[step - 1])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
            if step % STEPS_PER_CHECKPOINT == 0 or step == steps:
                _store(checkpoint, parameters, optimiser, step)
                progress(f"reader: step {step} of {steps}, loss {sum(losses) / len(losses):.3f}")
                losses.clear()
    model.save_adapter(ROLE, folder)


def _batches(model: LanguageModel, seed: int) -> Iterator[Batch]:
    """Batches whose prompts are alike in length, so that little of each is padding."""
    stream, rng = examples(seed), random.Random(seed)
    size = BATCH if model.device.type == "cpu" else BATCH_ON_A_GPU
    spelt = functools.cache(functools.partial(encode_word, model))
    while True:
        pool = [
            (
                model.encode(selectors.prompt(words)),
                [token for word in (*reading, selectors.END) for token in spelt(word)],
            )
            for words, reading in itertools.islice(stream, size * BATCHES_SORTED_TOGETHER)
        ]
        pool.sort(key=lambda pair: len(pair[0]) + len(pair[1]))
        batches = [pool[start : start + size] for start in range(0, len(pool), size)]
        rng.shuffle(batches)
        yield from batches


def _loss(model: LanguageModel, batch: Batch) -> torch.Tensor:
    """The mean negative log-probability of a whole reading."""
    length = max(len(prompt) + len(reading) for prompt, reading in batch)
    tokens = torch.zeros(len(batch), length, dtype=torch.long)
    is_target = torch.zeros(len(batch), length, dtype=torch.bool)
    for row, (prompt, reading) in enumerate(batch):
        tokens[row, : len(prompt) + len(reading)] = torch.tensor(prompt + reading)
        is_target[row, len(prompt) : len(prompt) + len(reading)] = True
    tokens, is_target = tokens.to(model.device), is_target[:, 1:].to(model.device)
    # Padding is on the right, where causal attention never looks, so it needs no mask.
    states = model.network.get_decoder()(input_ids=tokens[:, :-1], use_cache=False)[0]
    logits = model.network.get_output_embeddings()(states[is_target]).float()
    total = torch.nn.functional.cross_entropy(logits, tokens[:, 1:][is_target], reduction="sum")
    return total / len(batch)


@contextmanager
def _fast_arithmetic(model: LanguageModel) -> Iterator[bool]:
    """Holds the frozen weights in bfloat16 where the processor has it, and says whether it does."""
    network = model.network
    if model.device.type != "cpu" or not torch.cpu._is_avx512_bf16_supported():
        yield network.dtype == torch.bfloat16
        return
    # Autocast alone would convert every frozen weight again at each step.
    frozen = [(p, p.data) for name, p in network.named_parameters() if ".lora_" not in name]
    attention = network.config._attn_implementation
    try:
        for parameter, original in frozen:
            parameter.data = original.bfloat16()
        network.set_attn_implementation("eager")  # the fused kernel's backward pass is slower
        with peft.helpers.disable_input_dtype_casting(network):
            yield True
    finally:
        network.set_attn_implementation(attention)
        for parameter, original in frozen:
            parameter.data = original


def _store(
    path: Path, parameters: list[torch.nn.Parameter], optimiser: torch.optim.Optimizer, step: int
) -> None:
    tensors = {"done": torch.tensor(step)}
    for index, parameter in enumerate(parameters):
        state = {"value": parameter, **optimiser.state[parameter]}
        tensors |= {f"{index}.{key}": value.detach().cpu() for key, value in state.items()}
    partial = path.with_suffix(".partial")
    safetensors.torch.save_file(tensors, partial)
    partial.replace(path)


def _restore(
    path: Path, parameters: list[torch.nn.Parameter], optimiser: torch.optim.Optimizer
) -> int:
    """Returns the number of steps that were done."""
    tensors = safetensors.torch.load_file(path)
    for index, parameter in enumerate(parameters):
        parameter.data.copy_(tensors[f"{index}.value"])
        optimiser.state[parameter] = {
            key: tensors[f"{index}.{key}"].to(parameter.device, copy=True)
            for key in ("step", "exp_avg", "exp_avg_sq")
        }
    return int(tensors["done"])
