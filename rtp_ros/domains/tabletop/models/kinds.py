"""Uses the meaning encoder to find each named object's kind, and so which lessons apply to it."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.object_filter import SHAPES
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import SceneObject
from rtp_ros.llm.meaning import Meaning

_OF_A_KIND, _NEARLY_AS_CLOSE = 0.45, 0.12
"""The least cosine with a kind's prototype, and how far below the best kind's it may be."""
_LIKE_AN_EXAMPLE, _LIKE_AN_UNLISTED_KIND = 0.6, 0.38


class Kinds:
    """The encoder's vectors for some names, and the kinds that they belong to."""

    def __init__(self, meaning: Meaning | None, names: Sequence[str]) -> None:
        self._meaning = meaning
        self.vectors = dict(zip(names, meaning.of(names), strict=True)) if meaning else {}

    def of(self, name: str) -> list[str]:
        """Returns the kinds that a thing is of, the likeliest first."""
        return self._kinds.get(name, [])

    def applied_to(self, hypothesis: Hypothesis, given: bool = False) -> Hypothesis:
        """Returns the hypothesis, with its members among these objects filled in.

        A kind that is neither listed nor a shape is matched only if an operator has `given` it.
        """
        things = hypothesis.things
        if not (_needs_encoder(hypothesis, given) and self._meaning and self.vectors):
            return hypothesis
        if things.is_by_meaning and not things.like:
            included = [things.kind in self.of(name) for name in self.vectors]
        else:
            examples = self._meaning.of(things.like or [things.kind])
            cosines = (np.array(list(self.vectors.values())) @ examples.T).max(axis=1)
            included = list(
                cosines >= (_LIKE_AN_EXAMPLE if things.like else _LIKE_AN_UNLISTED_KIND)
            )
        members = frozenset(
            name for name, is_in in zip(self.vectors, included, strict=True) if is_in
        )
        return replace(hypothesis, things=replace(things, members=members))

    @functools.cached_property
    def _kinds(self) -> dict[str, list[str]]:
        if not (self._meaning and self.vectors):
            return {}
        kinds, prototypes = zip(*self._meaning.prototypes.items(), strict=True)
        cosines = np.array(list(self.vectors.values())) @ np.array(prototypes).T
        found = {}
        for name, own in zip(self.vectors, cosines, strict=True):
            close = np.flatnonzero(own >= max(_OF_A_KIND, own.max() - _NEARLY_AS_CLOSE))
            found[name] = [kinds[at] for at in sorted(close, key=lambda at: -own[at])]
        return found


_cached_kinds = functools.lru_cache(maxsize=8)(Kinds)


def kinds_among(meaning: Meaning | None, items: Iterable[SceneObject]) -> Kinds:
    """Returns the vectors and kinds of these objects. One without a name has no kind."""
    return _cached_kinds(meaning, tuple(sorted({x.name for x in items if x.has_own_name})))


def with_members(situation: Situation, meaning: Meaning | None) -> Situation:
    """Returns the situation, with each lesson's members among the scene's objects filled in."""
    if not any(_needs_encoder(x.claim, x.given) for x in situation.lessons):
        return situation
    kinds = kinds_among(meaning, situation.scene.objects)
    lessons = (replace(x, claim=kinds.applied_to(x.claim, x.given)) for x in situation.lessons)
    return replace(situation, lessons=tuple(lessons))


def _needs_encoder(hypothesis: Hypothesis, given: bool) -> bool:
    return hypothesis.things.is_by_meaning or (
        given and hypothesis.things.kind not in ("", *SHAPES)
    )
