"""The private names by which what is learned passes from the learner to the models."""

from __future__ import annotations

from rtp_ros import msg
from rtp_ros.learning.fleet.messages import Announcement

ANNOUNCED, LEARNED = "learner/knowledge", "learner/adapters"
"""Latched. The learner's newest announcement and weights, for every task manager."""
ADOPTED = "task_manager/adapters"
"""Latched. The weights of the present decision, for the planner and the reflector."""
ORIGIN = "planner/origin"
"""Latched. Names the robot's prompts and starting adapters."""
STATUS = "task_manager/learner"
"""A `Trigger` that says whether the robot's steps reach its learner."""


def tag_of(sha256: str) -> int:
    """Returns the number by which a request names adapters. 0 stands for the starting ones.

    A version's number would not do, since a learner with a new deployment uses them again.
    """
    return max(int(sha256[:8], 16), 1) if sha256 else 0


def version_message(announcement: Announcement) -> msg.AdapterVersion:
    """Returns the public part of an announcement."""
    return msg.AdapterVersion(
        version=announcement.version, cause=announcement.cause, frozen=announcement.frozen
    )
