"""The last stage of pretraining: an operator's cases go into the starting adapters."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.learning.batch import draw_batch
from rtp_ros.domains.tabletop.learning.cases import Case
from rtp_ros.domains.tabletop.learning.examples import TrainingTargets
from rtp_ros.domains.tabletop.learning.training import GradientSteps
from rtp_ros.domains.tabletop.models.pretrained import Pretrained
from rtp_ros.domains.tabletop.models.starting import LEARNED_ROLES
from rtp_ros.domains.tabletop.pretraining.fitting import Progress
from rtp_ros.learning.gate import objection
from rtp_ros.loop.records import Experience

_LEARNED = 0.15
_ROUNDS, _A_ROUND = 3, 4


def teach_cases(config: Config, cases: Sequence[Case], seed: int, progress: Progress) -> None:
    """Changes the config's adapters in place, by the gated updates of test time."""
    pretrained, rng = Pretrained(config.model), random.Random(seed)
    trainer = GradientSteps(pretrained, config.learning, seed)
    steps = [case.experience(number) for number, case in enumerate(cases)]
    training_targets = TrainingTargets(steps, [])

    def unlearned() -> list[Experience]:
        errors = trainer.errors([training_targets.judged(step)[0] for step in steps])
        return [step for step, error in zip(steps, errors, strict=True) if error > _LEARNED]

    for _ in range(_ROUNDS * math.ceil(len(steps) / _A_ROUND)):
        if not (left := unlearned()):
            break
        news = rng.sample(left, min(len(left), _A_ROUND))
        learned = [step for step in steps if step not in left]
        weights = pretrained.weights()
        batch = draw_batch(news, learned, learned, (), training_targets, rng)
        if problem := objection(*trainer.train(batch)):
            pretrained.set_weights(weights)
            progress(f"corrections: an update was rejected: {problem}")
    progress(f"corrections: {len(steps) - len(unlearned())} of {len(steps)} cases are learned")
    folder = pretrained.starting.folder
    assert folder
    for role in LEARNED_ROLES:
        pretrained.model.save_adapter(role, folder / role)
