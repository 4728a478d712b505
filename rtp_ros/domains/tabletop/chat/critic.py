"""Reflection in action as the paper has it: a written critique, and then a score."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.chat import prompts
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.llm.chat import ChatModel, Opinion
from rtp_ros.llm.chat_choice import chat_model
from rtp_ros.loop.protocols import Reflector
from rtp_ros.loop.records import Candidate

_MOST_CRITIQUED = 4
_LEAST_SHARE = 0.5
"""The frozen critic can halve a score and never raise one, so what was learned still counts."""


class Critic:
    """A `Reflector` that adds a chat model's critiques to the scores of the one that learns."""

    def __init__(self, learned: Reflector, model: ChatModel) -> None:
        self._learned, self._model = learned, model

    def score(self, situation: Situation, actions: Sequence[Action]) -> list[Candidate]:
        """Scores the actions, and lets the chat model critique and mark down the best four."""
        candidates = self._learned.score(situation, actions)
        best = [c.action for c in sorted(candidates, key=lambda c: -(c.score or 0))]
        best = best[:_MOST_CRITIQUED]
        opinions = self._model.assess([prompts.foreseeing(situation, action) for action in best])
        # An action without a critique gets the lowest score given, so it has no advantage.
        unheard = Opinion("", min((opinion.score for opinion in opinions), default=0))
        heard = dict(zip(best, opinions, strict=True))
        return [_weighed(c, heard.get(c.action, unheard)) for c in candidates]


def with_critic(reflector: Reflector, config: Config) -> Reflector:
    """Returns the reflector, wrapped in a `Critic` if `chat.critiques` is set."""
    if not config.chat.critiques:
        return reflector
    return Critic(reflector, chat_model(config.chat, config.model))


def _weighed(candidate: Candidate, opinion: Opinion) -> Candidate:
    share = _LEAST_SHARE + (1 - _LEAST_SHARE) * opinion.score / 100
    return replace(
        candidate,
        score=candidate.score and share * candidate.score,
        alignment=candidate.alignment and share * candidate.alignment,
        reason="; ".join(filter(None, (candidate.reason, opinion.critique))),
    )
