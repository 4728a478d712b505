"""Chat models: a scripted server on this machine for what goes wrong, and a real vision model."""

import io
import json
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from builders import SCENE, SLIPPED, play, small_world, stow_all
from commands import RTP, background
from PIL import Image

from rtp_ros.cli.__main__ import main
from rtp_ros.client import Client
from rtp_ros.domains.tabletop.chat import prompts
from rtp_ros.domains.tabletop.chat.critic import Critic
from rtp_ros.domains.tabletop.chat.monitor import ChatMonitor
from rtp_ros.domains.tabletop.chat.policy import ChatPolicy
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.llm.chat import Opinion, Question
from rtp_ros.llm.chat_choice import chat_model
from rtp_ros.llm.download import ensure_model
from rtp_ros.llm.hosted_chat import HostedChat
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.settings import Chat, Model
from rtp_ros.loop.records import Candidate
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError
from rtp_ros.support.paths import home_folder

KEY, VLM = "sk-0123456789abcdef", "HuggingFaceTB/SmolVLM-256M-Instruct"
PICK = "pick red box firmly"


def says(content, finish_reason="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}


def error(status, message=""):
    return status, {"error": {"message": message}}


GOOD, SLOW = says(json.dumps({"choices": [PICK]})), (0, {})


@pytest.fixture
def server(monkeypatch):
    """Gives its `replies` in turn, and the last one for ever. A function is given the request."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            own.requests.append(body | {"key": self.headers["authorization"]})
            turn = own.replies[min(len(own.requests), len(own.replies)) - 1]
            status, reply = turn(body) if callable(turn) else turn
            if not status:
                return time.sleep(1)
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("retry-after", "0")
            self.end_headers()
            return self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    def chat(*replies, **settings):
        own.replies = replies
        return HostedChat(Chat(**{"name": "m", "url": own.url, "key_env": "A_KEY", **settings}))

    monkeypatch.setenv("A_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as own:
        own.requests, own.chat, own.url = [], chat, f"http://127.0.0.1:{own.server_port}/v1"
        threading.Thread(target=own.serve_forever, args=(0.01,)).start()
        yield own
        own.shutdown()


def propose(model, situation=None):
    return list(map(str, ChatPolicy(model, Planning()).propose(situation or stow_all(), 4, 0)))


@pytest.mark.parametrize(
    ("reply", "code", "why", "tries"),
    [
        pytest.param(
            SLOW,
            ErrorCode.MODEL_UNAVAILABLE,
            "did not answer in 0.5 s",
            2,
            marks=pytest.mark.real_time,
        ),
        (error(429), ErrorCode.MODEL_UNAVAILABLE, "answered 429", 2),
        (error(503), ErrorCode.MODEL_UNAVAILABLE, "answered 503", 2),
        (error(401, f"bad key {KEY}"), ErrorCode.MODEL_UNAVAILABLE, "bad key [key]", 1),
        (says(None, refusal="I cannot"), ErrorCode.MODEL_UNUSABLE, "refused: 'I cannot'", 2),
        (says(f"Do not {PICK}."), ErrorCode.MODEL_UNUSABLE, "named none of the options", 2),
        (says('{"choices": ["fly"]}'), ErrorCode.MODEL_UNUSABLE, "named none of the options", 2),
        (says('{"choices": ["pi', "length"), ErrorCode.MODEL_UNUSABLE, "was cut off", 2),
        ((200, {"choices": []}), ErrorCode.MODEL_UNUSABLE, "sent no completion", 2),
        ((200, "welcome"), ErrorCode.MODEL_UNUSABLE, "sent no completion", 2),
    ],
)
def test_each_fault_gets_bounded_retries_and_a_named_code(server, reply, code, why, tries):
    timeout = {"timeout_s": 0.5} if reply is SLOW else {}
    with pytest.raises(TaskError) as raised:
        propose(server.chat(reply, retries=1, **timeout))
    assert (raised.value.code, len(server.requests)) == (code, tries)
    assert why in str(raised.value)
    assert KEY not in str(raised.value)


def test_a_retry_can_succeed_and_only_real_options_are_taken(server):
    reply = json.dumps({"choices": ["fly", PICK.title(), PICK]})
    assert propose(server.chat(error(429), says("Hm."), says(f"```json\n{reply}\n```"))) == [PICK]
    assert {request["key"] for request in server.requests} == {f"Bearer {KEY}"}


def test_a_parameter_that_the_endpoint_refuses_is_left_out_from_then_on(server):
    refusals = (error(400, f"no {name}") for name in ("temperature", "max_tokens"))
    model = server.chat(*refusals, GOOD, retries=0)
    assert propose(model) == propose(model) == [PICK]
    sent = [
        {"temperature", "max_completion_tokens", "max_tokens"} & set(r) for r in server.requests
    ]
    assert (sent[0], sent[-1]) == ({"temperature", "max_tokens"}, {"max_completion_tokens"})


def test_no_key_is_sent_unless_it_is_named(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    propose(server.chat(GOOD, key_env=""))
    assert KEY not in str(server.requests)
    with pytest.raises(UsageError, match="the variable that it names is not set"):
        server.chat(key_env="ABSENT_KEY")


@pytest.mark.parametrize(
    "setting", [f"key_env: {KEY}", f"url: 'http://me:{KEY}@host/v1'", f"url: 'http://h?k={KEY}'"]
)
def test_a_key_in_a_config_is_refused_and_not_repeated(setting, write, capsys):
    assert main(["check", str(write(f"format: 1\nchat: {{{setting}}}"))]) == 2
    assert KEY not in "".join(capsys.readouterr())


def picture(colour):
    Image.new("RGB", (128, 96), colour).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def test_a_served_model_is_sent_the_picture(server):
    propose(server.chat(GOOD), replace(stow_all(), picture=picture("red")))
    image, text = server.requests[0]["messages"][0]["content"]
    assert image["image_url"]["url"].startswith("data:image/jpeg;base64,/9j/")
    assert "blue cylinder: place is table; fits wide" in text["text"]


class Opinionated:
    def __init__(self, opinion):
        self.opinion, self.questions = opinion, []

    def assess(self, questions):
        self.questions += questions
        return [self.opinion(question.text) for question in questions]


def test_a_critic_reorders_candidates_but_cannot_lift_one_that_learning_doubts():
    class Learned:
        def score(self, situation, actions):
            return [Candidate(a, 5.0 if "blue" in str(a) else 90.0) for a in actions]

    model = Opinionated(lambda text: Opinion("Hm.", 0 if "red box normally" in text else 100))
    scored = Critic(Learned(), model).score(stow_all(), well_formed_actions(SCENE))
    assert [candidate.score for candidate in scored] == [5, 2.5, 2.5, 90, 45, 90]
    assert (len(model.questions), scored[-1].reason) == (4, "Hm.")


@pytest.mark.parametrize(
    ("moves", "opinion", "kept"),
    [
        ([(PICK, SLIPPED)], Opinion("Grip the red box lower.", 5), True),
        ([(PICK, SLIPPED)], Opinion("That went well.", 95), False),
        ([(PICK, SLIPPED)], Opinion("The green box was in the way.", 5), False),
        ([PICK, "place red box in small compartment"], Opinion("It fell.", 5), False),
        ([PICK], Opinion("The other one first.", 20), True),
    ],
)
def test_the_monitors_model_is_held_to_the_measurements(moves, opinion, kept):
    attempt = play(*moves)[-1]
    verdict = ChatMonitor(Opinionated(lambda _: opinion)).judge(attempt)
    measured = PlainMonitor().judge(attempt)
    assert (verdict.outcome, verdict.feasibility) == (measured.outcome, measured.feasibility)
    assert (opinion.critique in verdict.critique, verdict.went_wrong) == (
        kept,
        kept or measured.went_wrong,
    )


def test_the_model_writes_hindsight_once_and_from_a_bounded_prompt():
    trace = play(PICK, "place red box in wide compartment")
    model = Opinionated(lambda _: Opinion("Use the small one.", 12))
    monitor = ChatMonitor(model)
    assert monitor.review(trace) == monitor.review(trace)
    assert (monitor.review(trace)[1].score, len(model.questions)) == (12, 1)

    long = play(*[PICK, "place red box on table"] * 40)
    verdicts = PlainMonitor().review(long)
    lengths = [len(prompts.looking_back(long[:n], verdicts, 0).text) for n in (20, 80)]
    assert lengths[1] < 1.1 * lengths[0]


def test_a_monitor_whose_model_is_down_goes_by_the_measurements(server, caplog):
    (attempt,) = play(PICK)
    monitor = ChatMonitor(server.chat(error(500), retries=0))
    assert monitor.judge(attempt) == PlainMonitor().judge(attempt)
    assert "measurements alone" in caplog.text


def agreeable(request):
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    if "choices" in fields:
        return says(json.dumps({"choices": fields["choices"]["items"]["enum"][:4]}))
    return says(json.dumps({"critique": f"Fine by {KEY}.", "score": 90}))


@pytest.mark.real_time
@pytest.mark.long
def test_the_nodes_use_a_hosted_model_outlive_its_fault_and_never_store_its_key(
    server, write, tmp_path
):
    roles = "vision: true, critiques: true, judges: true"
    chat = f"{{name: m, url: '{server.url}', key_env: A_KEY, retries: 0, {roles}}}"
    config = write(f"format: 1\ndeployment: hosted\nmodel: {{backend: chat}}\nchat: {chat}")
    files = ["--config", config, "--world", write(small_world(), "world.yaml")]
    command, feedback = [*RTP, "up", "sim", *files, "--namespace", "/hosted"], []
    with background(command, log := tmp_path / "log", until="ready"), Client("/hosted") as client:
        server.replies = [error(401, f"bad key {KEY}")]
        assert client.run("Stow the red box.").error_code == ErrorCode.MODEL_UNAVAILABLE
        server.replies = [agreeable]
        assert client.run("Stow the red box.", on_feedback=feedback.append).success

    step = feedback[-1].step
    assert "Fine by [key]." in step.candidates[0].reason
    assert "Fine by [key]." in step.verdict.critique
    assert all("data:image/jpeg" in str(request["messages"]) for request in server.requests)
    stored = [log, *(file for file in (home_folder() / "hosted").rglob("*") if file.is_file())]
    assert {".sqlite", ".jsonl", ".log", ".yaml"} <= {file.suffix for file in stored}
    assert not [file for file in stored if KEY.encode() in file.read_bytes()]


@pytest.mark.long
def test_a_local_vision_model_sees_the_picture_and_proposes_real_actions():
    ensure_model(VLM)
    model = chat_model(Chat(name=VLM, vision=True), Model())
    colours = ("red", "blue")
    opinions = model.assess([Question("What colour is it?", (picture(c),)) for c in colours])
    assert [[c for c in colours if c in o.critique.lower()] for o in opinions] == [
        ["red"],
        ["blue"],
    ]
    assert len(set(propose(model)) & set(map(str, well_formed_actions(SCENE)))) == 4
    chat_model.cache_clear()
    with pytest.raises(UsageError, match=r"name it as chat\.name"):
        LanguageModel(VLM)
