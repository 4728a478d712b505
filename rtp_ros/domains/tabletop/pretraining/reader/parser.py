"""Trains the parser's adapter and heads. An interrupted run resumes from its checkpoint."""

from __future__ import annotations

import io
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import peft.helpers
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from rtp_ros.domains.tabletop.instructions.parse import KEYWORDS, Role
from rtp_ros.domains.tabletop.models.parser import LINKS, ROLES, ParserNetwork
from rtp_ros.domains.tabletop.pretraining.reader.curriculum import MOST_IN_A_BATCH, Curriculum
from rtp_ros.domains.tabletop.pretraining.reader.labels import Example
from rtp_ros.support.files import write_whole

STEPS = 3000
_PLAIN_STEPS, _STEPS_A_CHECKPOINT = 1000, 100
"""After the plain steps, the curriculum chooses the sentences."""
_RATES = {0: 0.0, 104: 8e-4, 781: 8e-4, 1000: 7e-4, STEPS + 1: 0.0}
"""The learning rate at these steps. It is linear between them."""


def train(
    network: ParserNetwork,
    curriculum: Curriculum,
    steps: int,
    checkpoint: Path,
    progress: Callable[[str], None],
) -> None:
    """Trains the network in place."""
    parameters, device = network.trained(), network.keywords.device
    optimiser, done = torch.optim.AdamW(parameters.values(), betas=(0.9, 0.98), fused=True), 0
    if checkpoint.exists():
        done, weights, moments, curriculum.losses = torch.load(checkpoint)
        network.load_state_dict(weights, strict=False)
        optimiser.load_state_dict(moments)
        progress(f"parser: resuming after step {done} of {steps}")
    is_halved = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    frozen = [(one, one.data) for one in network.parameters() if not one.requires_grad]
    for parameter, whole in frozen if is_halved else ():  # or autocast converts them at each step
        parameter.data = whole.bfloat16()
    recent = []
    batches = itertools.islice(curriculum.plain_batches(), done, None)
    for step in range(done + 1, steps + 1):
        nominal = step * STEPS / steps
        # Each round has a seed of its own, so that a run resumes with the same sentences.
        if (is_hard := nominal > _PLAIN_STEPS) and step % _STEPS_A_CHECKPOINT == 1:
            batches = itertools.islice(curriculum.hard_batches(step), None)
        batch = next(batches)
        optimiser.param_groups[0]["lr"] = float(np.interp(nominal, [*_RATES], [*_RATES.values()]))
        autocast = torch.autocast(device.type, torch.bfloat16, enabled=is_halved)
        with autocast, peft.helpers.disable_input_dtype_casting(network):
            losses = _losses(network, batch)
        (losses.sum() / MOST_IN_A_BATCH).backward()  # so a sentence weighs the same in any batch
        for example, loss in zip(batch, losses.sum(dim=1).tolist() * is_hard, strict=False):
            curriculum.note(example, loss)
        torch.nn.utils.clip_grad_norm_(parameters.values(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        recent.append(losses.detach())
        if step % _STEPS_A_CHECKPOINT == 0 or step == steps:
            torch.save(
                (step, parameters, optimiser.state_dict(), curriculum.losses), saved := io.BytesIO()
            )
            write_whole(checkpoint, saved.getvalue())
            roles, links = torch.cat(recent).mean(dim=0).tolist()
            progress(f"parser: step {step} of {steps}, loss {roles:.2f} roles, {links:.2f} links")
            recent.clear()
    for parameter, whole in frozen:
        parameter.data = whole


def _losses(network: ParserNetwork, batch: Sequence[Example]) -> torch.Tensor:
    """Returns the loss on each sentence's roles and on its links, as [sentences, 2]."""
    states, padding = network.states([one.words for one in batch])
    rows = ([*one.roles, *[set(Role)] * (states.shape[1] - len(one.words))] for one in batch)
    allowed = torch.tensor([[[role in own for role in ROLES] for own in row] for row in rows])
    log_p = network.tagger(states).float().log_softmax(dim=-1)
    roles = -log_p.masked_fill(~allowed.to(states.device), -torch.inf).logsumexp(dim=-1)

    logits, absent = network.links(states, padding, [one.nodes for one in batch])
    targets = torch.zeros_like(logits, dtype=torch.float32)
    for row, one in enumerate(batch):
        every = [*KEYWORDS.values(), *one.nodes]
        for source, link, target in one.edges or ():
            targets[row, every.index(source), every.index(target), LINKS.index(link)] = 1
    absent = absent | absent.new_tensor([[one.edges is None] for one in batch])
    counted = ~(absent[:, :, None] | absent[:, None])[..., None]
    links = binary_cross_entropy_with_logits(logits.float(), targets, counted, reduction="none")
    return torch.stack([roles.sum(dim=1), links.sum(dim=(1, 2, 3))], dim=1)
