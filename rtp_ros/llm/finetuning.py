"""Supervised fine-tuning of one LoRA adapter. An interrupted run resumes."""

from __future__ import annotations

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.prefix_tree import PrefixTree, Tokens
from rtp_ros.support.files import write_whole

_SAMPLES_A_STEP, _WARM_UP_STEPS, _STEPS_A_CHECKPOINT = 4, 20, 25


class Choice(NamedTuple):
    """A training target: the relative probabilities of some tokens after a prompt."""

    prompt: Tokens
    options: Tokens
    target: tuple[float, ...]
    weight: float


class Writing(NamedTuple):
    """A training target: the reply that the model should write after a prompt."""

    prompt: Tokens
    reply: Tokens
    weight: float


class Sample(NamedTuple):
    """Targets whose prompts share a prefix, and so share one forward pass."""

    choices: list[Choice]
    writings: list[Writing]


def finetune(
    model: LanguageModel,
    role: str,
    samples: Sequence[Sample],
    rate: float,
    checkpoint: Path,
    progress: Callable[[str], None],
) -> None:
    """Trains the role's adapter on each sample once, in order."""
    parameters = model.parameters(role)
    optimiser = torch.optim.AdamW(parameters, rate, betas=(0.9, 0.98))
    steps, done = -(-len(samples) // _SAMPLES_A_STEP), 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        model.set_weights(role, weights)
        optimiser.load_state_dict(moments)
        progress(f"resuming after step {done} of {steps}")
    recent = []
    for step in range(done + 1, steps + 1):
        left = 1 - (step - 1) / steps
        optimiser.param_groups[0]["lr"] = rate * min(step / _WARM_UP_STEPS, 1, left / 0.6)
        optimiser.zero_grad()
        for sample in samples[(step - 1) * _SAMPLES_A_STEP : step * _SAMPLES_A_STEP]:
            losses = sample_losses(model, sample)
            (losses.sum() / _SAMPLES_A_STEP).backward()
            recent.append(losses.detach())
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        if step % _STEPS_A_CHECKPOINT == 0 or step == steps:
            torch.save((step, model.weights(role), optimiser.state_dict()), saved := io.BytesIO())
            write_whole(checkpoint, saved.getvalue())
            choosing, writing = torch.stack(recent).mean(dim=0).tolist()
            progress(f"step {step} of {steps}: loss {choosing:.2f} choosing, {writing:.2f} writing")
            recent.clear()


def sample_losses(model: LanguageModel, sample: Sample) -> torch.Tensor:
    """Returns a sample's weighted losses on its `Choice` and on its `Writing` targets."""
    written = [
        (one.prompt + one.reply[:at], token, one.weight / len(one.reply))
        for one in sample.writings
        for at, token in enumerate(one.reply)
    ]
    prompts = [*(choice.prompt for choice in sample.choices), *(row[0] for row in written)]
    head, device = model.network.get_output_embeddings().weight, model.device
    with torch.autocast(device.type, torch.bfloat16, enabled=head.dtype == torch.bfloat16):
        states = PrefixTree(model.network).states(prompts)
    choosing = writing = torch.zeros((), device=device)
    for choice, state in zip(sample.choices, states, strict=False):
        log_p = (head[list(choice.options)].float() @ state.float()).log_softmax(dim=0)
        target = torch.tensor(choice.target, device=device)
        divergence = torch.nn.functional.kl_div(log_p, target, reduction="sum")
        choosing = choosing + choice.weight * divergence
    if written:
        logits = torch.nn.functional.linear(states[len(sample.choices) :].to(head.dtype), head)
        tokens, weights = (
            torch.tensor([row[at] for row in written], device=device) for at in (1, 2)
        )
        writing = weights @ torch.nn.functional.cross_entropy(
            logits.float(), tokens, reduction="none"
        )
    return torch.stack([choosing, writing])
