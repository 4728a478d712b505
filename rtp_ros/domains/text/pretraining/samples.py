"""Turns a labelled step into one sample that teaches all three roles."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator

from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.pretraining.demonstrations import LabelledStep
from rtp_ros.domains.text.records import Opinion
from rtp_ros.llm.finetuning import Choice, Sample, Writing
from rtp_ros.llm.prefix_tree import Tokens, forks

_MOST_RATED, _WINDOW = 10, 5
_CRITIQUED, _JUDGED, _REVIEWED = 0.45, 0.45, 0.3
"""The share of samples that hold each kind of writing. It is learned sooner than the scores are."""
_SHARPNESS = 3
_WRITING_WEIGHT = 0.5


def sample_of(step: LabelledStep, encode: Callable[[str], Tokens], rng: random.Random) -> Sample:
    """Returns the choices and the texts that one step teaches to all three roles.

    The prompts share their beginning, so the model reads the observation once.
    """
    attempt, sample = step.trace[-1], Sample([], [])
    answers = encode(prompts.GOOD)[0], encode(prompts.BAD)[0]

    def teach(prompt: Tokens, opinion: Opinion, weight: float, in_words: bool) -> None:
        chance = opinion.score / 100
        sample.choices.append(Choice(prompt, answers, (chance, 1 - chance), weight))
        if in_words and opinion.critique:
            word = prompts.verdict_word(opinion.score)
            rest = prompts.reply(opinion).removeprefix(word) + "\n"
            sample.writings.append(Writing(prompt + encode(word), encode(rest), _WRITING_WEIGHT))

    context = encode(prompts.context(attempt.situation))
    ranked = sorted(step.ratings, key=lambda action: (-step.ratings[action].score, rng.random()))
    rated = [*ranked[:2], *rng.sample(ranked[2:], min(len(ranked[2:]), _MOST_RATED - 2))]
    lines = {action: encode(prompts.action_line(action)) for action in (*rated, attempt.action)}
    critiqued = rng.choice([rated[0], rng.choice(rated)]) if rng.random() < _CRITIQUED else None
    for action in rated:
        teach(context + lines[action], step.ratings[action], 0.3, action == critiqued)

    if step.ratings[rated[0]].score >= 50:
        liking = {lines[a]: (step.ratings[a].score / 100) ** _SHARPNESS for a in rated}
        for prefix, options in forks(liking).items():
            mass = [
                sum(x for line, x in liking.items() if line[: len(prefix) + 1] == (*prefix, token))
                for token in options
            ]
            if (weight := sum(mass) / sum(liking.values())) > 0.01:
                target = tuple(own / sum(mass) for own in mass)
                sample.choices.append(Choice(context + prefix, options, target, weight))
        # Where no actions are listed, the policy has to find the words among all there are.
        sample.writings.append(Writing(context, lines[rated[0]], _WRITING_WEIGHT))

    if rng.random() < _JUDGED:
        prompt = context + lines[attempt.action] + encode(prompts.outcome(attempt))
        teach(prompt, step.reflection, 1.0, True)
    elif (attempt.after.success or prompts.has_failed(attempt)) and rng.random() < 2 * _REVIEWED:
        window, later = step.trace[-_WINDOW:], step.hindsight[-_WINDOW:]
        review, spoken = encode(prompts.review(window)), rng.randrange(len(window))
        for at, (earlier, opinion) in enumerate(zip(window[:-1], later, strict=False)):
            question = encode(prompts.review_question(at + 1, earlier))
            teach(review + question, opinion, 0.6, at == spoken or opinion.score < 10)
    return sample


def taught_critiques(samples: Iterable[Sample], decode: Callable[[Tokens], str]) -> Iterator[str]:
    """Yields the text of each critique that the samples teach, with its prompt before it."""
    for sample in samples:
        for writing in sample.writings:
            if (prompt := decode(writing.prompt)).endswith((prompts.GOOD, prompts.BAD)):
                yield prompt + decode(writing.reply).removesuffix("\n")
