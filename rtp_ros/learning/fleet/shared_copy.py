"""A robot's copy of what a shared learner last told it, with which it can start alone."""

from __future__ import annotations

import hashlib
import logging
from pathlib import Path

from rtp_ros.learning.fleet.follower import Learned
from rtp_ros.learning.fleet.messages import Announcement
from rtp_ros.learning.store import NO_WEIGHTS
from rtp_ros.loop.domain import domain_named
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import write_whole

FOLDER, _ANNOUNCEMENT = "shared", "announcement.json"

_log = logging.getLogger(__name__)


def save_copy(deployment: Path, learned: Learned) -> None:
    """Replaces the copy. After a kill or on a full disk, the earlier one is still whole."""
    folder, announcement = deployment / FOLDER, learned.announcement
    weights = folder / f"{announcement.sha256}.safetensors"
    try:
        if announcement.sha256 and not (
            weights.exists() and weights.read_bytes() == learned.weights
        ):
            write_whole(weights, learned.weights)
        write_whole(folder / _ANNOUNCEMENT, announcement.model_dump_json().encode())
        for file in {*folder.glob("*.safetensors"), *folder.glob(".*.partial")} - {weights}:
            file.unlink()
    except (UsageError, OSError) as error:
        _log.warning("%s. The copy of what was learned is out of date.", error)


def read_copy(deployment: Path) -> Learned | None:
    """Returns the copy, or None if there is none. A damaged one is ignored, with a warning."""
    folder = deployment / FOLDER
    if not (folder / _ANNOUNCEMENT).exists():
        return None
    try:
        announcement = Announcement.model_validate_json((folder / _ANNOUNCEMENT).read_bytes())
        domain_named(announcement.basis.domain).codec.knowledge.load(announcement.knowledge)
        if not announcement.sha256:
            return Learned(announcement, NO_WEIGHTS)
        weights = (folder / f"{announcement.sha256}.safetensors").read_bytes()
        if hashlib.sha256(weights).hexdigest() != announcement.sha256:
            raise ValueError("the adapters do not match their checksum")
    except (OSError, ValueError, UsageError) as error:
        cause = str(error).partition("\n")[0]
        _log.warning("%s is not used: %s. The shared learner will replace it.", folder, cause)
        return None
    return Learned(announcement, weights)
