"""Prints a line for each public command-line option, Python name and ROS type.

A release keeps the output in test/data/, and the tests hold every later one to it.
"""

import argparse
import enum
import inspect
from collections.abc import Iterator
from typing import Any

from rtp_ros import client, library
from rtp_ros.cli.__main__ import build_parser
from rtp_ros.support.paths import SHARE

OF_A_BACKEND = ("reader", "policy", "reflector")


def options(parser: argparse.ArgumentParser) -> Iterator[str]:
    yield parser.prog
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for verb in action.choices.values():
                yield from options(verb)
        elif action.dest != "help":
            name = action.option_strings[-1] if action.option_strings else action.dest.upper()
            for choice in action.choices or [""]:
                yield f"{parser.prog} {name} {choice}".strip()


def parameters(name: str, function: Any) -> Iterator[str]:
    yield name
    for at, one in enumerate(inspect.signature(function).parameters.values()):
        if one.name != "self" and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            yield f"{name}({one.name})" + f" at {at}" * (one.kind != one.KEYWORD_ONLY)


def members(name: str, thing: Any) -> Iterator[str]:
    if isinstance(thing, enum.EnumType):
        yield from (f"{name}.{key} = {one.value!r}" for key, one in thing.__members__.items())
    elif inspect.isfunction(thing) or hasattr(thing, "_fields") or "__init__" in own(thing):
        yield from parameters(name, thing)
    else:
        yield name
    for key, member in own(thing).items():
        if key.startswith("_") or (thing is library.Backend and key not in OF_A_BACKEND):
            continue
        if inspect.isfunction(member):
            yield from parameters(f"{name}.{key}", member)
        elif isinstance(member, property):
            yield f"{name}.{key}"


def own(thing: Any) -> dict[str, Any]:
    """Returns a class's members, with those that it inherits from a class of ours."""
    bases = reversed(thing.__mro__) if inspect.isclass(thing) else ()
    ours = (base for base in bases if base.__module__.startswith("rtp_ros."))
    return {key: member for base in ours for key, member in vars(base).items()}


def ros_types() -> Iterator[str]:
    """All of a type's fields are on one line, since one more would break its users."""
    files = (file for kind in ("action", "msg", "srv") for file in SHARE.glob(f"{kind}/*.{kind}"))
    for file in sorted(files):
        if not (text := file.read_text()).startswith("# Private"):
            lines = [" ".join(line.split("#")[0].split()) for line in text.splitlines()]
            constants = [line for line in lines if "=" in line.replace("<=", "")]
            yield f"{file.name}: {', '.join(x for x in lines if x and x not in constants)};"
            yield from (f"{file.name}: {constant}" for constant in constants)


if __name__ == "__main__":
    print(*options(build_parser()), *ros_types(), sep="\n")
    for module in (client, library):
        for public in module.__all__:
            print(*members(f"{module.__name__}.{public}", getattr(module, public)), sep="\n")
