"""Misinforms a learner now and then, as a monitor with a poor camera would."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.domains.tabletop.state.actions import Pick
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.protocols import Learner
from rtp_ros.loop.records import Experience, Update, Verdict


class Misinformed:
    """Wraps a `Learner` and reverses a share of its verdicts, in hindsight as well."""

    def __init__(self, learner: Learner, share: float, seed: int) -> None:
        self._learner, self._share, self._rng = learner, share, random.Random(f"verdicts {seed}")
        self._misjudged: dict[tuple[str, int], bool] = {}
        self.adopt, self.begin_episode = learner.adopt, learner.begin_episode

    def learn(self, experiences: Sequence[Experience]) -> Update | None:
        """Passes the steps on to the learner, with the misjudged ones' verdicts reversed."""
        for experience in experiences:
            if experience.key not in self._misjudged:
                self._misjudged[experience.key] = self._rng.random() < self._share
        told = [
            replace(e, verdict=_opposite(e)) if self._misjudged[e.key] else e for e in experiences
        ]
        return self._learner.learn(told)


def _opposite(experience: Experience) -> Verdict:
    step, action = experience.verdict.step, experience.action
    if experience.verdict.feasibility == 0:
        return Verdict(step, Outcome.SUCCEEDED, Cause.NONE, "It worked.", 80.0, 1.0, 1.0)
    if isinstance(action, Pick):
        gentler = action.implicated_by(Cause.SLIPPED)
        return Verdict(
            step, Outcome.FAILED, Cause.SLIPPED, "It slipped.", 10.0, 0.0, implicated=gentler
        )
    return Verdict(step, Outcome.FAILED, Cause.CONTACT, "It met something.", 0.0, 0.0, 0.0)
