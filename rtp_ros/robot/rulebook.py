"""A deployment's `rules.yaml`: what its operator has forbidden, kept across restarts."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field

from rtp_ros.config.home import Home
from rtp_ros.config.workcell import Workcell, reads_as_one_name
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import (
    BOX,
    COLOURS,
    CONTAINERS,
    CUPBOARD,
    CYLINDER,
    ELSEWHERE,
    HAND,
    TABLE,
    Compartment,
    SceneObject,
    is_called,
)
from rtp_ros.support.errors import TaskError, UsageError
from rtp_ros.support.files import Format, read_yaml, validate, write_yaml
from rtp_ros.support.schema import Section
from rtp_ros.support.text import plain_words

NAME = "rules.yaml"

_COMMENT = "The operator's rules. Change them with `rtp rule`, or here while the stack is down."
_LOOK = re.compile(rf"({'|'.join(COLOURS)}) ({BOX}|{CYLINDER})( \d+)?")
_MOST = 200
_WORDING = re.compile(
    "|".join(
        (
            r"^(never|always|do|don'?t|please|put|avoid|nothing|anything|everything)\b",
            r"\b(is|are|isn't|aren't|must|mustn't|should|shouldn't|cannot|never|goes|belongs)\b",
            rf"^(keep|place|no|all|any|every|only|an?) ({'|'.join(COLOURS)})\b",
            rf"^{_LOOK.pattern} (and|or|can|can't|may|go|stays?)\b",
            rf"^(\w+ )?({BOX}es|{CYLINDER}s|things|objects)$",
        )
    )
)
"""Signs that what stands in the place of an object's name is part of a sentence, or a plural."""


class RuleFile(Section):
    """A whole `rules.yaml`."""

    format: Format
    rules: tuple[Annotated[str, Field(max_length=300)], ...] = Field((), max_length=_MOST)


def read_rules(path: Path, names: Collection[str] = ()) -> tuple[Condition, ...]:
    """Reads a file of rules, and refuses one whose wording could bind nothing.

    A name need not be known, since a rule outlasts the objects and the cupboard that it is about.
    """
    rules = []
    for at, text in enumerate(validate(RuleFile, read_yaml(path, ("rules",)), path).rules):
        try:
            rules.append(parse_rule(text, names))
        except UsageError as error:
            raise UsageError(f"{path}: rules[{at}]: {error}") from error
    return tuple(rules)


class Rulebook:
    """The operator's rules in force, which are checked against the cell and kept in a file."""

    def __init__(
        self,
        path: Path,
        workcell: Workcell,
        home: Home | None = None,
        finds_containers: bool = False,
    ) -> None:
        """Reads the rules from `path`.

        With `finds_containers`, a rule may name a bowl or the like that is not yet in view.
        """
        self._finds_containers = finds_containers
        self._found: list[str] = []
        self._path, self._workcell, self._rooms = path, workcell, home.rooms if home else ()
        self._labels = [label.name for label in workcell.labels]
        self.rules = self._read()

    def change(
        self,
        add: Sequence[str],
        remove: Sequence[str],
        seen: Sequence[SceneObject] = (),
        found: Sequence[Compartment] = (),
    ) -> str:
        """Adds and lifts rules, and returns how each was read. If one is refused, none is.

        With nothing to add or remove, it lists the rules if any of them binds nothing.
        """
        self._found = [space.name for space in found]
        if self._path.exists():  # a rule that was typed in meanwhile must not be written over
            self.rules = self._read()
        added, removed = ([parse_rule(t, self._labels) for t in texts] for texts in (add, remove))
        for rule in removed:
            if rule not in self.rules:
                raise UsageError(f"'{rule}' is not among the rules")
        for rule in added:
            if doubt := self.doubt(rule, seen):
                raise UsageError(doubt)
        if not (added or removed):
            return self._listed_with_doubts(seen)
        rules = tuple(dict.fromkeys([*(r for r in self.rules if r not in removed), *added]))
        if len(rules) > _MOST:
            raise UsageError(f"there can be at most {_MOST} rules")
        if rules != self.rules:
            write_yaml(self._path, _COMMENT, {"rules": [str(rule) for rule in rules]})
            self.rules = rules
        return "; ".join([*(f"lifted: {r}" for r in removed), *(f"in force: {r}" for r in added)])

    def doubt(self, rule: Condition, seen: Sequence[SceneObject] = ()) -> str:
        """Returns which of the rule's names is unknown here, or nothing if both are known."""
        named = sorted({*(item.name for item in seen if item.has_own_name), *self._labels})
        if rule.subject not in named and not _LOOK.fullmatch(rule.subject):
            return _names_no_object(rule.subject, named)
        places = [space.name for space in self._workcell.compartments] + self._found
        places += (drawer.name for drawer in self._workcell.drawers)
        places += (n for r in self._rooms for n in (r.table, *(s.name for s in r.compartments)))
        may_be_found = self._finds_containers and any(is_called(rule.place, k) for k in CONTAINERS)
        if rule.place not in (CUPBOARD, TABLE, *places) and not may_be_found:
            return f"no compartment is named {rule.place!r:.60}; there is: {', '.join(places)}"
        return ""

    def _listed_with_doubts(self, seen: Sequence[SceneObject]) -> str:
        doubts = {rule: self.doubt(rule, seen) for rule in self.rules}
        lines = (f"{r} (binds nothing yet: {why})" if why else str(r) for r, why in doubts.items())
        return "\n".join(lines) if any(doubts.values()) else ""

    def _read(self) -> tuple[Condition, ...]:
        return read_rules(self._path, self._labels) if self._path.exists() else ()


def parse_rule(text: str, names: Collection[str] = ()) -> Condition:
    """Reads a rule, from a file or a command. `names` are objects', however they may read."""
    plain = re.sub(r"\bgray\b", "grey", plain_words(text).removesuffix("."))
    try:
        rule = Condition.parse(re.sub(r"\bthe\b", "", plain))
    except TaskError as error:
        raise UsageError(str(error)) from error
    if rule.fallbacks or rule.after:
        raise UsageError(f"{text!r:.80}: a rule has no 'else' and no 'after'")
    if rule.relation or rule.state or rule.grip:
        raise UsageError(f"{text!r:.80}: a rule is about a place, as in 'knife not in plate'")
    subject = rule.subject
    if subject not in names and (_WORDING.search(subject) or not reads_as_one_name(subject)):
        raise UsageError(_names_no_object(subject, sorted(names)))
    if not reads_as_one_name(rule.place) or rule.place in (HAND, ELSEWHERE):
        raise UsageError(f"{rule.place!r:.60} names no place; give each rule one, and its own line")
    return rule


def _names_no_object(subject: str, named: Sequence[str]) -> str:
    known = f", or one of: {', '.join(named)}" if named else ""
    return (
        f"{subject!r:.60} names no object; write a rule like 'red box not in top', "
        f"with a colour and a shape{known}"
    )
