"""Show how instructions are read in a world, without moving anything."""

import argparse
from dataclasses import replace
from pathlib import Path

from rtp_ros.cli import options
from rtp_ros.config.skills import concrete_skills
from rtp_ros.domains.tabletop.dialogue import Dialogue
from rtp_ros.domains.tabletop.skills.declared import offer_of
from rtp_ros.domains.tabletop.state.drawers import state_of
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import TaskError, UsageError
from rtp_ros.support.files import MAX_BYTES
from rtp_ros.support.text import decoded


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp read`."""
    parser.add_argument("instruction", nargs="?", type=options.text, help="default: the world's")
    parser.add_argument("--lines", type=Path, metavar="FILE", help="an instruction to a line")
    parser.add_argument(
        "--conversation", action="store_true", help="read each line as following on from the last"
    )
    options.add_world(parser)
    options.add_json(parser)
    options.add_config(parser)


def run(arguments: argparse.Namespace) -> int:
    """Prints the conditions that each instruction is read as, or why it is refused."""
    config = options.config_from(arguments)
    world = load_world(arguments.world, config.planning.seed)
    lines = [arguments.instruction] * (arguments.instruction is not None)
    lines += _lines(arguments.lines) if arguments.lines else ()
    offers = tuple(offer_of(s.text, s.makes) for s in concrete_skills(config.skills).values())
    scene = replace(world.scene, offers=offers, searched=tuple(world.scene.unsearched))
    scene = replace(scene, states=scene.states or tuple(map(state_of, scene.drawers)))
    from rtp_ros.domains.tabletop.backends.local import backend_for

    reader, dialogue, readings = backend_for(config).reader(), Dialogue(), []
    for line in lines or [world.file.instruction]:
        dialogue = dialogue if arguments.conversation else Dialogue()
        try:
            conditions, code, why = list(map(str, dialogue.read(reader, line, scene))), 0, ""
        except TaskError as refusal:
            conditions, code, why = [], refusal.code, str(refusal)
        readings.append(
            {"instruction": line, "conditions": conditions, "error_code": code, "error_msg": why}
        )
        print(line, *(f"  {own}" for own in conditions or [why]), sep="\n")
    options.write_json(arguments.json, {"readings": readings})
    return 0


def _lines(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path}: the limit is {MAX_BYTES} bytes")
    if not (lines := [line for line in decoded(content, path).splitlines() if line.strip()]):
        raise UsageError(f"{path}: it has no instruction")
    return lines
