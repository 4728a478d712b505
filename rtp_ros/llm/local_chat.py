"""A chat or vision-language model in this process.

Decoding is constrained to the options, so even a small model always gives a valid answer.
"""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from PIL import Image

from rtp_ros.llm.chat import Opinion, Question, one_line, suggestions
from rtp_ros.llm.language_model import device_named, dtype_on, load, sees
from rtp_ros.llm.settings import Chat, Model
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

_SCORES = [str(score) for score in range(0, 101, 10)]
_CRITIQUE_TOKENS = 40
_COLD = 0.01


class LocalChat:
    """A `ChatModel` that transformers runs in this process."""

    def __init__(self, settings: Chat, model: Model) -> None:
        torch.set_num_threads(model.threads)
        transformers.utils.logging.disable_progress_bar()
        name, self._device = settings.name, device_named(model.device)
        self._name = name
        self._sees, self._longest = sees(name), min(settings.max_tokens, _CRITIQUE_TOKENS)
        if settings.vision and not self._sees:
            raise UsageError(f"chat.vision: {name} takes no images")
        kind: Any = transformers.AutoModelForCausalLM
        kind = transformers.AutoModelForImageTextToText if self._sees else kind
        self._network = load(kind, name, dtype=dtype_on(self._device)).to(self._device).eval()
        self._processor = load(transformers.AutoProcessor, name)
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        if not self._processor.chat_template:
            raise UsageError(f"chat.name: {name} has no chat template")
        images: Any = getattr(self._processor, "image_processor", None)
        if hasattr(images, "do_image_splitting"):
            images.do_image_splitting = False  # our pictures are no larger than one of its tiles

    @torch.no_grad()
    def choose(
        self, question: Question, options: Sequence[str], count: int, temperature: float, seed: int
    ) -> list[str]:
        """Samples up to `count` options without replacement, by constrained decoding."""
        listed = "\n".join([question.text, "Answer with one of these:", *options])
        inputs, generator = self._inputs(question, listed), torch.Generator().manual_seed(seed)
        prefill = self._network(**inputs, use_cache=True, logits_to_keep=1)
        # Some templates end in a colon, and others in a new line.
        gap = "" if self._tokenizer.decode(inputs["input_ids"][0, -1:]).isspace() else " "
        left = {self._spelt(f"{gap}{option}\n"): option for option in options}
        chosen: list[str] = []
        while left and len(chosen) < count:
            chosen.append(left.pop(self._draw(list(left), prefill, temperature, generator)))
        self._record(question, inputs, "\n".join(chosen))
        return chosen

    @torch.no_grad()
    def suggest(self, question: Question, count: int, temperature: float, seed: int) -> list[str]:
        """Samples up to `count` short answers, or raises `MODEL_UNUSABLE` if none is of use."""
        inputs = self._inputs(question, f"{question.text}\nAnswer with one, in a few words.")
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            replies = self._replies(
                inputs, do_sample=True, temperature=temperature, num_return_sequences=count
            )
        self._record(question, inputs, "\n".join(replies))
        lines = [reply.strip().partition("\n")[0] for reply in replies]
        if not (usable := suggestions(lines, count)):
            why = f"{self._name} gave no short answer: {replies[0]!r:.200}"
            raise TaskError(ErrorCode.MODEL_UNUSABLE, why)
        return usable

    @torch.no_grad()
    def assess(self, questions: Sequence[Question]) -> list[Opinion]:
        """Writes a one-sentence critique for each question, and then chooses its score."""
        opinions = []
        for question in questions:
            inputs = self._inputs(question, f"{question.text}\nAnswer in one sentence.")
            (reply,) = self._replies(inputs, do_sample=False)
            self._record(question, inputs, reply)
            critique = one_line(reply)
            scoring = question._replace(text=f"{question.text}\nCritique: {critique}\nScore it.")
            opinions.append(Opinion(critique, float(self.choose(scoring, _SCORES, 1, _COLD, 0)[0])))
        return opinions

    def _replies(self, inputs: Any, **sampling: Any) -> list[str]:
        written = self._network.generate(**inputs, max_new_tokens=self._longest, **sampling)
        replies = written[:, inputs["input_ids"].shape[1] :]
        return [self._tokenizer.decode(reply, skip_special_tokens=True) for reply in replies]

    def _record(self, question: Question, inputs: Any, reply: str) -> None:
        question.record(self._tokenizer.decode(inputs["input_ids"][0]), reply)

    def _draw(
        self, options: list[tuple[int, ...]], prefill: Any, temperature: float, rng: torch.Generator
    ) -> tuple[int, ...]:
        """Samples one option. The model runs only where the options differ, which saves passes."""
        logits, cache, read = prefill.logits[0, -1], prefill.cache, 0
        while len(options) > 1:
            if (fork := _fork(options)) > read:
                ids = torch.tensor([options[0][read:fork]], device=self._device)
                output = self._network(input_ids=ids, cache=cache, use_cache=True, logits_to_keep=1)
                logits, read = output.logits[0, -1], fork
            ways = sorted({option[fork] for option in options})
            chances = (logits[ways].cpu().double() / temperature).softmax(dim=0)
            token = ways[int(torch.multinomial(chances, 1, generator=rng))]
            options = [option for option in options if option[fork] == token]
        if read:
            cache.crop(-read)
        return options[0]

    def _inputs(self, question: Question, text: str) -> Any:
        for special in self._tokenizer.all_special_tokens:  # which would end the user's turn
            text = text.replace(special, f"{special[0]} {special[1:]}")
        content: Any = text
        if self._sees:
            images = [Image.open(io.BytesIO(picture)) for picture in question.pictures if picture]
            content = [
                *({"type": "image", "image": i} for i in images),
                {"type": "text", "text": text},
            ]
        return self._processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self._device)

    def _spelt(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer(text, add_special_tokens=False).input_ids)


def _fork(options: list[tuple[int, ...]]) -> int:
    """Returns the first position at which the options differ.

    There is always one: each option ends in a newline, so none is a prefix of another.
    """
    return next(at for at, tokens in enumerate(zip(*options, strict=False)) if len(set(tokens)) > 1)
