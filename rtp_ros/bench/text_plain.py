"""A text decision made with plain `generate` calls, as the baseline of `rtp bench text-speed`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.opinions import LONGEST_CRITIQUE_TOKENS
from rtp_ros.domains.text.records import Opinion, TextSituation
from rtp_ros.llm.language_model import LanguageModel
from rtp_ros.llm.prefix_tree import Tokens
from rtp_ros.llm.settings import Model
from rtp_ros.loop.records import Candidate


class PlainGenerate:
    """Makes a decision in two batched calls, with the same weights, precision and kernels as ours.

    One samples the candidates, and the other scores and critiques them. Each doubt is settled in
    its favour: it never samples again to replace a duplicate, and applies no test-time adapter.
    """

    def __init__(self, settings: Model, starting: Path | None, temperature: float) -> None:
        model = LanguageModel(settings.name, settings.device, settings.threads, half=True)
        if starting:
            model.merge_adapter(starting)
        model.prepare_for_inference()
        self._model, self._temperature, tokenizer = model, temperature, model.tokenizer
        texts = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
        line_ends = [token for token, text in enumerate(texts) if "\n" in text]
        self._stops, self._pad = [*tokenizer.all_special_ids, *line_ends], tokenizer.eos_token_id
        self._openings = [model.encode_text(prompts.reply(Opinion(score))) for score in (100, 0)]

    def decide(
        self, situation: TextSituation, actions: Sequence[str], every_critique: bool
    ) -> list[Candidate]:
        """Samples as many candidates as `actions`, but scores `actions`, so that scores compare."""
        context = self._model.encode_text(prompts.context(situation))
        self._sample(context, list(map(self._line, situation.actions)), len(actions))
        opinions = self._opinions([context + self._line(a) for a in actions], every_critique)
        return [
            Candidate(action, score, reason=critique)
            for action, (score, critique) in zip(actions, opinions, strict=True)
        ]

    def _line(self, action: str) -> Tokens:
        return self._model.encode_text(prompts.action_line(action))

    def _sample(self, context: Tokens, lines: Sequence[Tokens], count: int) -> None:
        def allowed(_: int, tokens: torch.Tensor) -> list[int]:
            at = len(begun := tuple(tokens[len(context) :].tolist()))
            return [line[at] for line in lines if line[:at] == begun and line[at:]] or [self._pad]

        self._generate(
            [context] * count,
            do_sample=True,
            temperature=self._temperature,
            top_k=None,
            top_p=None,
            max_new_tokens=max(map(len, lines)),
            prefix_allowed_tokens_fn=allowed,
        )

    def _opinions(self, asked: Sequence[Tokens], every_critique: bool) -> list[Opinion]:
        """Scores and critiques the prompts in one `generate` call.

        The score is read from the first step's logits, and decides the reply's first word.
        """
        start, openings = max(map(len, asked)), self._openings
        scores: list[float] = []

        def open_with_the_verdict(tokens: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            if not (at := tokens.shape[1] - start):
                verdicts = logits[:, [opening[0] for opening in openings]]
                scores.extend((100 * verdicts.softmax(dim=1)[:, 0]).tolist())
            for row, score in enumerate(scores):
                if at < len(opening := openings[score < 50]):
                    logits[row, opening[at]] = torch.inf
            return logits

        def is_unwanted(*_: Any, **__: Any) -> torch.Tensor:
            best = scores.index(max(scores))
            return torch.tensor([not every_critique and row != best for row in range(len(scores))])

        processors: Any = [open_with_the_verdict]
        written = self._generate(
            asked,
            do_sample=False,
            max_new_tokens=len(openings[0]) + LONGEST_CRITIQUE_TOKENS,
            logits_processor=transformers.LogitsProcessorList(processors),
            stopping_criteria=transformers.StoppingCriteriaList([is_unwanted]),
        )
        replies = [
            row[start + len(openings[x < 50]) :] for row, x in zip(written, scores, strict=True)
        ]
        texts = self._model.tokenizer.batch_decode(replies, skip_special_tokens=True)
        return list(map(Opinion, scores, map(prompts.one_line, texts)))

    def _generate(self, rows: Sequence[Tokens], **settings: Any) -> list[list[int]]:
        width = max(map(len, rows))
        written = self._model.network.generate(
            input_ids=torch.tensor([(self._pad,) * (width - len(row)) + row for row in rows]),
            attention_mask=torch.tensor(
                [[0] * (width - len(row)) + [1] * len(row) for row in rows]
            ),
            eos_token_id=self._stops,
            pad_token_id=self._pad,
            **settings,
        )
        return list(written.tolist())
