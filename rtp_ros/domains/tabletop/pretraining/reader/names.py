"""The list of things in `assets/reader/names.txt`, with what else people call them."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from rtp_ros.support.paths import SHARE

FILE = SHARE / "assets" / "reader" / "names.txt"


class Names(NamedTuple):
    """Each thing's names, and the phrases that can mean it."""

    meant_by: dict[str, set[str]]
    """For each name, every phrase that can mean a thing of that name."""
    kinds: dict[str, list[str]]
    """For each kind, the ways of saying it."""


def read_names() -> Names:
    """Reads the list."""
    head, _, body = FILE.read_text(encoding="utf-8").partition("[things]\n")
    rows = (line.split(":") for line in head.partition("[kinds]\n")[2].splitlines() if line)
    kinds = {kind: [kind, *_listed(others)] for kind, others in rows}
    meant_by = defaultdict[str, set[str]](set)
    for line in filter(None, body.splitlines()):
        same, looser, own_kinds = map(_listed, line.split(";"))
        for name in same:
            meant_by[name] |= {*same, *looser, *(way for kind in own_kinds for way in kinds[kind])}
    return Names(dict(meant_by), kinds)


def plural(phrase: str) -> str:
    """Returns a phrase's regular plural, which is near enough for training."""
    head, of, rest = phrase.partition(" of ")
    if head.endswith("s") or head.startswith("something") or " to " in head:
        return phrase
    is_ies = head.endswith("y") and head[-2] not in "aeiou"
    ending = "es" if head.endswith(("x", "ch", "sh", "to")) else "s"
    return (head[:-1] + "ies" if is_ies else head + ending) + of + rest


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]
