"""Plays games of TextWorld Commonsense's training fold, with mistakes, and labels every action.

It knows where things belong from the gold paths of that fold alone.
"""

from __future__ import annotations

import contextlib
import random
from collections import defaultdict
from collections.abc import Iterator

from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.pretraining.demonstrations import DemonstratedStep, Demonstration
from rtp_ros.domains.text.records import Opinion
from rtp_ros.domains.text.twc import FOLDS, Twc, placing

_WRONG_PLACINGS, _IDLE_STEPS, _REMINDED = 0.22, 0.06, 0.12
_OPPOSITE = {"north": "south", "south": "north", "east": "west", "west": "east"}
_BELONGS = Opinion(97, "That is where it belongs.")
_MISPLACED = Opinion(2, "That failed, so it belongs somewhere else.")
_IDLE = Opinion(3, "That changes nothing that the task needs.")

Places = dict[str, set[str]]


def demonstrations(level: str, games: int, rng: random.Random) -> Iterator[Demonstration]:
    """Yields a demonstration for each of `games` games, drawn from the training fold."""
    with contextlib.closing(Twc(level)) as game:
        seeds = rng.sample(FOLDS["train"], min(games, len(FOLDS["train"])))
        places: Places = defaultdict(set)
        for seed in FOLDS["train"] if games > 10 else seeds:
            for thing, place in filter(None, map(placing, game.gold_path(seed))):
                places[thing].add(place)
        for seed in seeds:
            yield _play(game, seed, places, rng)


def _play(game: Twc, seed: int, places: Places, rng: random.Random) -> Demonstration:
    observation, info = game.reset(seed=seed)
    steps: list[DemonstratedStep] = []
    settled: set[str] = set()
    came_by, over = "", False
    while not over:
        actions = info["actions"]
        ratings = _ratings(actions, places, settled, came_by)
        action = _choose(ratings, [step.action for step in steps if not step.ok], rng)
        after, reward, ended, cut_off, info = game.step(action)
        reflection, hindsight = _reflections(action, ratings[action], reward)
        step = DemonstratedStep(
            observation=observation,
            action=action,
            actions=actions,
            ok=reward >= 0,
            detail=prompts.REWARDED if reward > 0 else "",
            notes=_notes(actions, places, rng) if rng.random() < _REMINDED else (),
            ratings=ratings,
            reflection=reflection,
            hindsight=hindsight,
        )
        steps.append(step)
        verb, _, rest = action.partition(" ")
        if (placed := placing(action)) and reward > 0:
            settled.add(placed[0])
        elif verb == "take":
            settled.discard(rest)
        elif verb == "move":
            came_by = f"move {_OPPOSITE[rest]}"
        observation, over = after, ended or cut_off
    success = info["is_success"]
    return Demonstration(task=info["task"], steps=steps, observation=observation, success=success)


def _ratings(
    actions: list[str], places: Places, settled: set[str], came_by: str
) -> dict[str, Opinion]:
    held = [placed[0] for placed in map(placing, actions) if placed]
    ratings = {}
    for action in actions:
        verb, _, rest = action.partition(" ")
        if placed := placing(action):
            wrong = Opinion(2, f"The {placed[1]} is not its usual place.")
            ratings[action] = _BELONGS if placed[1] in places[placed[0]] else wrong
        elif verb == "take" and rest in settled:
            ratings[action] = Opinion(2, "It is already where it belongs.")
        elif verb == "take":
            ratings[action] = Opinion(97, "It is out of place, so it must be carried.")
        elif verb == "open" and (wanted := [thing for thing in held if rest in places[thing]]):
            ratings[action] = Opinion(92, f"The {wanted[0]} belongs in there.")
        elif verb == "open":
            ratings[action] = Opinion(8, "Nothing that is carried belongs in there.")
        elif verb != "move":
            ratings[action] = _IDLE
    moves = [action for action in actions if action not in ratings]
    if any(opinion.score >= 50 for opinion in ratings.values()):
        return ratings | dict.fromkeys(moves, Opinion(12, "There is still work in this room."))
    ratings |= dict.fromkeys(moves, Opinion(85, "Nothing is left to do in this room."))
    if came_by in moves and len(moves) > 1:
        ratings[came_by] = Opinion(25, "That leads straight back.")
    return ratings


def _choose(ratings: dict[str, Opinion], failed: list[str], rng: random.Random) -> str:
    """Chooses the best action, or now and then a mistake that shows failure and recovery."""
    wrong = [a for a in ratings if placing(a) and ratings[a].score < 50 and a not in failed]
    if wrong and rng.random() < _WRONG_PLACINGS:
        return rng.choice(wrong)
    if rng.random() < _IDLE_STEPS:
        return rng.choice([action for action in ratings if not placing(action)])
    return max(ratings, key=lambda action: (ratings[action].score, rng.random()))


def _reflections(action: str, rating: Opinion, reward: float) -> tuple[Opinion, Opinion]:
    """Returns the opinion right after the step, and the one with hindsight."""
    verb = action.split()[0]
    if reward < 0:
        now = _MISPLACED if verb == "put" else Opinion(2, "That failed: it was already in place.")
    elif reward > 0:
        now = _BELONGS if verb == "put" else Opinion(97, "Now it can be put away.")
    elif verb == "move":
        now = Opinion(55, "This room may have what the task needs.")
    elif verb == "open":
        now = Opinion(55, "Now something can be put in there.")
        used = Opinion(92, "That made a later step possible.")
        return now, used if rating.score >= 50 else Opinion(20, "Nothing came of that.")
    else:
        now = _IDLE._replace(score=10)
    return now, now


def _notes(actions: list[str], places: Places, rng: random.Random) -> list[str]:
    """Critiques such as earlier episodes would have left."""
    placings = list(filter(None, map(placing, actions)))
    notes = []
    for thing, place in rng.sample(placings, min(len(placings), 2)):
        notes.append(prompts.note(f"put {thing} in {min(places[thing] or {place})}", _BELONGS))
        if place not in places[thing]:
            notes.append(prompts.note(f"put {thing} in {place}", _MISPLACED))
    return rng.sample(list(dict.fromkeys(notes)), min(len(set(notes)), 3))
