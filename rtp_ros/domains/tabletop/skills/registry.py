"""Finds the verb of an action among the entry points, and asks all verbs at once."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import Any

from rtp_ros.domains.tabletop.skills.base import Verb
from rtp_ros.domains.tabletop.skills.stroke import Stroking
from rtp_ros.domains.tabletop.state.actions import SKILL_NAME, Action, Use
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Option
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.support import plugins
from rtp_ros.support.errors import UsageError


def installed_verbs() -> list[Verb[Any]]:
    """Returns the built-in verbs as listed, then the plug-ins' by name. A bad one is refused."""
    return [_load(name) for name in plugins.names(plugins.SKILLS)]


def verb_of(action: Action) -> Verb[Any]:
    """Returns the action's verb. A stored step may outlast its plug-in, and gets the defaults."""
    name = action.skill if isinstance(action, Use) else action.verb
    if name in plugins.names(plugins.SKILLS):
        verb = _load(name)
        if isinstance(action, verb.action_type):
            return verb
    return Verb()


def well_formed_actions(scene: Scene, goal: Sequence[Condition] = ()) -> list[Action]:
    """Returns every action on things in view, good or bad, in an order that depends on names.

    Those that relate two things are listed only for the relations that `goal` mentions.
    """
    return [action for verb in installed_verbs() for action in verb.actions_for(goal, scene)]


def variants_of(action: Action) -> Sequence[Action]:
    """Returns the ways of doing an action that are all scored whenever one is proposed."""
    return verb_of(action).variants(action)


def option_for(extractor: FeatureExtractor, action: Action) -> Option:
    """Returns an action with all that the models are told of it."""
    verb = verb_of(action)
    item = verb.item(action, extractor)
    features = verb.features(action, item, extractor)
    return Option(action, item, features, extractor.clearance(item, action))


@functools.cache
def _load(name: str) -> Verb[Any]:
    kind = plugins.load(plugins.SKILLS, name)
    if not (isinstance(kind, type) and issubclass(kind, Verb)):
        if not re.fullmatch(SKILL_NAME, name):
            raise UsageError(f"a skill's name must be one word in lower case, unlike {name!r}")
        return Stroking(kind(name))
    if (tag := getattr(kind.action_type, "verb", "")) != name:
        raise UsageError(f"the verb {name!r} has actions whose `verb` is {tag!r}; they must agree")
    return kind()
