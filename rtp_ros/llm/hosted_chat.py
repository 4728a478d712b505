"""A chat model behind any OpenAI-compatible endpoint."""

from __future__ import annotations

import base64
import contextlib
import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import openai

from rtp_ros.llm.chat import Opinion, Question, one_line
from rtp_ros.llm.endpoint import Endpoint, Unusable
from rtp_ros.llm.settings import Chat

_HOTTEST = 2.0
_AT_ONCE = 4
_OPINION = {"critique": {"type": "string"}, "score": {"type": "integer"}}
_ASSESS = 'Reply with JSON alone: {"critique": "one sentence", "score": 0 to 100}'
_CHOOSE = 'Reply with JSON alone: {{"choices": [up to {count} of these, copied exactly]}}'


class HostedChat:
    def __init__(self, settings: Chat) -> None:
        self._settings, self._endpoint = settings, Endpoint(settings, "chat")
        self._refused = {"max_tokens"}
        """Parameters that this server or model does not take."""

    def choose(
        self, question: Question, options: Sequence[str], count: int, temperature: float, seed: int
    ) -> list[str]:
        items = {"type": "string", "enum": list(options)}
        fields = {"choices": {"type": "array", "items": items, "minItems": 1, "maxItems": count}}
        form = "\n".join([_CHOOSE.format(count=count), *(f"- {option}" for option in options)])
        seeds = iter(range(seed % 2**30, 2**31))

        def ask() -> list[str]:
            sampling = {"temperature": min(temperature, _HOTTEST), "seed": next(seeds)}
            reply, text = self._ask(question, form, fields, sampling)
            # Prose is never searched for an action: "do not pick the red box" has one in it.
            named = reply.get("choices") if isinstance(reply.get("choices"), list) else None
            plain = (str(choice).strip().lower() for choice in named or ())
            by_words = {option.lower(): option for option in options}
            if chosen := list(dict.fromkeys(by_words[c] for c in plain if c in by_words)):
                return chosen[:count]
            raise Unusable(f"named none of the options: {text!r}")

        return self._endpoint.persist(ask)

    def assess(self, questions: Sequence[Question]) -> list[Opinion]:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(self._assess, questions))

    def _assess(self, question: Question) -> Opinion:
        temperatures = iter([0.0])

        def ask() -> Opinion:
            sampling = {"temperature": next(temperatures, 0.7)}
            reply, text = self._ask(question, _ASSESS, _OPINION, sampling)
            critique, score = reply.get("critique"), reply.get("score")
            if not (isinstance(critique, str) and type(score) in (int, float)):
                raise Unusable(f"gave no critique and score: {text!r}")
            if not 0 <= reply["score"] <= 100:
                raise Unusable(f"gave a score of {score}")
            return Opinion(one_line(self._endpoint.censored(critique)), float(reply["score"]))

        return self._endpoint.persist(ask)

    def _ask(
        self, question: Question, form: str, fields: dict[str, Any], sampling: dict[str, Any]
    ) -> tuple[dict[str, Any], str]:
        """The reply's JSON object, empty if it has none, and its text."""
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        shape = {
            "name": "reply",
            "strict": True,
            "schema": schema | {"additionalProperties": False},
        }
        optional = sampling | {"response_format": {"type": "json_schema", "json_schema": shape}}
        choice = self._complete(_content(question, form), optional).choices[0]
        text = choice.message.content or ""
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise Unusable(f"refused: {choice.message.refusal or 'its content filter'!r}")
        if choice.finish_reason == "length":
            raise Unusable(f"was cut off at chat.max_tokens, {self._settings.max_tokens}")
        with contextlib.suppress(ValueError, RecursionError):
            if found := re.search(r"\{.*\}", text.rpartition("</think>")[2], re.DOTALL):
                return json.loads(found[0]), text
        return {}, text

    def _complete(self, content: Any, optional: dict[str, Any]) -> Any:
        """Endpoints differ in what they take, and each says so by naming the parameter."""
        limit = self._settings.max_tokens
        optional = optional | {"max_completion_tokens": limit, "max_tokens": limit}
        while True:
            taken = {key: value for key, value in optional.items() if key not in self._refused}
            try:
                return self._endpoint.client.chat.completions.create(
                    model=self._settings.name,
                    messages=[{"role": "user", "content": content}],
                    **taken,
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if not (named := {key for key in taken if key in error.message}):
                    raise
                self._refused |= named
                if "max_completion_tokens" in named:
                    self._refused.discard("max_tokens")


def _content(question: Question, form: str) -> Any:
    text = f"{question.text}\n\n{form}"
    urls = [
        f"data:image/jpeg;base64,{base64.b64encode(p).decode()}" for p in question.pictures if p
    ]
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return [*images, {"type": "text", "text": text}] if images else text
