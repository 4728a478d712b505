"""Makes up small tasks in many wordings, so that the roles carry over to tasks they have not seen.

A task is a list of stages, each with one right action. Where the task does not say which that is,
it is drawn at random, so no hidden rule can be learned here.
"""

from __future__ import annotations

import functools
import random
from dataclasses import dataclass
from typing import Any

import yaml

from rtp_ros.support.paths import SHARE

_FRAMES = ("{}.", "{}.", "{}.", "Please {}.", "Your task is to {}.", "Could you {}?", "{}, please.")
_WISHES = ("make sure that the {} is {}", "get the {} {}", "see that the {} is {}")
_JOINTS = (", then ", " and ", ", and then ", ". Then ", ". After that, ")


@dataclass(frozen=True)
class Stage:
    """One thing that has to be done before the next can be."""

    right: str
    before: str
    after: str
    """The sentences by which the observation shows that the stage is still open, or done."""
    rivals: tuple[str, ...] = ()
    """Actions that only trial and error can tell from the right one."""
    wrong: tuple[str, ...] = ()
    """Actions that plainly differ from what was asked."""
    obstacle: bool = False
    """The task does not ask for it, but the next stage fails without it."""


@dataclass(frozen=True)
class PracticeTask:
    """An instruction, the stages that fulfil it, and actions that do nothing."""

    instruction: str
    stages: tuple[Stage, ...]
    idle: tuple[str, ...]


def practice_task(rng: random.Random) -> PracticeTask:
    """Draws one task."""
    author = _Author(rng)
    kinds = rng.choices([author.chore, author.errand, author.trip], [6, 3, 1], k=3)
    clauses, stages = [], []
    for kind in kinds[: rng.choice((1, 1, 1, 2, 2, 3))]:
        clause, own = kind()
        clauses.append(clause)
        stages += own
    text = rng.choice(_FRAMES).format(rng.choice(_JOINTS).join(clauses))
    idle = rng.sample(_words()["idle"], rng.choice((0, 0, 1, 2)))
    return PracticeTask(text[0].upper() + text[1:], tuple(stages), tuple(idle))


@functools.cache
def _words() -> dict[str, Any]:
    return dict(yaml.safe_load((SHARE / "assets" / "text" / "practice.yaml").read_text()))


class _Author:
    """Writes the clauses of one task, in one style, and uses no noun twice."""

    def __init__(self, rng: random.Random) -> None:
        self._rng, self._the = rng, rng.choice(("the ", "the ", ""))
        self._nouns = {
            kind: rng.sample(all_, len(all_)) for kind, all_ in _words()["nouns"].items()
        }

    def chore(self) -> tuple[str, list[Stage]]:
        rng = self._rng
        verb, before, after, kind, synonyms = rng.choice(_words()["chores"])
        thing, other = self._noun(kind), self._noun(kind)
        verb = rng.choice((verb, verb, *synonyms))
        other_verb = rng.choice([c[0] for c in _words()["chores"] if c[2] != after])
        if others := [c[0] for c in _words()["chores"] if c[3] == kind and c[2] != after]:
            other_verb = rng.choice(others)
        clause = f"{rng.choice((verb, verb, *synonyms))} the {thing}"
        if rng.random() < 0.2:
            clause = rng.choice(_WISHES).format(thing, after)
        ways, is_told = self._ways(), rng.random() < 0.55
        clause += ways[0] * is_told
        right, *variants = (f"{verb} {self._the}{thing}{way}" for way in ways)
        wrong = [f"{verb} {self._the}{other}{way}" for way in ways[: rng.randint(0, 2)]]
        wrong += [f"{other_verb} {self._the}{noun}" for noun in (thing, other)[: rng.randint(0, 2)]]
        rivals, wrong = ([], wrong + variants) if is_told else (variants, wrong)
        states = f"The {thing} is {before}.", f"The {thing} is {after}."
        stages = [Stage(right, *states, tuple(rivals), tuple(wrong))]
        if rng.random() < 0.3:
            first, before, after = rng.choice(_words()["obstacles"][kind])
            states = f"The {thing} is {before}.", f"The {thing} is {after}."
            elsewhere = (f"{first} {self._the}{other}",)[: rng.randint(0, 1)]
            stages.insert(0, Stage(f"{first} {self._the}{thing}", *states, (), elsewhere, True))
        return clause, stages

    def errand(self) -> tuple[str, list[Stage]]:
        rng, the = self._rng, self._the
        thing, other = self._noun("things"), self._noun("things")
        holders = [self._noun("holders") for _ in range(rng.randint(1, 4))]
        grasp, put = rng.choice(_words()["grasps"]), rng.choice(_words()["placings"])
        into = rng.choice(("in", "in", "into", "on"))
        named = rng.choice((f"{the}{thing}", f"{the}{thing}", "it"))
        right, *others = (f"{put} {named} {into} {the}{holder}" for holder in holders)
        lies = rng.choice(("A {} is on the bench.", "You see a {}.", "The next item is a {}."))
        lies, put_away = lies.format(thing), f"The {thing} is in the {holders[0]}."
        if rng.random() < 0.45:
            clause = f"{rng.choice(_words()['placings'])} the {thing} {into} the {holders[0]}"
            placing = Stage(right, "", put_away, wrong=tuple(others))
        else:
            vague = ("put the {} away", "sort the {}", "put the {} where it belongs", "tidy up")
            clause = rng.choice((*vague, "sort the item", "deal with the {}")).format(thing)
            placing = Stage(right, "", put_away, rivals=tuple(others))
        if rng.random() < 0.35:
            return clause, [Stage(right, lies, put_away, placing.rivals, placing.wrong)]
        ways = self._ways()
        grip, *grips = (f"{grasp} {the}{thing}{way}" for way in ways)
        if rng.random() < 0.2:
            grip, *grips = (f"{way} {grasp} {the}{thing}".strip() for way in ways)
        wrong = (f"{grasp} {the}{other}{ways[-1]}",) if thing in clause else ()
        held = f"You are holding the {thing}."
        return clause, [Stage(grip, lies, held, tuple(grips), wrong[: rng.randint(0, 1)]), placing]

    def trip(self) -> tuple[str, list[Stage]]:
        rooms = [self._noun("rooms") for _ in range(self._rng.randint(2, 4))]
        verb, asked = self._rng.choices(_words()["trips"], k=2)
        right, *wrong = (f"{verb} {self._the}{room}" for room in rooms)
        states = (f"The robot is at the {room}." for room in (rooms[1], rooms[0]))
        return f"{asked} the {rooms[0]}", [Stage(right, next(states), next(states), (), (*wrong,))]

    def _noun(self, kind: str) -> str:
        return str(self._nouns[kind].pop())

    def _ways(self) -> list[str]:
        """Returns the endings by which a stage's actions differ. The first is the right one."""
        rng, draw = self._rng, self._rng.random()
        if draw < 0.45:
            return [""]
        tools = [f"with the {tool}" for tool in rng.sample(_words()["nouns"]["tools"], 3)]
        ways = rng.choice(_words()["manners"]) if draw < 0.85 else tools
        return [f" {way}" for way in rng.sample(ways, len(ways))]
