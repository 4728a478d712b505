"""What a household task asks for, as goal conditions and in everyday words."""

from __future__ import annotations

import functools
import random
from collections.abc import Sequence
from dataclasses import dataclass

from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.sim.generator import REPORTING_SEEDS
from rtp_ros.support.files import Format, read_yaml, validate
from rtp_ros.support.paths import SHARE
from rtp_ros.support.schema import Section

FOLDER = SHARE / "assets" / "household"
_UNORDERED = ("stow", "bring")


@dataclass(frozen=True)
class Request:
    """One sentence of a household task: its form, the things that it names, and their place."""

    form: str
    """A key of `Wordings`."""
    things: Sequence[str]
    place: str

    def conditions(self) -> list[Condition]:
        """Returns the goal conditions that the request stands for."""
        things = list(self.things)
        steps = {
            "choose2": [things],
            "choose3": [things],
            "choice_then": [things[:2], things[2:]],
            "then_choice": [things[2:], things[:2]],
        }.get(self.form, [[name] for name in things])
        earlier = [(), *(() if self.form in _UNORDERED else (step[0],) for step in steps)]
        return [
            Condition(best, self.place, fallbacks=tuple(others), after=after)
            for (best, *others), after in zip(steps, earlier, strict=False)
        ]


class Names(Section):
    """The names from which a home's things, rooms and containers are drawn."""

    kinds: tuple[str, ...]
    rooms: tuple[str, ...]
    containers: tuple[str, ...]


class Wordings(Names):
    """A file of names, and of sentence templates for each form of request."""

    format: Format
    stow: tuple[str, ...]
    bring: tuple[str, ...]
    choose2: tuple[str, ...]
    choose3: tuple[str, ...]
    in_order: tuple[str, ...]
    three_steps: tuple[str, ...]
    choice_then: tuple[str, ...]
    then_choice: tuple[str, ...]

    def say(self, requests: Sequence[Request], rng: random.Random) -> str:
        """Returns an instruction with one sentence for each request, from random templates."""

        def sentence(request: Request) -> str:
            *most, last = (f"the {name}" for name in request.things)
            slots = dict(zip("abc", request.things, strict=False))
            template: str = rng.choice(getattr(self, request.form))
            listed, place = f"{', '.join(most)} and {last}", f"the {request.place}"
            text = template.format(things=listed, to=place, **slots)
            return text[0].upper() + text[1:]

        return " ".join(map(sentence, requests))


def wordings_for(seed: int) -> Wordings:
    """Returns the wordings and names for a seed. Reporting and tuning seeds have their own."""
    return _read("report" if seed in REPORTING_SEEDS else "tuning")


@functools.cache
def _read(name: str) -> Wordings:
    path = FOLDER / f"{name}.yaml"
    return validate(Wordings, read_yaml(path), path)
