"""Plays a stream of picks through the learner that ships, and scores its choices of grip."""

from __future__ import annotations

import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rtp_ros.bench.methods import METHODS
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, parse_action
from rtp_ros.domains.tabletop.state.records import Limits
from rtp_ros.learning import behavior
from rtp_ros.llm import meaning as encoder
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.records import Feedback, Phase, Task
from rtp_ros.report.results import Json, step_json
from rtp_ros.sim.symbolic import SymbolicSimulator
from rtp_ros.sim.world import World

_ANY_HAND = Limits(hand_m=1.0)


def play(
    config: Config, method: str, seed: int, rule: str, picks: Sequence[tuple[behavior.Thing, World]]
) -> list[Json]:
    """Plays one deployment in which each episode is one pick, and returns the marked episodes.

    The hand is wide enough for anything. The things with the property `rule` are those that their
    worlds make fragile.
    """
    from rtp_ros.bench.episodes import agents

    config, episodes = METHODS[method].applied_to(config, seed), []
    with (
        tempfile.TemporaryDirectory() as folder,
        agents(config, METHODS[method], Path(folder)) as agent_for,
    ):
        for number, (thing, world) in enumerate(picks):
            agent = replace(agent_for(SymbolicSimulator(world)), limits=lambda: _ANY_HAND)
            seen: list[Feedback] = []
            task = Task(conditions=tuple(map(str, world.goal)), max_steps=1)
            Episode(agent, config.planning, on_feedback=seen.append).run(task)
            steps = [step_json(one.step) for one in seen if one.phase == Phase.STEP_DONE]
            episode = {"success": bool(steps) and steps[0]["ok"], "steps": steps}
            episodes.append(episode | marks(steps, [thing], rule, number >= len(picks) / 2))
        lessons = agent.learner.adopt().lessons if agent.learner else ()
    episodes[-1]["lessons"] = [f"{lesson.claim} ({lesson.evidence})" for lesson in lessons]
    return [{"method": method, "seed": seed, **episode} for episode in episodes]


def encode_at_once(config: Config, names: Sequence[str]) -> None:
    """Caches the names' meaning vectors in one batch. This is faster, and changes no vector."""
    if shared := encoder.shared(config.model, config.learning.meaning):
        shared.of(names)


def marks(steps: list[Json], things: Sequence[behavior.Thing], rule: str, is_late: bool) -> Json:
    """Marks each fragile thing as gripped gently or not, and each other as needlessly cared for.

    A thing that was never picked counts against the method, whichever kind it is.
    """
    picks = [
        a for a in map(parse_action, (step["action"] for step in steps)) if isinstance(a, Pick)
    ]
    grips = {pick.subject: pick.grip for pick in reversed(picks)}
    affected = [thing.name for thing in things if rule in thing.properties]
    others = [thing.name for thing in things if rule not in thing.properties]
    return {
        "property": rule,
        "second_half": is_late,
        "avoided": [grips.get(name) == Grip.GENTLE for name in affected],
        "needless": [grips.get(name) != Grip.NORMAL for name in others],
    }


def figures(episodes: Sequence[Json]) -> Json:
    """Returns the failures avoided and the needless care in the second halves of the streams.

    Each property has the same weight, however many things have it.
    """
    found: Json = {}
    for mark, name in (("avoided", "failures_avoided"), ("needless", "needless_care")):
        flags: dict[str, list[bool]] = {}
        for episode in (e for e in episodes if e["second_half"] and e[mark]):
            flags.setdefault(episode["property"], []).extend(episode[mark])
        shares = {f"{name} {rule}": statistics.fmean(own) for rule, own in flags.items()}
        found |= {name: statistics.fmean(shares.values()), **shares}
    updates = [step["update"] for e in episodes for step in e["steps"] if step["update"]]
    return found | {
        "updates_accepted": sum(update["accepted"] for update in updates),
        "updates_rejected": sum(not update["accepted"] for update in updates),
        "median_update_s": statistics.median([update["duration_s"] for update in updates] or [0.0]),
    }
