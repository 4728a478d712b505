"""What has been learned of actions by the things that they name, whatever else is observed."""

from __future__ import annotations

from collections.abc import Sequence

from rtp_ros.domains.text.phrases import phrases, skeleton, slots, subject, words_in
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.learning.head import Features, Head, flag, naming
from rtp_ros.llm.meaning import Meaning

ROLE = "actions"

_SAME_ACTION, _SAME_WAY, _WORDS, _HISTORY, _CONTEXT = 0.9, 0.25, 0.4, 1.0, 0.7
"""The scale of each kind of feature, where a thing's meaning is 1. Larger ones learn faster."""
_SHORT_CONTEXT = 300
"""In a longer task and observation, too many things are named to tell which one matters."""


class ActionHead:
    """A linear head on an action's features. Both learned roles add its shift to their log-odds."""

    def __init__(self, meaning: Meaning | None) -> None:
        """Starts with an empty head.

        Without the meaning encoder, things are alike only by the words that they share.
        """
        self._meaning, self.head = meaning, Head()

    def shifts(self, situation: TextSituation, actions: Sequence[str]) -> list[float]:
        """Returns the head's shift of each action's log-odds."""
        if not self.head:
            return [0.0] * len(actions)
        return list(map(self.head, self.features([(situation, a) for a in actions], self.head)))

    def features(
        self, steps: Sequence[tuple[TextSituation, str]], for_head: Head | None = None
    ) -> list[Features]:
        """Returns each action's features. It skips meanings that `for_head` does not use."""

        def is_needed(way: str) -> bool:
            return for_head is None or for_head.knows(f"{way} / meaning")

        contexts = [_context(situation, action) for situation, action in steps]
        names = [x.thing for _, action in steps for x in slots(action) if is_needed(x.way)]
        names += [
            x for (_, a), own in zip(steps, contexts, strict=True) if is_needed(a) for x in own
        ]
        names = list(dict.fromkeys(names))
        vectors = dict(zip(names, self._meaning.of(names), strict=True)) if self._meaning else {}

        found: list[Features] = []
        for (situation, action), context in zip(steps, contexts, strict=True):
            features = {action: flag(_SAME_ACTION)}
            features |= dict.fromkeys(_history(situation, action), flag(_HISTORY))
            for way, thing in slots(action):
                features |= {way: flag(_SAME_WAY)} | naming(way, thing, vectors.get(thing), _WORDS)
            if context:
                known = [_CONTEXT * vectors[x] for x in context if x in vectors]
                total = sum(known[1:], known[0]) if known else None
                features |= naming(action, " ".join(context), total, _WORDS * len(context) ** 0.5)
            found.append(features)
        return found


def alternatives(situation: TextSituation, action: str) -> list[str]:
    """Returns the other actions on offer that do the same to the same thing, in another way.

    An action is left out if the task's own words ruled it out, since it is not worse in general.
    """
    own, asked = set(words_in(action)), set(words_in(situation.task))
    for thing in dict.fromkeys(
        x.thing for x in slots(action) if subject(action).startswith(x.thing)
    ):
        others = [
            other
            for other in situation.actions
            if other != action
            and skeleton(other) == skeleton(action)
            and thing in (slot.thing for slot in slots(other))
        ]
        if others:
            return [other for other in others if not own - set(words_in(other)) <= asked]
    return []


def _history(situation: TextSituation, action: str) -> list[str]:
    """Returns feature names that relate the action to the task and to this episode's steps."""
    thing, asked = subject(action), set(words_in(situation.task))
    done = sorted({skeleton(other) for other in situation.worked if subject(other) == thing})
    last = situation.last_action
    follows = last and subject(last) in (slot.thing for slot in slots(action))
    is_asked = [set(slot.thing.split()) <= asked for slot in slots(action)[:2]]
    marks = [f"after {', '.join(done)}"]
    marks += [f"right after {skeleton(last)}"] if follows else []
    marks += [f"as asked in part {part}" for part, is_so in enumerate(is_asked) if is_so]
    return [f"{skeleton(action)} / {mark}" for mark in marks]


def _context(situation: TextSituation, action: str) -> list[str]:
    """The things that a short task and observation name, unless the action names its own."""
    text = f"{situation.task}\n{situation.observation}"
    if len(text) > _SHORT_CONTEXT:
        return []
    own = set(words_in(action))
    return [x for x in dict.fromkeys(phrases(text)) if own.isdisjoint(x.split())]
