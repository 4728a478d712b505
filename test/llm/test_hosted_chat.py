"""The shapes of servers' replies, and proxies. Every server here is this file's own."""

import json
import os

import pytest
from servers import json_server

from rtp_ros.llm import endpoint
from rtp_ros.llm.chat import Opinion, Question
from rtp_ros.llm.hosted_chat import HostedChat
from rtp_ros.llm.settings import Chat
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

RIGHT, WRONG = "pick the café mug", "drop it"
ANSWER, DRAFT = (json.dumps({"choices": [one]}, ensure_ascii=False) for one in (RIGHT, WRONG))


def says(content=None, ending="stop", **more):
    return {"choices": [{"message": {"content": content, **more}, "finish_reason": ending}]}


def streams(*pieces):
    chunks = [{"choices": [{"delta": {"content": piece}}]} for piece in pieces]
    events = [f"data: {json.dumps(one)}" for one in (*chunks, {"choices": [], "usage": {}})]
    return "\r\n\r\n".join([": keep-alive", *events, "data: [DONE]"]).encode()


def chat(url):
    return HostedChat(Chat(name="model", url=url, retries=0))


def choose(url):
    return chat(url).choose(Question("Which?"), [RIGHT, WRONG], 2, 1.0, 0)


SHAPES = {
    "parts": says([{"type": "text", "text": ANSWER[:9]}, {"type": "text", "text": ANSWER[9:]}]),
    "a thinking part": says(
        [
            {"type": "output_text", "text": ANSWER},
            {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]},
            {"type": "reasoning", "text": DRAFT},
        ]
    ),
    "one part": says({"type": "text", "text": {"value": ANSWER}}),
    "parsed": says(json.loads(ANSWER)),
    "reasoning beside it": says(ANSWER, reasoning_content=DRAFT, refusal="", tool_calls=[]),
    "taken for reasoning": says("", reasoning=ANSWER),
    "a tool call": says(tool_calls=[{"function": {"name": "reply", "arguments": ANSWER}}]),
    "parsed arguments": says(function_call={"arguments": json.loads(ANSWER)}),
    "a plain completion": {"choices": [{"text": ANSWER}]},
    "wrapped": {"success": True, "data": says(ANSWER)},
    "a stream": streams(None, ANSWER[:9], ANSWER[9:]),
    "a byte order mark": json.dumps(says(ANSWER), ensure_ascii=False).encode("utf-8-sig"),
    "thought aloud": says(f"<think>{DRAFT}</think>\n{ANSWER}"),
    "channels": says(f"<|channel|>analysis<|message|>{DRAFT}<|channel|>final<|message|>{ANSWER}"),
    "braces in prose": says(f'Of {{these}}:\n```json\n{ANSWER}\n```\nNot {{"that": 1}}.'),
    "nested": says(json.dumps({"reply": json.loads(ANSWER)})),
    "a bare list": says(f'```json\n["{RIGHT}"]\n```'),
    "no list": says(json.dumps({"Choices": RIGHT})),
    "padded to the limit": says(ANSWER + "\n" * 200, "length"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_answer_is_found(shape):
    with json_server(lambda *_: (200, SHAPES[shape])) as url:
        assert choose(url) == [RIGHT]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ({"error": {"message": "no credit"}}, "reported an error: .*no credit"),
        ({"choices": [{"error": "overloaded", "message": {}}]}, "overloaded"),
        (says([{"type": "refusal", "refusal": "I cannot"}]), "refused: 'I cannot'"),
        (says(f"<think>{DRAFT}", "length"), "cut off"),
        (says(f"Perhaps {DRAFT}, but", "length"), "cut off"),
        (says(None, "length", reasoning_content=f"Perhaps {DRAFT}"), "cut off"),
        (says(None, reasoning_content=f"Not {DRAFT}"), "named none"),
        (says(f'Do not do ["{WRONG}"] now.'), "named none"),
        (b"<html>Sign in</html>", "sent no completion"),
        (b"[" * 100_000, "sent no completion"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_draft_or_an_error_is_no_answer(reply, why):
    with json_server(lambda *_: (200, reply)) as url, pytest.raises(TaskError, match=why) as raised:
        choose(url)
    assert raised.value.code == ErrorCode.MODEL_UNUSABLE


def test_a_score_may_be_text():
    with json_server(lambda *_: (200, says('{"critique": "Too\nfirm.", "score": "35"}'))) as url:
        assert chat(url).assess([Question("Well?")]) == [Opinion("Too firm.", 35.0)]


@pytest.fixture
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("variable", "scheme"), [("http_proxy", "http"), ("ALL_PROXY", "http"), ("all_proxy", "socks")]
)
def test_a_local_server_is_reached_directly(no_proxies, monkeypatch, variable, scheme):
    with (
        json_server(lambda *_: (200, says(ANSWER))) as url,
        json_server(lambda *_: (200, says(DRAFT))) as proxy,
    ):
        monkeypatch.setenv(variable, proxy.removesuffix("/v1").replace("http", scheme))
        assert choose(url) == [RIGHT]


def test_a_proxy_is_named_when_it_fails_a_remote_server(no_proxies, monkeypatch):
    monkeypatch.setattr(endpoint, "is_local", lambda host: False)
    with (
        json_server(lambda *_: (200, says(ANSWER))) as url,
        json_server(lambda *_: (502, {})) as proxy,
    ):
        monkeypatch.setenv("http_proxy", address := proxy.removesuffix("/v1"))
        with pytest.raises(TaskError, match="by the proxy in http_proxy, answered 502"):
            choose(url)
        monkeypatch.setenv("http_proxy", address.replace("http://", "socks://me:secret@"))
        with pytest.raises(UsageError, match="proxy in http_proxy cannot be used") as raised:
            chat(url)
        assert "secret" not in str(raised.value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert choose(url) == [RIGHT]


def test_which_hosts_are_local():
    local = "localhost 127.0.1.1 ::1 0.0.0.0 192.168.1.5 10.0.0.2 gpu docker.internal a.local"
    assert all(map(endpoint.is_local, local.split()))
    assert not any(map(endpoint.is_local, ["api.example.com", "localhost.example.com"]))
