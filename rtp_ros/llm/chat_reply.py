"""Finds the answer in a chat completion, in the shapes that OpenAI-compatible servers send."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from rtp_ros.llm.endpoint import Unusable

_END_OF_THOUGHT = re.compile(
    r"</(?:think|thinking|thought|reasoning|seed:think)>|\[/THINK\]|◁/think▷"
    r"|<\|channel\|>final|assistantfinal|<\|END_THINKING\|>",
    re.IGNORECASE,
)
_START_OF_THOUGHT = re.compile(
    r"\s*(<(?:think|thinking|thought|reasoning|seed:think)>|\[THINK\]|◁think▷"
    r"|<\|channel\|>analysis|<\|START_THINKING\|>)",
    re.IGNORECASE,
)
_SAID = ("text", "output_text")
"""The kinds of part that are the answer, unlike `thinking` and `reasoning`."""
_MOST_OBJECTS = 1000


class Reply(NamedTuple):
    """What a model said, without the reasoning that the server has set apart."""

    text: str
    refusal: str
    is_cut_off: bool


def read_reply(body: str) -> Reply:
    """Parses a response's body, which is one completion or, from some servers, a stream."""
    events = re.findall(r"^data: ?(\{.*)$", body, re.MULTILINE)
    choices = [choice for one in events or [body] for choice in _choices(json.loads(one))[:1]]
    if not choices:
        raise Unusable(f"sent no completion: {body!r}")
    messages = [c.get("message") or c.get("delta") or {"content": c.get("text")} for c in choices]
    endings = {str(choice.get("finish_reason")).lower() for choice in choices}

    def joined(key: str) -> str:
        return "".join(_text(message.get(key)) for message in messages)

    text = joined("content")
    if not text.strip():  # some servers impose a schema by means of a tool
        text = "".join(_text(call.get("arguments")) for call in _calls(messages))
    if not text.strip():  # some servers return all schema-constrained output as reasoning
        thought = (joined("reasoning_content") or joined("reasoning")).strip()
        text = thought if thought.startswith("{") and thought.endswith("}") else ""
    parts = (p for m in messages if isinstance(m.get("content"), list) for p in m["content"])
    refusal = joined("refusal") or "".join(
        _text(part.get("refusal")) for part in parts if isinstance(part, dict)
    )
    refusal = refusal or ("its content filter" if "content_filter" in endings else "")
    return Reply(text, refusal, bool(endings & {"length", "max_tokens"}))


def answer_in(text: str, keys: Collection[str]) -> dict[str, Any]:
    """Returns the last JSON object with these keys that follows any thinking, or an empty one.

    A text that is nothing but a list is taken for the value of the only key.
    """
    text = _END_OF_THOUGHT.split(text)[-1]
    if _START_OF_THOUGHT.match(text):
        return {}
    with contextlib.suppress(ValueError, RecursionError):
        whole = json.loads(re.sub(r"\A```\w*|```\Z", "", text.strip()))
        if isinstance(whole, list) and len(keys) == 1 and all(isinstance(x, str) for x in whole):
            return dict.fromkeys(keys, whole)
    decoder = json.JSONDecoder(strict=False)  # models put raw line breaks in strings
    starts = [found.start() for found in re.finditer(r'\{\s*"', text)][-_MOST_OBJECTS:]
    for start in reversed(starts):
        with contextlib.suppress(ValueError, RecursionError):
            found = {key.lower(): x for key, x in decoder.raw_decode(text, start)[0].items()}
            if found.keys() >= set(keys):
                return found
    return {}


def _choices(completion: Any) -> list[Any]:
    """Returns a completion's choices, or raises `Unusable` if it holds an error.

    Gateways may wrap a completion, and report an upstream failure with the status 200.
    """
    if not isinstance(completion, dict):
        return []
    for wrapper in ("data", "result"):
        if "choices" not in completion and isinstance(completion.get(wrapper), dict):
            completion = completion[wrapper]
    choices = list(completion.get("choices") or ())
    for error in filter(None, (one.get("error") for one in (completion, *choices))):
        raise Unusable(f"reported an error: {error!r}")
    return choices


def _calls(messages: list[Any]) -> Iterator[Any]:
    for message in messages:
        yield from (call.get("function") or {} for call in (message.get("tool_calls") or ())[:1])
        yield message.get("function_call") or {}


def _text(content: Any) -> str:
    """Returns the text of a string, of typed parts, or of an object that is already parsed."""
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict) and ("type" in content or "text" in content):
        text = content.get("text")
        is_said = content.get("type", "text") in _SAID and not content.get("thought")
        return _text(text.get("value") if isinstance(text, dict) else text) if is_said else ""
    if not content:
        return ""
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
