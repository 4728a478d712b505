"""A chat model behind any OpenAI-compatible endpoint."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import openai

from rtp_ros.llm.chat import Opinion, Question, one_line, suggestions
from rtp_ros.llm.chat_reply import answer_in, read_reply
from rtp_ros.llm.endpoint import Endpoint, Unusable
from rtp_ros.llm.settings import Chat

_HOTTEST = 2.0
_AT_ONCE = 4
_OPINION = {"critique": {"type": "string"}, "score": {"type": "integer"}}
_ASSESS = 'Reply with JSON alone: {"critique": "one sentence", "score": 0 to 100}'
_CHOOSE = 'Reply with JSON alone: {{"choices": [up to {count} of these, copied exactly]}}'
_SUGGEST = 'Reply with JSON alone: {{"choices": [up to {count} answers, each of a few words]}}'


class HostedChat:
    """A `ChatModel` that sends each question to an OpenAI-compatible endpoint."""

    def __init__(self, settings: Chat) -> None:
        self._settings, self._endpoint = settings, Endpoint(settings, "chat")
        self._refused = {"max_completion_tokens"}
        """Parameters that this server or model does not take. The older `max_tokens` is tried
        first, since Ollama silently ignores `max_completion_tokens`."""

    def choose(
        self, question: Question, options: Sequence[str], count: int, temperature: float, seed: int
    ) -> list[str]:
        """Returns up to `count` distinct options. Only those that the reply lists count."""
        form = "\n".join([_CHOOSE.format(count=count), *(f"- {option}" for option in options)])
        by_words = {option.lower(): option for option in options}

        def usable(named: list[Any]) -> list[str]:
            # Prose is never searched for an action: "do not pick the red box" has one in it.
            found = (c if c in options else by_words.get(str(c).strip().lower()) for c in named)
            return list(dict.fromkeys(filter(None, found)))[:count]

        return self._choices(question, form, options, count, temperature, seed, usable)

    def suggest(self, question: Question, count: int, temperature: float, seed: int) -> list[str]:
        """Returns up to `count` short answers in the model's own words."""

        def usable(named: list[Any]) -> list[str]:
            return list(map(self._endpoint.censored, suggestions(named, count)))

        form = _SUGGEST.format(count=count)
        return self._choices(question, form, (), count, temperature, seed, usable)

    def _choices(
        self,
        question: Question,
        form: str,
        options: Sequence[str],
        count: int,
        temperature: float,
        seed: int,
        usable: Callable[[list[Any]], list[str]],
    ) -> list[str]:
        """Asks for a list of strings, which must be among the options if there are any."""
        items = {"type": "string", "enum": list(options)} if options else {"type": "string"}
        fields = {"choices": {"type": "array", "items": items, "minItems": 1, "maxItems": count}}
        seeds = iter(range(seed % 2**30, 2**31))

        def ask() -> list[str]:
            sampling = {"temperature": min(temperature, _HOTTEST), "seed": next(seeds)}
            reply, text = self._ask(question, form, fields, sampling)
            named = reply.get("choices")
            if chosen := usable(named if isinstance(named, list) else [named]):
                return chosen
            lack = "named none of the options" if options else "gave no list of short answers"
            raise Unusable(f"{lack}: {text!r}")

        return self._endpoint.persist(ask)

    def assess(self, questions: Sequence[Question]) -> list[Opinion]:
        """Returns an opinion for each question, with several requests under way at once."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(self._assess, questions))

    def _assess(self, question: Question) -> Opinion:
        temperatures = iter([0.0])

        def ask() -> Opinion:
            sampling = {"temperature": next(temperatures, 0.7)}
            reply, text = self._ask(question, _ASSESS, _OPINION, sampling)
            critique, score = reply.get("critique"), str(reply.get("score")).strip()
            if not (isinstance(critique, str) and re.fullmatch(r"-?\d+(\.\d+)?", score)):
                raise Unusable(f"gave no critique and score: {text!r}")
            if not 0 <= float(score) <= 100:
                raise Unusable(f"gave a score of {score}")
            return Opinion(one_line(self._endpoint.censored(critique)), float(score))

        return self._endpoint.persist(ask)

    def _ask(
        self, question: Question, form: str, fields: dict[str, Any], sampling: dict[str, Any]
    ) -> tuple[dict[str, Any], str]:
        """Asks a question. Returns the reply's JSON object, which may be empty, and its text."""
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        shape = {
            "name": "reply",
            "strict": True,
            "schema": schema | {"additionalProperties": False},
        }
        optional = sampling | {"response_format": {"type": "json_schema", "json_schema": shape}}
        prompt = f"{question.text}\n\n{form}"
        reply = read_reply(self._complete(_content(prompt, question.pictures), optional))
        question.record(prompt, self._endpoint.censored(reply.text))
        if reply.refusal:
            raise Unusable(f"refused: {reply.refusal!r}")
        answer = answer_in(reply.text, fields)
        # Under a schema, a model may pad a complete answer with spaces until it is cut off.
        # In any other cut-off reply, what looks like an answer may be only a draft.
        if reply.is_cut_off and not (answer and reply.text.rstrip().endswith("}")):
            raise Unusable(f"was cut off at chat.max_tokens, {self._settings.max_tokens}")
        return answer, reply.text

    def _complete(self, content: Any, optional: dict[str, Any]) -> str:
        """Requests a completion, and returns the response's body.

        Endpoints take different parameters, so one that an error names is left out or replaced.
        """
        limit = self._settings.max_tokens
        optional = optional | {"max_completion_tokens": limit, "max_tokens": limit}
        while True:
            taken = {key: value for key, value in optional.items() if key not in self._refused}
            try:
                response = self._endpoint.client.chat.completions.with_raw_response.create(
                    model=self._settings.name,
                    messages=[{"role": "user", "content": content}],
                    **taken,
                )
                return str(response.http_response.content.decode("utf-8-sig", "replace"))
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                complaint = error.message.replace("json_schema", "response_format")
                if not (named := {key for key in taken if key in complaint}):
                    raise
                self._refused |= named
                if "max_tokens" in named:
                    self._refused.discard("max_completion_tokens")


def _content(text: str, pictures: Sequence[bytes]) -> Any:
    urls = [f"data:image/jpeg;base64,{base64.b64encode(p).decode()}" for p in pictures if p]
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return [*images, {"type": "text", "text": text}] if images else text
