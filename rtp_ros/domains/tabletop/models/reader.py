"""Reads an instruction as goal conditions: the model writes selectors, and code grounds them."""

from __future__ import annotations

import functools
import math
from pathlib import Path
from typing import Any, Protocol

import torch

from rtp_ros.domains.tabletop.instructions import selectors
from rtp_ros.domains.tabletop.instructions.checks import check_reading
from rtp_ros.domains.tabletop.instructions.generator import REQUESTS, vocabulary
from rtp_ros.domains.tabletop.instructions.opening import without_states
from rtp_ros.domains.tabletop.instructions.relating import Relating
from rtp_ros.domains.tabletop.instructions.spelling import repair
from rtp_ros.domains.tabletop.instructions.words import content, split
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.goals import check_goal
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.support.errors import ErrorCode, TaskError

ROLE = "reader"
MAX_CHARACTERS = 1000
HOPELESS = 0.02
"""Decoding stops once a reading is this improbable, since no check would pass it."""
SPAN = 12
"""Each word costs some probability, so a longer reading is judged per this many words."""


class ConstrainedDecoder(Protocol):
    """A model with the reader's adapter."""

    name: str
    is_trained: bool

    def encode(self, text: str) -> list[int]: ...
    def log_p(self, tokens: list[int], options: list[int]) -> list[float]:
        """Of each option as the next token, among all tokens."""


def encode_word(model: LanguageModel | ConstrainedDecoder, word: str) -> list[int]:
    """The tokens of one word of a reading, the same in training and in decoding."""
    return model.encode(word if word == selectors.END else f" {word}")


class LocalDecoder:
    def __init__(self, model: LanguageModel, folder: Path | None) -> None:
        self.name, self.is_trained, self._model = model.name, folder is not None, model
        self._read: list[int] = []
        self._cache: Any = None
        if folder is not None:
            model.load_adapter(ROLE, folder)

    def encode(self, text: str) -> list[int]:
        return self._model.encode(text)

    @torch.no_grad()
    def log_p(self, tokens: list[int], options: list[int]) -> list[float]:
        network, read, self._read = self._model.network, self._read, []
        if not read or tokens[:-1] != read:
            read, self._cache = [], None
        self._model.use(ROLE)
        ids = torch.tensor([tokens[len(read) :]], device=self._model.device)
        output = network.get_decoder()(input_ids=ids, cache=self._cache, use_cache=True)
        self._read, self._cache = list(tokens), output.cache
        logits = network.get_output_embeddings()(output.last_hidden_state[0, -1])
        return list(logits.float().log_softmax(-1)[options].tolist())


class Reader:
    def __init__(self, model: ConstrainedDecoder) -> None:
        self._model = model
        # The adapter is frozen, and a cell is given the same few instructions over and over.
        self._transcribed = functools.lru_cache(256)(lambda words: self.transcribe(list(words)))
        for files in ((), REQUESTS) if model.is_trained else ():
            vocabulary(*files)  # counted now, and not while the arm waits

    def read(self, instruction: str, scene: Scene) -> list[Condition]:
        """The conditions that the instruction asks for: never none. Raises a `TaskError`."""
        if not instruction.strip():
            raise TaskError(ErrorCode.INVALID_GOAL, "the instruction is empty")
        if len(instruction) > MAX_CHARACTERS:
            raise TaskError(
                ErrorCode.INVALID_GOAL,
                f"the instruction has {len(instruction)} characters; the limit is {MAX_CHARACTERS}",
            )
        if not self._model.is_trained:
            raise TaskError(
                ErrorCode.NOT_UNDERSTOOD,
                f"{self._model.name} has no reader adapter: send conditions, "
                f"or run `rtp pretrain --model {self._model.name}`",
            )
        words, states = without_states(repair(split(instruction), scene, self._is_word), scene)
        goal = (self._placings(words, scene) if words or not states else []) + states
        check_goal(goal, scene)
        return goal

    def _placings(self, said: list[str], scene: Scene) -> list[Condition]:
        relating = Relating(said, scene)
        words = relating.words
        reading, confidence = (
            self._transcribed(tuple(words)) if words else ([selectors.REFUSE], 1.0)
        )
        clauses = selectors.parse(reading)
        if not clauses:
            raise TaskError(
                ErrorCode.NOT_UNDERSTOOD,
                "this is not understood as a request to put objects somewhere; "
                "say, for example, 'put everything away'",
            )
        check_reading(words, reading, confidence, relating.scene)
        return relating.ground(clauses)

    def transcribe(self, words: list[str]) -> tuple[list[str], float]:
        """The likeliest well-formed reading, and its unconstrained probability per `SPAN` words."""
        copyable = content(words)
        own_words = (*selectors.KEYWORDS, *selectors.MARKS, selectors.REFUSE, selectors.END)
        spellings = {w: tuple(encode_word(self._model, w)) for w in (*copyable, *own_words)}
        written = self._model.encode(selectors.prompt(words))
        reading: list[str] = []
        begun: tuple[int, ...] = ()
        total, confidence = 0.0, 1.0
        while confidence > HOPELESS and len(reading) < 2 * len(words) + 12:
            # A token may go on with the word begun, or, if that is a whole word, start the next.
            moves: dict[int, tuple[list[str], tuple[int, ...]]] = {}
            for word in selectors.successors(reading, copyable):
                tokens = spellings[word]
                if tokens == begun:
                    for after in selectors.successors([*reading, word], copyable):
                        moves[spellings[after][0]] = ([*reading, word], spellings[after][:1])
                elif tokens[: len(begun)] == begun:
                    moves[tokens[len(begun)]] = (reading, tokens[: len(begun) + 1])
            log_p, token = max(zip(self._model.log_p(written, list(moves)), moves, strict=True))
            total += log_p
            reading, begun = moves[token]
            confidence = math.exp(total / max(1, len(reading) / SPAN))
            if begun == spellings[selectors.END]:
                return reading, confidence
            written.append(token)
        return [selectors.REFUSE], 0.0

    def _is_word(self, word: str) -> bool:
        # A tokenizer's whole words are a fair dictionary of common English.
        return len(encode_word(self._model, word)) == 1
