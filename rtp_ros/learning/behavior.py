"""The objects of BEHAVIOR-1K (Li et al., MIT licence), from the data in its package `bddl`."""

from __future__ import annotations

import csv
import functools
import importlib.util
import json
import re
import statistics
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from rtp_ros.support.package_data import fetched

REPORTED_PROPERTIES = ("breakable", "cookable", "heavy", "deformable", "fillable", "toggleable")
"""Meta-training sees none of these. `heavy` is a listed mass of over 1 kg."""

_PACKAGE = "bddl==3.6.0"
_LONGEST_M, _HEAVIEST_KG = 0.45, 5.0
_FOLDS = ("train", "tune", "report", "report")


class Thing(NamedTuple):
    """One category of object."""

    name: str
    size_m: tuple[float, ...]
    """The median sides of its models, the shortest first. Empty if it has no model."""
    properties: frozenset[str]
    ancestors: frozenset[str]
    """The WordNet categories that it falls under."""
    fold: str
    """`train`, `tune` or `report`. What is too large for a hand is only trained on."""


@functools.cache
def things() -> list[Thing]:
    """Returns every category. The package is fetched into the cache if it is not installed."""
    folder = _data_folder()

    def read(name: str) -> Any:
        return json.loads((folder / name).read_text("utf-8"))

    properties, inventory = read("syn_prop_annots_canonical.json"), read("object_inventory.json")
    ancestors: dict[str, set[str]] = defaultdict(set)
    _note_ancestors(read("output_hierarchy.json"), set(), ancestors)
    boxes = defaultdict(list)
    for category, _, model in (key.rpartition("-") for key in inventory["providers"]):
        boxes[category].append(sorted(inventory["bounding_box_sizes"][model]))

    found = []
    for row in csv.DictReader((folder / "category_mapping.csv").read_text("utf-8").splitlines()):
        name, synset = row["category"].replace("_", " "), row["synset"]
        size = tuple(map(statistics.median, zip(*boxes[row["category"]], strict=True)))
        mass = float(re.sub(r"[^\d.]", "", row["mass (auto)"]) or 0)
        is_solid = bool(size) and synset in properties and row["has_system"] == "FALSE"
        fits_a_hand = is_solid and size[-1] <= _LONGEST_M and 0 < mass <= _HEAVIEST_KG
        # A half or a slice is in the same fold as the whole, so that nothing leaks between folds.
        whole = re.sub(r"^(half|sliced|diced|cooked|melted) ", "", name)
        fold = _FOLDS[zlib.crc32(whole.encode()) % len(_FOLDS)] if fits_a_hand else "train"
        own = frozenset([*properties.get(synset, ()), *["heavy"] * (mass > 1)])
        found.append(Thing(name, size, own, frozenset(ancestors[synset]), fold))
    return list({thing.name: thing for thing in found}.values())


def _note_ancestors(node: dict[str, Any], above: set[str], found: dict[str, set[str]]) -> None:
    found[node["name"]] |= (above := above | {node["name"]})
    for child in node.get("children", ()):
        _note_ancestors(child, above, found)


def _data_folder() -> Path:
    """Returns the folder of `bddl`'s data, which is fetched without the package's dependencies."""
    if (installed := importlib.util.find_spec("bddl")) and installed.origin:
        return Path(installed.origin).parent / "generated_data"
    return fetched(_PACKAGE, "BEHAVIOR-1K's objects") / "bddl" / "generated_data"
