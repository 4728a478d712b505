"""Trains the matcher of names, on the list of things and on what people called ALFRED's."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from rtp_ros.domains.tabletop.instructions.descriptions import describe
from rtp_ros.domains.tabletop.instructions.naming import FITS
from rtp_ros.domains.tabletop.models.name_matcher import Embed, MatcherNetwork, Pairs
from rtp_ros.domains.tabletop.pretraining.reader import alfred
from rtp_ros.domains.tabletop.pretraining.reader.names import Names, plural

STEPS = 1000
_BATCH, _RATE, _NOISE, _EMBEDDED_TOGETHER = 128, 2e-3, 0.15, 256
_LOOSER = 0.85
"""How surely a looser word or a kind means a thing, where its synonym does so with 1."""
_LEAST_USES, _LEAST_SHARE, _SHARE_AGAINST_THE_LIST = 2, 0.15, 0.6
"""A phrase that was seldom said of a thing, or mostly of others, is taken for a wrong label."""


def known_pairs(names: Names, records: Sequence[alfred.Record]) -> Pairs:
    """Returns for each phrase the names that it can mean, with how surely it does."""
    means = defaultdict[str, dict[str, float]](dict)
    uses, listed = Counter[str](), set().union(*names.meant_by.values())
    said = Counter((" ".join(describe(w, ())[0].name), name) for w, name in alfred.phrases(records))
    for (phrase, _), count in said.items():
        uses[phrase] += count
    for (phrase, name), count in said.items():
        share = _SHARE_AGAINST_THE_LIST if phrase in listed else _LEAST_SHARE
        if phrase and count >= max(_LEAST_USES, share * uses[phrase]):
            means[phrase][name] = round(FITS + (1 - FITS) * count / uses[phrase], 2)
            means[name][name] = 1.0
    for name, phrases in names.meant_by.items():
        for phrase in phrases:
            is_mutual = name in names.meant_by.get(phrase, ())
            means[phrase][name] = max(1.0 if is_mutual else _LOOSER, means[phrase].get(name, 0))
    return {phrase: dict(sorted(own.items())) for phrase, own in sorted(means.items())}


def train_matcher(embed: Embed, pairs: Pairs, scale: float) -> MatcherNetwork:
    """Returns a matcher trained on these pairs and their plurals, with all others as negatives."""
    means = {plural(phrase): own for phrase, own in pairs.items()} | pairs
    phrases = sorted(means, key=len)[: max(50, round(len(means) * scale))]
    starts = range(0, len(phrases), _EMBEDDED_TOGETHER)
    vectors = torch.cat([embed(phrases[at : at + _EMBEDDED_TOGETHER]) for at in starts])
    things = [at for at, phrase in enumerate(phrases) if phrase in means[phrase]]
    truth = torch.tensor([[phrases[at] in means[phrase] for at in things] for phrase in phrases])
    return fitted(vectors, vectors[things], truth.float(), max(1, round(STEPS * scale)))


def fitted(
    phrases: torch.Tensor, names: torch.Tensor, truth: torch.Tensor, steps: int
) -> MatcherNetwork:
    """Returns a matcher for embeddings, and a table of which phrase can mean which name."""
    network = MatcherNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=0.05)
    # Kinds are few and broad, so they are drawn more often than names.
    shares = truth.sum(dim=1).clamp(min=1).sqrt()
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 50, 1 - step / steps)
        rows = torch.multinomial(shares, _BATCH, replacement=True)
        # Matches and near misses are sampled most, since the decision boundary lies between them.
        nearness = (phrases[rows] @ names.T + truth[rows]).amax(dim=0)
        columns = torch.multinomial(nearness.clamp(min=0.1) ** 3, min(512, len(names)))
        logits = network(dropout(phrases[rows], _NOISE), dropout(names[columns], _NOISE))
        loss = binary_cross_entropy_with_logits(
            logits, truth[rows][:, columns], pos_weight=torch.tensor(3.0)
        )
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    return network
