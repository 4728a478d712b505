"""Declared skills: ROS 2 actions and services that a config offers to the model as words."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from rtp_ros.config.arm import OptionalRosName, RosName
from rtp_ros.support.schema import Section
from rtp_ros.support.text import is_one_line

LONGEST_ACTION = 200
"""In characters."""

_WORD = r"(?:[-\dA-Za-z_]|[^\0-\x7f\d])+"
_PLACEHOLDER = re.compile(rf"\{{\{{(?P<escaped>{_WORD})\}}\}}|\{{(?P<name>{_WORD})\}}")
_TYPE = re.compile(r"(?P<package>[a-z]\w*)/(?:(?P<kind>\w+)/)?(?P<name>[A-Z]\w*)", re.ASCII)


class Observe(Section):
    """Where the text that describes the world comes from."""

    service: OptionalRosName = ""
    """A `std_srvs/Trigger`, whose message is the observation."""
    topic: OptionalRosName = ""
    """A `std_msgs/String`."""
    timeout_s: float = Field(10.0, gt=0, le=600)
    settle_s: float = Field(2.0, ge=0, le=600)
    """How long to wait for a new message on the topic, before the latest one is used."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.service) == bool(self.topic):
            raise ValueError("give either `service` or `topic`")
        return self


class GoalCheck(Section):
    """A `std_srvs/Trigger` whose `success` says whether the task is done."""

    service: RosName
    timeout_s: float = Field(10.0, gt=0, le=600)


class DeclaredSkill(Section):
    """One entry of `skills`. It stands for an action for each combination of its words."""

    model_config = ConfigDict(serialize_by_alias=True)

    say: str = Field(min_length=1)
    action: OptionalRosName = ""
    service: OptionalRosName = ""
    type: str
    choices: dict[str, Any] = Field({}, alias="with")
    """For each placeholder, its words and the value that each puts in the request."""
    request: dict[str, Any] = Field({})
    """Scalars are text, until the type of their field is known."""
    ok: str = ""
    detail: str = ""
    timeout_s: float = Field(30.0, gt=0, le=86_400)
    makes: str = ""
    """In a table-top config, the condition that the skill brings about."""

    @property
    def server(self) -> str:
        """The ROS name of the action or the service."""
        return self.action or self.service

    @property
    def interface(self) -> tuple[str, str, str]:
        """The type's package, its kind (`action` or `srv`), and its name."""
        package, *_, name = self.type.split("/")
        return package, "action" if self.action else "srv", name

    @property
    def count(self) -> int:
        """How many actions it stands for."""
        return math.prod(map(len, self.choices.values()))

    def expanded(self) -> Iterator[ConcreteSkill]:
        """Yields an action for each combination of words, in the order of the file."""
        for combination in itertools.product(*self.choices.values()):
            yield ConcreteSkill(self, dict(zip(self.choices, combination, strict=True)))

    @field_validator("choices")
    @classmethod
    def _as_words_and_values(cls, choices: dict[str, Any]) -> dict[str, Any]:
        found = {}
        for name, listed in choices.items():
            if not isinstance(listed, list | tuple | dict) or not listed:
                raise ValueError(f"{name}: list its words, as [a, b] or as {{a: 1, b: 2}}")
            if any(isinstance(word, list | tuple | dict) for word in listed):
                raise ValueError(f"{name}: a list holds words; give values as {{word: value}}")
            pairs = listed.items() if isinstance(listed, dict) else ((w, w) for w in listed)
            found[name] = {str(word): value for word, value in pairs}
            if len(found[name]) < len(listed):
                raise ValueError(f"{name}: a word is listed twice")
        return found

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.action) == bool(self.service):
            raise ValueError("give either `action` or `service`")
        kind = self.interface[1] if (match := _TYPE.fullmatch(self.type)) else ""
        if not match or match["kind"] not in (None, kind):
            form = "PACKAGE/action/Name" if self.action else "PACKAGE/srv/Name"
            raise ValueError(f"type: {self.type!r} is not of the form {form}")
        texts = [("say", self.say), ("makes", self.makes), *_texts(self.request, "request")]
        for key, text in texts:
            self._check_placeholders(key, text)
        if brace := re.search(r"\{[^}]*\}?|\}", _PLACEHOLDER.sub("", self.say)):
            raise ValueError(f"say: {brace[0]!r} is no placeholder; write one word, as in {{door}}")
        said = set(_names(self.say))
        if unsaid := [n for n, words in self.choices.items() if len(words) > 1 and n not in said]:
            why = "so several actions would have the same words"
            raise ValueError(f"say: it lacks {{{unsaid[0]}}}, {why}")
        return self

    def _check_placeholders(self, key: str, text: str) -> None:
        for name in set(_names(text)):
            if name not in self.choices:
                known = ", ".join(self.choices) or "nothing"
                raise ValueError(f"{key}: unknown placeholder {{{name}}}; `with` lists {known}")
            is_spliced = key.startswith("request") and not _PLACEHOLDER.fullmatch(text)
            if is_spliced and any(isinstance(v, list | dict) for v in self.choices[name].values()):
                raise ValueError(
                    f'{key}: {{{name}}} is a list or a map, so write "{{{name}}}" alone'
                )


@dataclass(frozen=True, eq=False)
class ConcreteSkill:
    """A declared skill with one word chosen for each placeholder."""

    declared: DeclaredSkill
    words: dict[str, str]

    @property
    def text(self) -> str:
        """The action, as the model and the operator read it."""
        return " ".join(_spliced(self.declared.say, self.words).split())

    @property
    def makes(self) -> str:
        """The condition that it brings about, or nothing."""
        return " ".join(_spliced(self.declared.makes, self.words).split())

    @property
    def request(self) -> dict[str, Any]:
        """The request's fields, with the words' values in place of the placeholders."""
        values = {name: self.declared.choices[name][word] for name, word in self.words.items()}
        return dict(_filled(self.declared.request, values))


def concrete_skills(skills: Sequence[DeclaredSkill]) -> dict[str, ConcreteSkill]:
    """Returns every action of a config's `skills`, by its text."""
    return {one.text: one for skill in skills for one in skill.expanded()}


def check_actions(skills: Sequence[DeclaredSkill], limit: int) -> None:
    """Raises a `ValueError` if the skills make too many actions, or any that cannot be chosen."""
    if (count := sum(skill.count for skill in skills)) > limit:
        many = f"{count} actions" if count < 10**9 else "over a billion actions"
        raise ValueError(
            f"skills: their words combine into {many}, and the limit, text.max_actions, "
            f"is {limit}; list fewer words"
        )
    owners: dict[str, int] = {}
    for index, skill in enumerate(skills):
        for text in (one.text for one in skill.expanded()):
            where = f"skills[{index}].say: {text!r:.80}"
            if not 0 < len(text) <= LONGEST_ACTION or not is_one_line(text):
                raise ValueError(f"{where} must be 1 to {LONGEST_ACTION} printable characters")
            if (other := owners.get(text.casefold())) is not None:
                raise ValueError(f"{where} has the same words as an action of skills[{other}]")
            owners[text.casefold()] = index


def _name(placeholder: re.Match[str]) -> str:
    """Returns a placeholder's key in `with`, where the YAML reader spells `color` as `colour`."""
    return "colour" if placeholder["name"] == "color" else placeholder["name"]


def _names(text: str) -> list[str]:
    return [_name(match) for match in _PLACEHOLDER.finditer(text) if match["name"]]


def _texts(value: Any, key: str) -> Iterator[tuple[str, str]]:
    """Yields each text within a request, with its key."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _texts(inner, f"{key}.{name}")
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from _texts(inner, f"{key}[{index}]")
    elif isinstance(value, str):
        yield key, value


def _spliced(text: str, values: dict[str, Any]) -> str:
    """Fills in the placeholders in one pass, so that braces within a value stay as they are."""
    return _PLACEHOLDER.sub(
        lambda match: str(values[_name(match)]) if match["name"] else match[0][1:-1], text
    )


def _filled(value: Any, values: dict[str, Any]) -> Any:
    if isinstance(value, dict):
        return {name: _filled(inner, values) for name, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, values) for inner in value]
    if not isinstance(value, str):
        return value
    lone = _PLACEHOLDER.fullmatch(value)
    return values[_name(lone)] if lone and lone["name"] else _spliced(value, values)
