"""Applies the heads that were learned at test time to the options of one decision."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence

import torch

from rtp_ros.domains.tabletop.models import option_features
from rtp_ros.domains.tabletop.models.kinds import kinds_among
from rtp_ros.domains.tabletop.skills.registry import option_for, variants_of
from rtp_ros.domains.tabletop.state.actions import Action, Place
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.learning.head import Features, Head
from rtp_ros.llm.meaning import Meaning

ASPECTS, PREFERENCE = ("feasibility", "safety", "alignment"), "preference"
ROLES = (*ASPECTS, PREFERENCE)

_NOT_THE_BEST = 1.5
"""The penalty for not being the preferred way, so a slight preference outweighs scoring noise."""
_DRAWN_LESSON, _GIVEN_LESSON = 1.0, 25.0
"""What a learned lesson, or an operator's, adds to the preference for a place. Without learned
heads, a learned lesson counts as much as an operator's."""


class Learned:
    """One linear head for each aspect of the score, and one for an operator's preferences."""

    def __init__(self, meaning: Meaning | None, starting: Mapping[str, Head] | None = None) -> None:
        """Starts with no learned heads. `starting` holds those pretrained from corrections."""
        self.meaning, self.starting = meaning, dict(starting or {})
        self.heads = {role: Head() for role in ROLES}

    def shifts(self, options: Sequence[Option]) -> torch.Tensor:
        """Returns what is added to the log-odds, as [options, aspects]."""
        return self.read(options, [self.starting, self.heads])[:, : len(ASPECTS)]

    def preferences(self, extractor: FeatureExtractor, options: Sequence[Option]) -> torch.Tensor:
        """Returns how far each option falls below the operator's preferred way of doing it.

        Only ways that the goal allows compete, so a preference never overrules an instruction.
        """
        lessons = [x for x in extractor.situation.lessons if x.claim.is_preference]
        has_weights = bool(self.heads[PREFERENCE] or self.starting.get(PREFERENCE))
        if not (has_weights or lessons):
            return torch.zeros(len(options))
        rivals = [allowed_ways(extractor, option.action) for option in options]
        ways = [option_for(extractor, way) for way in dict.fromkeys(itertools.chain(*rivals))]
        read = self.read(ways, [self.starting, self.heads])[:, -1].tolist()
        liking = dict(zip((way.action for way in ways), read, strict=True))
        for way in ways:
            for lesson in (x for x in lessons if x.claim.commends(way.item, way.action)):
                is_firm = lesson.given or not has_weights
                liking[way.action] += _GIVEN_LESSON if is_firm else _DRAWN_LESSON
        behind = torch.tensor(
            [
                liking[option.action] - max(map(liking.__getitem__, own)) if own else 0.0
                for option, own in zip(options, rivals, strict=True)
            ]
        )
        return behind - _NOT_THE_BEST * (behind < 0)

    def read(self, options: Sequence[Option], sets: Sequence[Mapping[str, Head]]) -> torch.Tensor:
        """Returns the sum of some sets of heads, as [options, roles]."""
        total = torch.zeros(len(options), len(ROLES))
        if options and (used := [heads for heads in sets if any(heads.values())]):
            features = [
                {**option_features.of_the_option(option), **own}
                for option, own in zip(options, self.features(options), strict=True)
            ]
            for heads in used:
                total += torch.tensor([[heads[role](own) for role in ROLES] for own in features])
        return total

    def features(self, options: Sequence[Option]) -> list[Features]:
        """Returns the features that each option shares with others of its kind."""
        vectors = kinds_among(self.meaning, (option.item for option in options)).vectors
        return [option_features.of_its_kind(x, vectors.get(x.item.name)) for x in options]


def ways_of_doing(action: Action, places: Iterable[str]) -> list[Action]:
    """Returns the action with each of its grips, or a placing with each of these places."""
    if isinstance(action, Place):
        return [Place(action.subject, place) for place in places]
    return list(variants_of(action))


def allowed_ways(extractor: FeatureExtractor, action: Action) -> list[Action]:
    """Returns the ways of doing it that the goal allows, or none if it is not one of them."""
    if not isinstance(action, Place):
        return ways_of_doing(action, ())
    places = extractor.free_places[action.subject]
    return ways_of_doing(action, places) if action.place in places else []


def set_aside(extractor: FeatureExtractor, options: Sequence[Option]) -> torch.Tensor:
    """Returns for each option whether learned penalties are ignored: in a retest or last resort."""
    lessons = (extractor.lessons_on(option.item, option.action) for option in options)
    last_resort = extractor.situation.last_resort
    return torch.tensor([last_resort or any(x.retest for x in own) for own in lessons]).bool()
