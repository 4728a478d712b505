"""One vLLM server runs the model for all three roles. Only the learner holds a copy of it."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch

from rtp_ros.domains.text.backends.local import TextBackend
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.domains.text.reflector import log_odds, readings
from rtp_ros.llm.checkpoint import Checkpoint
from rtp_ros.llm.text_model import POLICY, REFLECTOR, TextModel
from rtp_ros.support.errors import TaskError

if TYPE_CHECKING:
    from rtp_ros.llm.served_text_model import ServedTextModel

_ANY_STEP = TextSituation("Open the door.", "The door is shut."), "open the door"


class VllmBackend(TextBackend):
    """The back end in which a vLLM server applies the starting and the learned adapters."""

    @functools.cached_property
    def model(self) -> ServedTextModel:
        """The model on the server, connected to on first use."""
        from rtp_ros.llm.served_text_model import ServedTextModel  # openai is slow to import

        return ServedTextModel(self.config.vllm, self._checkpoint, self.starting)

    def vet(self, weights: bytes, steps: Sequence[tuple[TextSituation, str]] = ()) -> str | None:
        """Loads the adapters into the server, and objects if its answers are not the trainer's."""
        steps, trial = steps or [_ANY_STEP], self.model.with_weights(weights)
        self.local.use(weights)
        try:
            gap = float((_answers(trial, steps) - _answers(self.local, steps)).abs().max())
        except TaskError as error:
            problem = str(error)
        else:
            if gap <= self.config.vllm.tolerance:
                return None
            problem = f"the server's log-odds are {gap:.2f} from the trainer's"
        trial.unload(keeping=self.model)
        return problem

    def close(self) -> None:
        """Closes the served model, if it was ever used."""
        if "model" in vars(self):
            self.model.close()

    def _fingerprint(self) -> str:
        return self._checkpoint.fingerprint()

    @functools.cached_property
    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(self.config.model.name)


def _answers(model: TextModel, steps: Sequence[tuple[TextSituation, str]]) -> torch.Tensor:
    """Each step's score as log-odds, and what the policy's adapter adds to each of its tokens."""
    answers = []
    for situation, action in steps:
        queries = readings(model, situation, action)
        answers.append(log_odds(model.logits(REFLECTOR, queries))[None])
        answers += [logits.shift for logits in model.logits(POLICY, queries[1:])]
    return torch.cat(answers)
