"""How either reflector is asked for a score and a critique."""

from __future__ import annotations

from collections.abc import Sequence

from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.records import Opinion
from rtp_ros.llm.prefix_tree import Tokens
from rtp_ros.llm.text_model import Query, TextModel

LONGEST_CRITIQUE_TOKENS = 24


def verdict_query(model: TextModel, prompt: Tokens) -> Query:
    """Returns the query for the first word of a reply: good, or bad."""
    return Query(prompt, (model.encode(prompts.GOOD)[0], model.encode(prompts.BAD)[0]))


def critiques(model: TextModel, scored: Sequence[tuple[Tokens, float]]) -> list[str]:
    """Returns a critique for each prompt and score. It goes on from the score's word."""
    begun = [prompt + model.encode(prompts.reply(Opinion(score))) for prompt, score in scored]
    return list(map(prompts.one_line, model.write(begun, LONGEST_CRITIQUE_TOKENS)))


def described(opinion: Opinion) -> str:
    """Returns a reply as it was written, and the score that was read from its logits."""
    return f"{prompts.reply(opinion)} [{opinion.score:.0f}]"
