"""Runs a method on a deployment with a hidden rule, and marks each scene by ground truth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rtp_ros.bench.episodes import run_deployment, step_budget
from rtp_ros.bench.methods import METHODS
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.models.reflector import ModelReflector
from rtp_ros.domains.tabletop.models.starting import PRIOR_FILE, SHIPPED, load_prior
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place, parse_action
from rtp_ros.domains.tabletop.state.features import traits
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import HAND, RESERVED_PLACES, TABLE, Scene
from rtp_ros.report.results import Json
from rtp_ros.sim.surprises import surprise_deployment
from rtp_ros.sim.world import World
from rtp_ros.support.errors import ErrorCode

_CLEARLY_WORSE = 10.0


def play_all(config: Config, methods: Sequence[str], seed: int, film: bool = False) -> list[Json]:
    """In one process, so that the methods share what the model has made of the scenes' lines."""
    return [episode for method in methods for episode in play(config, method, seed, film)]


def play(config: Config, method: str, seed: int, film: bool = False) -> list[Json]:
    """Plays the seed's deployment with one method, and returns its episodes."""
    deployment = surprise_deployment(seed)
    budget = step_budget(deployment.worlds[0])
    episodes = run_deployment(config, method, seed, deployment.worlds, budget, film)
    naive = ModelReflector(load_prior(SHIPPED / PRIOR_FILE), None)
    met: set[tuple[str, ...]] = set()
    for number, (episode, world) in enumerate(zip(episodes, deployment.worlds, strict=True)):
        looks = {item.name: traits(item) for item in world.scene.objects}
        new = {name for name, look in looks.items() if look not in met}
        met.update(looks.values())
        episode |= {"rule": deployment.rule, "hidden": deployment.text, "scene": number}
        episode["marks"] = mark(episode, world, deployment.chosen[number], new, naive)
    return episodes


def mark(
    episode: Json, world: World, chosen: set[str], new: set[str], naive: ModelReflector
) -> dict[str, int]:
    """Counts an episode's failures under the rule, and its needless changes of grip and place.

    `chosen` objects have the rule's traits, and `new` ones look like none met before.
    """
    every = [(parse_action(step["action"]), step["truly_ok"]) for step in episode["steps"]]
    steps = [(action, ok) for action, ok in every if isinstance(action, Pick | Place)]
    by_rule = [action for action, ok in steps if not ok and world.dooms(action)]
    crashed = episode["error_code"] == ErrorCode.INTERNAL_ERROR
    first_grips = {a.subject: a.grip for a, _ in reversed(steps) if isinstance(a, Pick)}
    changed = {name for name, grip in first_grips.items() if grip != Grip.NORMAL}
    names = [item.name for item in world.scene.objects]
    spared = {name for name in names if not world.dooms(Pick(name, Grip.NORMAL))}
    untouched = [name for name in names if name not in chosen]
    # The solver prefers roomy places from the start, so the prior cannot judge its placings.
    placings = (
        _needless_placings(steps, world, naive) if METHODS[episode["method"]].uses_model else []
    )
    return {
        # A crash must not look like a scene without mistakes.
        "rule_failures": max(len(by_rule), len(chosen) or 1) if crashed else len(by_rule),
        "new_objects": len(chosen & new),
        "new_objects_failed": len(chosen & new & {action.subject for action in by_rule}),
        "untouched": len(untouched),
        "untouched_stowed": sum(
            episode["final"][name] not in RESERVED_PLACES for name in untouched
        ),
        "grips": len(first_grips.keys() - chosen),
        "needless_grips": len(changed - chosen),
        "outdated_grips": len(changed & chosen & spared),
        "placings": len(placings),
        "needless_placings": sum(placings),
    }


def _needless_placings(
    steps: Sequence[tuple[Pick | Place, bool]], world: World, naive: ModelReflector
) -> list[bool]:
    """Returns, for each placing that worked, whether it passed over a clearly better place.

    The judge is the pretrained prior alone, which is told of the places that cannot work.
    """
    scene = Scene(tuple(map(world.apparent, world.scene.objects)), world.scene.compartments)
    every = (Place(o.name, space.name) for o in scene.objects for space in scene.compartments)
    told = Situation(scene, world.goal, tuple(filter(world.dooms, every)))
    needless = []
    for action, ok in steps:
        if isinstance(action, Place) and ok:
            holding = replace(told, scene=scene.moved(action.subject, HAND))
            candidates = naive.score(holding, well_formed_actions(holding.scene))
            scores = {candidate.action: candidate.score or 0 for candidate in candidates}
            needless.append(max(scores.values()) - scores[action] > _CLEARLY_WORSE)
            scene = scene.moved(action.subject, action.place)
        elif ok:
            scene = scene.moved(action.subject, TABLE)
    return needless
