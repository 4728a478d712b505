"""The settings that say which models are used, and where they run."""

import re

from pydantic import ConfigDict, field_validator

from rtp_ros.support.schema import Section, setting

MEANING_MODELS = "sentence-transformers/all-mpnet-base-v2", "HuggingFaceTB/SmolLM2-360M-Instruct"
"""The meaning encoder's sentence encoder and causal model, for which its projection was trained."""

READER_MODEL = MEANING_MODELS[0]
"""The encoder that the instruction reader was trained on, whichever model decides."""

SEGMENTER, NAMER = "facebook/sam2.1-hiera-tiny", "google/siglip2-base-patch16-224"
"""Learned perception's models, for which its thresholds and its list of names were prepared."""

LONGEST_PAUSE_S = 15.0
"""The longest wait between two tries of a server, even if it asks for more."""


class Model(Section):
    """The `model` section: the language model, its back end, its adapters and its device."""

    name: str = setting(
        "HuggingFaceTB/SmolLM2-135M-Instruct", "A causal model on Hugging Face, or its folder."
    )
    backend: str = setting("local", "Who proposes: local, vllm, chat, or a plug-in's name.")
    adapters: str = setting("", "Folder of starting adapters; empty to look for this model's.")
    reader: str = setting("", "Folder from `rtp pretrain --reader`; empty for the shipped one.")
    device: str = setting("auto", "auto, cpu, cuda or cuda:N.", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    threads: int = setting(1, "CPU threads for each node that holds the model.", ge=1, le=256)


class Server(Section):
    """The settings that all servers have.

    Settings are logged and recorded, so none may hold a secret, and errors do not repeat the input.
    """

    model_config = ConfigDict(hide_input_in_errors=True)

    url: str = ""
    key_env: str = setting("", "The environment variable that holds its key; empty for no key.")
    timeout_s: float = setting(60.0, "How long to wait for one reply.", ge=0.1, le=3600)
    retries: int = setting(2, "Further tries after a failed or useless reply.", ge=0, le=10)

    @property
    def longest_s(self) -> float:
        """The longest that one question can take, with all its retries."""
        return (self.retries + 1) * (self.timeout_s + LONGEST_PAUSE_S)

    @field_validator("url")
    @classmethod
    def _is_plain(cls, url: str) -> str:
        if not re.fullmatch(r"|https?://([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?(/[\w./~-]*)?", url):
            raise ValueError("write it as http://HOST:PORT/v1, with no password, key or query")
        return url

    @field_validator("key_env")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not re.fullmatch(r"|[A-Z_][A-Z0-9_]{0,63}", name):
            raise ValueError("name a variable, such as OPENAI_API_KEY, and never the key itself")
        return name


class Vllm(Server):
    """The `vllm` section: the server for `model.backend: vllm`."""

    url: str = setting("http://127.0.0.1:8000/v1", "The server's address.", min_length=1)
    name: str = setting("", "The name under which it serves `model.name`, if that is another.")
    tolerance: float = setting(
        0.5, "How far its log-odds may be from the trainer's after an update.", gt=0, le=5
    )


class Chat(Server):
    """The `chat` section: a frozen chat model, and the roles that it plays."""

    name: str = setting("", "A frozen chat or vision-language model.")
    url: str = setting("", "Its OpenAI-compatible endpoint; empty to load it with transformers.")
    vision: bool = setting(False, "Show it the camera's image.")
    critiques: bool = setting(False, "Have it write a critique before a candidate is scored.")
    judges: bool = setting(False, "Have it write the monitor's critiques and hindsight.")
    reads: bool = setting(False, "Have it parse instructions. This needs `chat.url`.")
    max_tokens: int = setting(300, "The longest reply.", ge=1, le=100_000)
