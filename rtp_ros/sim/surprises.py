"""Seeded deployments: streams of small cupboard scenes that share one hidden rule."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rtp_ros.domains.tabletop.state.scene import BOX, COLOURS, CYLINDER, Size
from rtp_ros.sim.generator import COMPARTMENT_NAMES
from rtp_ros.sim.world import World, build_world
from rtp_ros.sim.world_file import ObjectEntry, WorldFile

RULES = (
    "colour", "shape", "size", "two-traits", "unreliable",
    "delayed", "covered", "under-measured", "expiring", "control",
)  # fmt: skip
"""A seed's last digit chooses among these."""
REPORTED, TUNED_ON = range(30), range(1000, 1010)
SCENES = 8

_CHOSEN, _OTHERS = 2, 2
"""Objects in a scene that the rule is about, and that it is not."""
_COMPARTMENTS = 2 * _CHOSEN + _OTHERS
_RELIABILITY = 0.7
_SIZE_SCALE = 0.8
_SIDES_M = {"width": (0.028, 0.06), "length": (0.028, 0.11), "z": (0.06, 0.10)}
_TELLING_M = 0.002
"""No object is nearer to a rule's size than this, which the camera could not tell."""


@dataclass(frozen=True)
class Trait:
    """A property of an object's looks that a hidden rule can be about, in words and as a test."""

    text: str
    holds: Callable[[ObjectEntry], bool | None]
    """None for an object that is too near the line to say."""


@dataclass(frozen=True)
class Deployment:
    """A stream of worlds that share one hidden rule, with its kind and its wording."""

    rule: str
    text: str
    worlds: list[World]
    chosen: list[set[str]]
    """For each world, the objects that have the rule's traits, whether or not it acts on them."""


def rule_of(seed: int) -> str:
    """Returns the kind of hidden rule that a seed has."""
    return RULES[seed % len(RULES)]


def surprise_deployment(seed: int) -> Deployment:
    """Returns the seed's deployment of `SCENES` small cupboard worlds."""
    rng, rule = random.Random(f"surprises {seed}"), rule_of(seed)
    clauses = _clauses(rule, rng, turn=seed // len(RULES))
    names = rng.sample(COMPARTMENT_NAMES, _COMPARTMENTS)
    covered = names[0] if rule == "covered" else None

    worlds, chosen = [], []
    for scene in range(SCENES):
        chance = {"unreliable": _RELIABILITY, "expiring": scene < SCENES // 2}.get(rule, 1)
        objects = _objects(rng, clauses, chance)
        # The first name goes to a spare compartment, so a covered one is never the only place.
        fixed = 1 if covered else 0
        shuffled = names[:fixed] + rng.sample(names[fixed:], len(names) - fixed)
        file = _world_file(rng, objects, shuffled, covered, rule == "under-measured")
        worlds.append(build_world(file, seed * 1000 + scene))
        named = zip(worlds[-1].scene.objects, file.objects, strict=True)
        chosen.append({o.name for o, entry in named if any(t.holds(entry) for t, _ in clauses)})

    texts = [f"{trait.text}: {effect}" for trait, effect in clauses if effect]
    return Deployment(rule, "; ".join(texts) or covered or "", worlds, chosen)


def colour_world(rng: random.Random, colour: str, effect: str, others: Sequence[str]) -> World:
    """One scene, in which a colour has a hidden property."""
    objects = _objects(rng, [(_named("colour", colour), effect)], 1, (colour, *others))
    names = rng.sample(COMPARTMENT_NAMES[:_COMPARTMENTS], _COMPARTMENTS)
    return build_world(_world_file(rng, objects, names), rng.randrange(2**31))


def _clauses(rule: str, rng: random.Random, turn: int) -> list[tuple[Trait, str]]:
    """Traits, and the hidden property of what has them. Successive turns vary both."""
    effect, other_effect = ("slippery", "fragile")[:: -1 if turn % 2 else 1]
    colour, other_colour = (_named("colour", value) for value in rng.sample(COLOURS, 2))
    shape = _named("shape", rng.choice((BOX, CYLINDER)))
    height, width = _sized("z", rng), _sized("width", rng)
    single = (colour, height, shape, width)[turn % 4]
    pair = _both(*((colour, shape), (shape, height), (colour, width))[turn % 3])
    long = Trait("long", lambda entry: Size(*entry.size).length > 0.09)
    return {
        "colour": [(colour, effect), (other_colour, other_effect)],
        "shape": [(shape, effect), (colour, other_effect)],
        "size": [(height, effect), (width, other_effect)],
        "two-traits": [(pair, effect)],
        "unreliable": [(single, effect)],
        "delayed": [(single, "brittle")],
        "expiring": [(single, "slippery")],
        "under-measured": [(long, "")],
    }.get(rule, [])


def _named(key: str, value: str) -> Trait:
    return Trait(value, lambda entry: getattr(entry, key) == value)


def _sized(side: str, rng: random.Random) -> Trait:
    least, most = _SIDES_M[side]
    sign = rng.choice((1, -1))
    line = (least + most) / 2 + sign * rng.uniform(0, 0.25) * (most - least)

    def holds(entry: ObjectEntry) -> bool | None:
        beyond = sign * (getattr(Size(*entry.size), side) - line)
        return None if abs(beyond) < _TELLING_M else beyond > 0

    word = "tall" if side == "z" else "wide"
    return Trait(f"{'over' if sign > 0 else 'under'} {1000 * line:.0f} mm {word}", holds)


def _both(one: Trait, other: Trait) -> Trait:
    def holds(entry: ObjectEntry) -> bool | None:
        answers = one.holds(entry), other.holds(entry)
        return None if None in answers else all(answers)

    return Trait(f"{one.text} and {other.text}", holds)


def _objects(
    rng: random.Random,
    clauses: list[tuple[Trait, str]],
    chance: float,
    colours: Sequence[str] = COLOURS,
) -> list[ObjectEntry]:
    """Draws a scene's objects: first some that each meet one clause, then some that meet none."""
    objects: list[ObjectEntry] = []
    while len(objects) < _CHOSEN + _OTHERS:
        wanted = len(objects) % len(clauses) if clauses and len(objects) < _CHOSEN else None
        entry = _any_object(rng, colours)
        answers = [trait.holds(entry) for trait, _ in clauses]
        fitting = answers == [index == wanted for index in range(len(clauses))]
        if fitting and not any(_mistakable(entry, other) for other in objects):
            effect = "" if wanted is None else clauses[wanted][1]
            hidden = {effect: rng.random() < chance} if effect else {}
            objects.append(ObjectEntry(**entry.model_dump() | {"hidden": hidden}))
    return objects


def _any_object(rng: random.Random, colours: Sequence[str]) -> ObjectEntry:
    shape, width = rng.choice((BOX, CYLINDER)), rng.uniform(*_SIDES_M["width"])
    length = width if shape == CYLINDER else rng.uniform(width, _SIDES_M["length"][1])
    size = tuple(round(side, 3) for side in (width, length, rng.uniform(*_SIDES_M["z"])))
    mass = round(rng.uniform(0.05, 0.3), 2)
    return ObjectEntry(colour=rng.choice(colours), shape=shape, size=size, mass=mass)


def _mistakable(one: ObjectEntry, other: ObjectEntry) -> bool:
    """Whether the camera might swap their names, and the score blame the wrong one."""
    apart = max(abs(a - b) for a, b in zip(one.size, other.size, strict=True))
    return one.colour == other.colour and apart < 0.01


def _world_file(
    rng: random.Random,
    objects: list[ObjectEntry],
    names: list[str],
    covered: str | None = None,
    under_measured: bool = False,
) -> WorldFile:
    """Returns a world in which each object has a compartment, and some a snugger spare too."""

    def around(entry: ObjectEntry, across_m: float, along_m: float) -> tuple[float, ...]:
        width, length, _ = entry.size
        return round(width + 2 * across_m, 3), round(length + 2 * along_m, 3), 0.05

    spare_along_m = -0.002 if under_measured else 0.0085
    sizes = [around(entry, 0.0085, spare_along_m) for entry in objects[:_CHOSEN]]
    sizes += [around(entry, *[rng.uniform(0.01, 0.013)] * 2) for entry in objects]
    compartments = [
        {"name": name, "size": size, "hidden": {"covered": name == covered}}
        for name, size in sorted(zip(names, sizes, strict=True))
    ]
    return WorldFile(
        format=1,
        camera={"hidden": {"size_scale": _SIZE_SCALE if under_measured else 1.0}},
        cupboard={"compartments": compartments},
        objects=rng.sample(objects, len(objects)),
    )
