"""The base model with its starting adapters, which stay as they are at test time."""

from __future__ import annotations

from rtp_ros.domains.tabletop.models.starting import LEARNED_ROLES, Starting
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.lines import TOP_LAYERS, LineScorer
from rtp_ros.llm.settings import Model


class Pretrained:
    """The base model and its starting adapters, loaded in this process."""

    def __init__(self, settings: Model) -> None:
        self.model = LanguageModel(
            settings.name, settings.device, settings.threads, adapted_layers=TOP_LAYERS
        )
        self.starting = Starting(settings, self.model.fingerprint)
        self.scorer, self.prior = LineScorer(self.model), self.starting.prior
        for role in LEARNED_ROLES:
            if folder := self.starting.of(role):
                self.model.load_adapter(role, folder)
            else:
                self.scorer.add_adapter(role)
