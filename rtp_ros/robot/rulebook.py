"""A deployment's `rules.yaml`: what its operator has forbidden, kept across restarts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from rtp_ros.core.conditions import Condition
from rtp_ros.core.errors import TaskError, UsageError
from rtp_ros.core.scene import BOX, COLOURS, CUPBOARD, CYLINDER, TABLE, SceneObject
from rtp_ros.core.settings import Section
from rtp_ros.files import Format, read_yaml, validate, write_yaml
from rtp_ros.home import Home
from rtp_ros.workcell import Workcell

NAME = "rules.yaml"

_COMMENT = "The operator's rules. Change them with `rtp rule`, or here while the stack is down."
_LOOK = re.compile(rf"({'|'.join(COLOURS)}) ({BOX}|{CYLINDER})( \d+)?")
_MOST = 200


class RuleFile(Section):
    format: Format
    rules: tuple[str, ...] = Field((), max_length=_MOST)


def read_rules(path: Path) -> tuple[Condition, ...]:
    """The names are not checked: a rule outlasts the objects and the cupboard that it is about."""
    rules = []
    for at, text in enumerate(validate(RuleFile, read_yaml(path, ("rules",)), path).rules):
        try:
            rules.append(_parse(text))
        except UsageError as error:
            raise UsageError(f"{path}: rules[{at}]: {error}") from error
    return tuple(rules)


class Rulebook:
    def __init__(self, path: Path, workcell: Workcell, home: Home | None = None) -> None:
        self._path, self._workcell, self._rooms = path, workcell, home.rooms if home else ()
        self.rules = read_rules(path) if path.exists() else ()

    def change(
        self, add: Sequence[str], remove: Sequence[str], seen: Sequence[SceneObject] = ()
    ) -> str:
        """Returns how each rule was read. If one is refused, nothing changes."""
        added, removed = [_parse(text) for text in add], [_parse(text) for text in remove]
        for rule in removed:
            if rule not in self.rules:
                raise UsageError(f"'{rule}' is not among the rules")
        for rule in added:
            self._check_names(rule, seen)
        rules = tuple(dict.fromkeys([*(r for r in self.rules if r not in removed), *added]))
        if len(rules) > _MOST:
            raise UsageError(f"there can be at most {_MOST} rules")
        if rules != self.rules:
            write_yaml(self._path, _COMMENT, {"rules": [str(rule) for rule in rules]})
            self.rules = rules
        return "; ".join([*(f"lifted: {r}" for r in removed), *(f"in force: {r}" for r in added)])

    def _check_names(self, rule: Condition, seen: Sequence[SceneObject]) -> None:
        """Without this, "never put it in top" would pass as a rule on a "never put it"."""
        own = (item.name for item in seen if item.has_own_name)
        named = sorted({*own, *(label.name for label in self._workcell.labels)})
        if rule.subject not in named and not _LOOK.fullmatch(rule.subject):
            known = f", or one of: {', '.join(named)}" if named else ""
            raise UsageError(
                f"{rule.subject!r:.60} names no object; write a rule like 'red box not in top', "
                f"with a colour and a shape{known}"
            )
        places = [space.name for space in self._workcell.compartments]
        places += (n for r in self._rooms for n in (r.table, *(s.name for s in r.compartments)))
        if rule.place not in (CUPBOARD, TABLE, *places):
            there = ", ".join(places)
            raise UsageError(f"no compartment is named {rule.place!r:.60}; there is: {there}")


def _parse(text: str) -> Condition:
    plain = re.sub(r"\bgray\b", "grey", text.lower().strip().removesuffix("."))
    try:
        rule = Condition.parse(re.sub(r"\bthe\b", "", plain))
    except TaskError as error:
        raise UsageError(str(error)) from error
    if rule.fallbacks or rule.after:
        raise UsageError(f"{text!r:.80}: a rule has no 'else' and no 'after'")
    return rule
