"""A trainer without a model, for tests of what surrounds the learner."""

import numpy as np
import safetensors.numpy
import torch

from rtp_ros.learning.gate import Audit
from rtp_ros.learning.trainer import Trainer, Training


class CountingTrainer(Trainer):
    """Every failure surprises it, however often it comes, and it notes what it is trained on."""

    origin = "counting"

    def __init__(self):
        self.trained = []

    def weights(self):
        return safetensors.numpy.save({"count": np.float32([len(self.trained)])})

    def set_weights(self, weights):
        pass

    def publish(self):
        pass

    def surprises(self, experiences):
        return [step for step in experiences if step.verdict.went_wrong]

    def train(self, news, memory):
        self.trained += news
        before, after = (
            Audit(True, torch.tensor([loss]), loss, drift=0.0, divergence=0.0, starvation=0.0)
            for loss in (1.0, 0.0)
        )
        return Training(before, after, len(news))
