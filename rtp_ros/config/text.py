"""The settings of the domains whose tasks, observations and actions are text."""

from __future__ import annotations

from typing import Literal

from rtp_ros.support.schema import Section, setting


class TextSettings(Section):
    """The config's `text` section."""

    critiques: Literal["all", "chosen", "none"] = setting(
        "all", "The candidates that get a written critique: all, chosen or none."
    )
    memory: bool = setting(False, "Put critiques from earlier episodes in the prompt.")
    rank: int = setting(64, "Rank of the adapters that are trained at test time.", ge=1, le=256)
    ridge: float = setting(
        0.01, "The penalty on their size. More gives smaller updates.", ge=1e-5, le=100
    )
    max_observation: int = setting(
        2000, "Characters of an observation; the middle of a longer one is cut.", ge=50, le=20_000
    )
    max_actions: int = setting(200, "A longer list of actions ends the task.", ge=1, le=2000)
