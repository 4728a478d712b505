"""A chat model proposes, from every well-formed action."""

from __future__ import annotations

from rtp_ros.domains.tabletop.chat import prompts
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.llm.chat import ChatModel
from rtp_ros.loop.settings import Planning


class ChatPolicy:
    """A `Policy` that has a chat model choose among the well-formed actions."""

    def __init__(self, model: ChatModel, settings: Planning) -> None:
        self._model, self._temperature = model, settings.temperature

    def propose(self, situation: Situation, count: int, seed: int) -> list[Action]:
        """Returns up to `count` actions. If there are no more than that, the model is not asked."""
        options = {
            str(action): action for action in well_formed_actions(situation.scene, situation.goal)
        }
        if count >= len(options):
            return list(options.values())
        question = prompts.proposing(situation, count)
        chosen = self._model.choose(question, list(options), count, self._temperature, seed)
        return [options[words] for words in chosen]
