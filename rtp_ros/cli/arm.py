"""Write a first profile for an arm from its URDF or xacro file, and say what is left to confirm."""

import argparse
import os
import re
import textwrap
from pathlib import Path

from rtp_ros.cli import options
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import write_yaml


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the arguments of `rtp arm`."""
    parser.add_argument("urdf", type=_address, metavar="URDF", help="a file or package:// address")
    parser.add_argument(
        "xacro_args", type=_mapping, nargs="*", metavar="NAME:=VALUE", help="as for xacro"
    )
    parser.add_argument(
        "--gripper", type=_address, default="", metavar="URDF", help="if it is described apart"
    )
    parser.add_argument("--mount", default="", metavar="LINK", help="of that; default: the flange")
    parser.add_argument(
        "--package-path",
        type=os.path.abspath,
        action="append",
        default=[],
        metavar="FOLDER",
        help="holds packages that are neither sourced nor beside the file",
    )
    parser.add_argument("--wrist", default="", metavar="JOINT", help="the arm's last joint")
    parser.add_argument("--table-z", type=float, metavar="M", help="in the arm's base frame")
    parser.add_argument(
        "--out", type=options.writable, metavar="FILE", help="default: the robot's name, as YAML"
    )


def run(arguments: argparse.Namespace) -> int:
    """Drafts the profile, writes it, and prints what was found and what is left to confirm."""
    from rtp_ros.robot.drafting.profile import Source, draft_profile

    if arguments.mount and not arguments.gripper:
        raise UsageError("--mount says where the description that --gripper names is fixed")
    given = dict(arguments.xacro_args), tuple(arguments.package_path)
    choices = arguments.gripper, arguments.mount, arguments.wrist, arguments.table_z
    draft = draft_profile(Source(arguments.urdf, *given, *choices))
    out = arguments.out or Path(re.sub(r"[^\w-]+", "_", draft.name) + ".yaml")
    if not arguments.out and out.exists():
        raise UsageError(f"{out} is there already; to replace it, give --out {out}")
    items = (
        textwrap.fill(own, 98, initial_indent="- ", subsequent_indent="  ")
        for own in draft.to_confirm
    )
    to_confirm = "Left to confirm:\n" + "\n".join(items)
    write_yaml(out, f"A first profile, by `rtp arm`. {to_confirm}", {"arm": draft.arm})
    print(f"Wrote {out}. Found:", *(f"- {own}" for own in draft.findings), to_confirm, sep="\n")
    if draft.fits_the_simulation:
        print(f"Try it in simulation: rtp bench motion --seeds 0 --config {out}")
    return 0


def _address(text: str) -> str:
    return text if not text or "://" in text else os.path.abspath(text)


def _mapping(text: str) -> tuple[str, str]:
    name, sign, value = text.partition(":=")
    if not (name and sign):
        raise argparse.ArgumentTypeError(f"{text!r} is no xacro argument, such as dof:=7")
    return name, value
