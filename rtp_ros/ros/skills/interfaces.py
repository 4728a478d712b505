"""Finds a declared skill's ROS type in the sourced workspace, and holds the skill against it."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from typing import Any

from rtp_ros.config.skills import ConcreteSkill, DeclaredSkill
from rtp_ros.ros.skills.fields import check_field, message_of, suggestion
from rtp_ros.support.errors import UsageError


def interface_of(skill: DeclaredSkill) -> Any:
    """Returns the class of the action or the service, or raises a `ValueError`."""
    package, kind, name = skill.interface
    unknown = f"type: unknown type {skill.type!r}"
    try:
        module = importlib.import_module(f"{package}.{kind}")
    except ImportError as error:
        raise ValueError(f"{unknown} ({error}); source the workspace that has {package}") from error
    part = "Goal" if skill.action else "Request"
    known = [own for own, value in vars(module).items() if hasattr(value, part) and "_" not in own]
    if name not in known:
        raise ValueError(f"{unknown}; {suggestion(name, known)}")
    return getattr(module, name)


def request_of(skill: ConcreteSkill) -> Any:
    """Returns the action's goal or the service's request, or raises a `ValueError`."""
    interface = interface_of(skill.declared)
    kind = interface.Goal if skill.declared.action else interface.Request
    return message_of(kind, skill.request, "request")


def check_skills(skills: Sequence[DeclaredSkill]) -> None:
    """Raises a `UsageError` unless every type exists, and every field and value fits it."""
    served: dict[str, Any] = {}
    for index, skill in enumerate(skills):
        try:
            interface = interface_of(skill)
            if served.setdefault(skill.server, interface) is not interface:
                raise ValueError(f"type: an earlier skill gives {skill.server} another type")
            answer = interface.Result if skill.action else interface.Response
            for key, path, wanted in (("ok", skill.ok, bool), ("detail", skill.detail, str)):
                if path:
                    check_field(answer, path, wanted, key)
            for concrete in skill.expanded():
                request_of(concrete)
        except ValueError as error:
            raise UsageError(f"skills[{index}].{error}") from error
