"""The last stage of pretraining: an operator's cases go into the starting adapters."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence

from rtp_ros.config import Config
from rtp_ros.core.records import Experience
from rtp_ros.learning.batch import draw_batch
from rtp_ros.learning.corrections import Case
from rtp_ros.learning.examples import Syllabus
from rtp_ros.learning.gate import objection
from rtp_ros.learning.training import Trainer
from rtp_ros.models.pretrained import Pretrained
from rtp_ros.models.starting import LEARNED_ROLES
from rtp_ros.pretraining.fitting import Progress

_LEARNED = 0.15
_ROUNDS, _A_ROUND = 3, 4


def teach_cases(config: Config, cases: Sequence[Case], seed: int, progress: Progress) -> None:
    """Changes the config's adapters in place, by the gated updates of test time."""
    pretrained, rng = Pretrained(config.model), random.Random(seed)
    trainer = Trainer(pretrained, config.learning, seed)
    steps = [case.experience(number) for number, case in enumerate(cases)]
    syllabus = Syllabus(steps, [])

    def unlearned() -> list[Experience]:
        errors = trainer.errors([syllabus.judged(step)[0] for step in steps])
        return [step for step, error in zip(steps, errors, strict=True) if error > _LEARNED]

    for _ in range(_ROUNDS * math.ceil(len(steps) / _A_ROUND)):
        if not (left := unlearned()):
            break
        news = rng.sample(left, min(len(left), _A_ROUND))
        learned = [step for step in steps if step not in left]
        weights = pretrained.weights()
        batch = draw_batch(news, learned, learned, (), syllabus, rng)
        if problem := objection(*trainer.train(batch)):
            pretrained.set_weights(weights)
            progress(f"corrections: an update was rejected: {problem}")
    progress(f"corrections: {len(steps) - len(unlearned())} of {len(steps)} cases are learned")
    folder = pretrained.starting.folder
    assert folder
    for role in LEARNED_ROLES:
        pretrained.model.save_adapter(role, folder / role)
