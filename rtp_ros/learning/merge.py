"""Joins the exports of several robots in one deployment."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rtp_ros.learning.archive import Archive, read_archive
from rtp_ros.learning.step_table import MERGED, Key
from rtp_ros.learning.store import NO_WEIGHTS, ModelId, Store, Version
from rtp_ros.loop.domain import domain_named
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Experience
from rtp_ros.support.errors import UsageError

UNTRAINED = "merged records"
"""The origin of a merge's version. No trainer has it, so a learner that starts trains again."""


class Merged(NamedTuple):
    """What a merge added. Without new steps, it makes no version."""

    steps: int
    lessons: int
    version: Version | None


def merge(folder: Path, paths: Sequence[Path]) -> Merged:
    """Adds the exports' steps and operators' lessons, after checking every file.

    Their weights are not used, since each robot's know nothing of the others' steps.
    """
    archives = [read_archive(path) for path in paths]
    model, owner = archives[0].model, str(paths[0])
    if (folder / "learned.sqlite").exists():
        with Store(folder, writing=False) as store:
            model, owner = store.model, str(folder)
    for path, archive in zip(paths, archives, strict=True):
        _check_model(path, archive.model, owner, model)
    with Store(folder, model) as store:
        if store.frozen:
            raise UsageError(f"{folder} is frozen; `rtp learned unfreeze` lets it learn again")
        lessons = _add_lessons(store, archives)
        steps, version = _add_steps(store, archives)
        domain_named(model.domain).revise_lessons(store)
    return Merged(steps, lessons, version)


def _check_model(path: Path, theirs: ModelId, owner: str, ours: ModelId) -> None:
    if theirs.domain != ours.domain:
        why = f"it is of the {theirs.domain} domain, and {owner} of the {ours.domain} domain"
    elif theirs.fingerprint != ours.fingerprint:
        other = "other weights of that name" if theirs.name == ours.name else ours.name
        why = f"it was learned with {theirs.name}, and {owner} with {other}"
    else:
        return
    raise UsageError(f"cannot merge {path}: {why}")


def _add_lessons(store: Store, archives: Sequence[Archive]) -> int:
    domain = domain_named(store.model.domain)
    # Apply an operator's pending deletions of lessons first, so they affect no merged step.
    domain.revise_lessons(store)
    before = len(domain.export_lessons(store.folder))
    if lessons := [lesson for archive in archives for lesson in archive.manifest.own_lessons]:
        domain.import_lessons(store.folder, lessons)
        domain.revise_lessons(store)  # This removes duplicate lessons.
    return len(domain.export_lessons(store.folder)) - before


def _add_steps(store: Store, archives: Sequence[Archive]) -> tuple[int, Version | None]:
    stored = {step.key: step for step in store.experiences()}
    news: dict[Key, Experience] = {}
    for step in (step for archive in archives for step in archive.experiences):
        known = news.get(step.key) or stored.get(step.key)
        if known is None or _authority(step) > _authority(known):
            news[step.key] = step
    if not news:
        return 0, None
    names = ", ".join(dict.fromkeys(archive.name for archive in archives))
    store.checkpoint(f"before merging {names}")
    store.set_source({episode for episode, _ in news} - {episode for episode, _ in stored}, MERGED)
    version = store.add_version(
        f"merged {names}", UNTRAINED, NO_WEIGHTS, experiences=list(news.values())
    )
    return len(news), version


def _authority(step: Experience) -> tuple[bool, bool]:
    """Ranks two verdicts on one step: an operator's first, then one that found a fault with it.

    Records carry no time, and this way an old export cannot undo hindsight or a correction.
    """
    return step.verdict.cause == Cause.CORRECTED, step.verdict.cause != Cause.NONE
