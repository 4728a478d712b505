"""The same model and adapters, used the plain way: what the tuned path is measured against."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import torch

from rtp_ros.domains.tabletop.models.starting import LEARNED_ROLES, Starting
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.lines import ANSWERS, BASE, RANK, TOP_LAYERS
from rtp_ros.llm.settings import Model

_A_BATCH = 16


@functools.cache
def plain_model(settings: Model) -> LanguageModel:
    """Returns the model and its starting adapters as transformers and peft load them."""
    model = LanguageModel(settings.name, settings.device, settings.threads)
    starting = Starting(settings, model.fingerprint)
    model.add_adapter(BASE, rank=1, top_layers=1)
    for role in LEARNED_ROLES:
        if folder := starting.of(role):
            model.load_adapter(role, folder)
        else:
            model.add_adapter(role, RANK, TOP_LAYERS)
    return model


class Batched:
    """A `Scorer` as a peft script would be: padded batches, and the base model's answers kept."""

    def __init__(self, model: LanguageModel) -> None:
        self.model = model
        self._base: dict[str, torch.Tensor] = {}

    def shifts(self, role: str, lines: Sequence[str]) -> torch.Tensor:
        """Returns how far an adapter moves each answer's log-odds, as [lines, answers]."""
        distinct = list(dict.fromkeys(lines))
        if new := [line for line in distinct if line not in self._base]:
            with torch.no_grad():
                self._base.update(zip(new, self._in_batches(BASE, new), strict=True))
        adapted = self._in_batches(role, distinct)[[distinct.index(line) for line in lines]]
        return adapted - torch.stack([self._base[line] for line in lines])

    def _in_batches(self, role: str, lines: list[str]) -> torch.Tensor:
        batches = (lines[start : start + _A_BATCH] for start in range(0, len(lines), _A_BATCH))
        return torch.cat([_log_odds(self.model, role, batch) for batch in batches])


def _log_odds(model: LanguageModel, role: str, lines: list[str]) -> torch.Tensor:
    """Padding is on the right, where causal attention never looks."""
    tokens = [torch.tensor(model.encode(line)) for line in lines]
    ids = torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True).to(model.device)
    model.use(role)
    states = model.network.get_decoder()(input_ids=ids, use_cache=False).last_hidden_state
    last = states[range(len(lines)), [len(own) - 1 for own in tokens]]
    logits = model.network.get_output_embeddings()(last).float().cpu()
    yes, no = zip(*([model.encode(word)[0] for word in pair] for pair in ANSWERS), strict=True)
    return torch.as_tensor(logits[:, list(yes)] - logits[:, list(no)])
