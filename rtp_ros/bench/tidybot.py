"""`rtp bench tidybot FILE`: people's preferences on where things go (Wu et al., arXiv 2305.05658).

Each scenario is a new deployment. A seen placing is done as told, and then corrected to 100. Each
unseen object is then put away with no place named, and the robot's first choice is scored.
"""

from __future__ import annotations

import functools
import statistics
import tempfile
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from rtp_ros.bench.by_method import by_method
from rtp_ros.bench.methods import METHODS, with_a_model
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.bench.resumable import run_jobs
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.state.actions import Action, Place
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import (
    CUPBOARD,
    HAND,
    Compartment,
    Scene,
    SceneObject,
    Size,
    is_compartment,
)
from rtp_ros.install.model import ensure_models
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.llm import meaning
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Attempt, Experience, Feedback, Phase, Report, Task
from rtp_ros.report.results import Json, step_json
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import read_yaml_list, validate

Name = Annotated[
    str, Field(min_length=1, max_length=100), AfterValidator(lambda x: " ".join(x.lower().split()))
]

_THING, _RECEPTACLE = Size(0.04, 0.04, 0.07), Size(0.4, 0.4, 0.1)
"""The scenarios give only names, so all things are alike otherwise, and fit anywhere."""


class Scenario(BaseModel):
    """One person's preferences. Its other keys, such as the annotator's notes, are never read."""

    receptacles: tuple[Name, ...] = Field(min_length=1, max_length=40)
    seen_placements: tuple[tuple[Name, Name], ...]
    unseen_placements: tuple[tuple[Name, Name], ...] = Field(min_length=1)
    tags: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _places_are_listed(self) -> Self:
        for _, place in (*self.seen_placements, *self.unseen_placements):
            if place not in self.receptacles:
                raise ValueError(f"{place!r} is not among the receptacles")
        return self


class _File(BaseModel):
    scenarios: tuple[Scenario, ...] = Field(min_length=1)


class _Room:
    """A `Robot` with one thing in its hand, whose every move works."""

    def __init__(self, name: str, receptacles: Sequence[str]) -> None:
        spaces = (Compartment(_place(x), _RECEPTACLE, several=True) for x in receptacles)
        self.scene = Scene((SceneObject(name, "", "", _THING, place=HAND),), tuple(spaces))

    def observe(self, cancel: Cancel) -> Scene:
        return self.scene

    def execute(self, action: Action, scene: Scene, cancel: Cancel) -> Report:
        assert isinstance(action, Place)
        self.scene = self.scene.moved(action.subject, action.place)
        return Report(Outcome.SUCCEEDED)


def tidybot(config: Config, options: SuiteOptions) -> Json:
    """Plays TidyBot's scenarios with each method. The seeds choose scenarios by number, from 0."""
    options.allow("ray", files=1, methods=len(METHODS))
    if not options.files:
        raise UsageError("name TidyBot's scenarios.yml, from github.com/jimmyyhwu/tidybot")
    methods = with_a_model(options)
    scenarios = read_scenarios(options.files[0])
    if (numbers := options.seeds or range(len(scenarios)))[-1] >= len(scenarios):
        raise UsageError(f"--seeds: the file has scenarios 0-{len(scenarios) - 1}")
    ensure_models(config, has_names=True)
    jobs = {
        f"scenario {number}": functools.partial(
            _play_all, config, methods, scenarios[number], number
        )
        for number in numbers
    }
    results = by_method(run_jobs(jobs, options), _figures)
    first = [episode for episode in results["episodes"] if episode["method"] == methods[0]]
    return {"unseen_accuracy": _figures(first)["unseen_accuracy"], **results}


def read_scenarios(path: Path) -> tuple[Scenario, ...]:
    """Reads the authors' file, or one of the same form."""
    return validate(_File, {"scenarios": read_yaml_list(path)}, path).scenarios


def _play_all(
    config: Config, methods: Sequence[str], scenario: Scenario, number: int
) -> list[Json]:
    """Plays a scenario with each method, in one process so that they share the names' vectors."""
    if shared := meaning.shared(config.model, config.learning.meaning):
        shared.of([name for name, _ in (*scenario.seen_placements, *scenario.unseen_placements)])
    return [episode for method in methods for episode in _play(config, method, scenario, number)]


def _play(config: Config, method: str, scenario: Scenario, number: int) -> list[Json]:
    from rtp_ros.bench.episodes import agents

    config, episodes = METHODS[method].applied_to(config, number), []
    with (
        tempfile.TemporaryDirectory() as folder,
        agents(config, METHODS[method], Path(folder)) as agent_for,
    ):
        for name, place in scenario.seen_placements:
            _show(agent_for(room := _Room(name, scenario.receptacles)), room.scene, _place(place))
        for name, place in scenario.unseen_placements:
            agent = agent_for(_Room(name, scenario.receptacles))
            if isinstance(agent.learner, ReflectiveLearner):
                agent.learner.enable(False)  # so that the order of the unseen things cannot matter
            seen: list[Feedback] = []
            reader = _Away(name)
            Episode(replace(agent, reader=reader), config.planning, on_feedback=seen.append).run(
                Task("Tidy up.", max_steps=1)
            )
            steps = [one.step for one in seen if one.phase == Phase.STEP_DONE]
            right = [step.action for step in steps] == [Place(name, _place(place))]
            episodes.append(
                {"success": right, "wanted": place, "steps": list(map(step_json, steps))}
            )
        lessons = agent.learner.adopt().lessons if agent.learner else ()
    episodes[-1]["lessons"] = [str(lesson.claim) for lesson in lessons]
    return [{"method": method, "seed": number, "tags": scenario.tags, **e} for e in episodes]


class _Away:
    """Reads any instruction as "put it away". A typed condition cannot hold every name."""

    def __init__(self, name: str) -> None:
        self._name = name

    def read(self, instruction: str, scene: Scene) -> list[Condition]:
        return [Condition(self._name, CUPBOARD)]


def _show(agent: Agent, scene: Scene, place: str) -> None:
    """Stores the placing as the monitor judges it, and then corrects it as `rtp correct` would."""
    if isinstance(learner := agent.learner, ReflectiveLearner):
        name = scene.objects[0].name
        action, situation = Place(name, place), Situation(scene, (Condition(name, place),))
        attempt = Attempt(0, situation, action, Report(Outcome.SUCCEEDED), scene.moved(name, place))
        learner.learn(
            [Experience(uuid.uuid4().hex, situation, action, agent.monitor.judge(attempt))]
        )
        learner.correct("", 0, 100, "")


def _place(receptacle: str) -> str:
    """Returns a compartment's name for a receptacle, adding `spot` if its own is reserved."""
    return receptacle if is_compartment(receptacle) else f"{receptacle} spot"


def _figures(episodes: Sequence[Json]) -> Json:
    """Returns the accuracy on unseen objects as the authors do: the mean over scenarios."""

    def accuracy(own: Sequence[Json]) -> float:
        scenarios = dict.fromkeys(episode["seed"] for episode in own)
        return statistics.fmean(
            statistics.fmean(e["success"] for e in own if e["seed"] == seed) for seed in scenarios
        )

    tags = sorted({tag for episode in episodes for tag in episode["tags"]})
    by_tag = {
        f"accuracy on {tag}": accuracy([e for e in episodes if tag in e["tags"]]) for tag in tags
    }
    return {"unseen_accuracy": accuracy(episodes), "unseen_objects": len(episodes), **by_tag}
