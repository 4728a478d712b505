"""Gives each name in an instruction to the thing that fits it best, if no thing has it yet.

Named alone, a can of one soup is a `soup can`, as every other is. But whoever asks for it says that
it is there, and the model ranks pictures for one name far better than names for one picture.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp

from rtp_ros.domains.tabletop.state.scene import is_called
from rtp_ros.perception.learned.appearance import appearance_of
from rtp_ros.perception.learned.embedder import Vectors
from rtp_ros.perception.learned.mentions import is_plural
from rtp_ros.perception.learned.vocabulary import Vocabulary

_NAMED, _UNNAMED, _SHARES_A_WORD = 1.0, 2.0, 3.0
"""The margins, in log-odds, by which a phrase may fit a thing worse than its likeliest name does.
Wider ones soon give an absent thing's name to another, which the arm would then move."""
_TWIN, _NEVER = 2.0, -1e6
_RIVALS, _SAME_NOUN = 0.5, 1.0
"""In a guess: how much it counts against a thing that other names fit it, and the log-odds in its
favour if it already has the phrase's noun."""
_BORNE_OUT, _ALIKE = 5.0, 0.75


def assigned(
    vocabulary: Vocabulary,
    phrases: Sequence[str],
    things: Sequence[tuple[str, Vectors]],
    in_use: Collection[str] = (),
) -> list[str]:
    """Returns a name for each of the `things`, which are given by their names and vectors.

    A phrase is left out if it fits nothing well enough, or fits a name that is `in_use`.
    """
    names = [name for name, _ in things]
    free = [at for at, name in enumerate(names) if not any(is_called(name, p) for p in phrases)]
    wanted = [
        phrase
        for phrase in phrases
        if not is_plural(phrase) and not any(is_called(x, phrase) for x in (*names, *in_use))
    ]
    if not (wanted and free):
        return names
    fits = np.array([vocabulary.fits(things[at][1]) for at in free])
    own = fits[:, [vocabulary.names.index(phrase) for phrase in wanted]]
    allowed = np.array([[_allowance(names[at], phrase) for phrase in wanted] for at in free])
    scores = np.where(own + allowed > fits.max(axis=1, keepdims=True), own + allowed, _NEVER)
    pairs = zip(*linear_sum_assignment(scores, maximize=True), strict=True)
    chosen = {row: column for row, column in pairs if scores[row, column] > _NEVER}
    for row, column in chosen.items():
        phrase = names[free[row]] = wanted[column]
        # If two bowls fit `black bowl` equally, both get that name, and the reader must choose.
        for other in np.flatnonzero(scores[:, column] > scores[row, column] - _TWIN):
            if other not in chosen and is_called(things[free[other]][0], phrase.split()[-1]):
                names[free[other]] = phrase
    return names


def guessed(
    vocabulary: Vocabulary,
    phrases: Sequence[str],
    things: Sequence[tuple[str, Vectors]],
    borne_out: Collection[tuple[int, str]] = (),
) -> list[str]:
    """Gives each phrase to the thing that it fits best, however badly, and to that thing's twins.
    Returns a phrase or nothing for each of the `things`.

    `borne_out` pairs a thing's index with a phrase, if it is placed as the instruction says.
    """
    guesses = [""] * len(things)
    if not (phrases and things):
        return guesses
    # Food is asked for by its own name but seen in its packaging, so both captions are tried.
    packed, nouns = [f"a package of {p}." for p in phrases], [p.split()[-1] for p in phrases]
    scores = np.array(
        [
            np.logaddexp(vocabulary.fits(vector, phrases), vocabulary.fits(vector, packed))
            - _RIVALS * logsumexp(vocabulary.fits(vector))
            + _SAME_NOUN * np.array([is_called(name, noun) for noun in nouns])
            for name, vector in things
        ]
    )
    for row, phrase in borne_out:
        scores[row, phrases.index(phrase)] += _BORNE_OUT
    pairs = list(zip(*linear_sum_assignment(scores, maximize=True), strict=True))
    looks = np.array([appearance_of(vector) for _, vector in things])
    for row, column in pairs:
        for other in np.flatnonzero(looks @ looks[row] > _ALIKE).tolist():
            if is_called(things[other][0], nouns[column]):
                guesses[other] = phrases[column]
    for row, column in pairs:
        guesses[row] = phrases[column]
    return guesses


def _allowance(name: str, phrase: str) -> float:
    if set(name.split()) & set(phrase.split()):
        return _SHARES_A_WORD
    return _NAMED if name else _UNNAMED
