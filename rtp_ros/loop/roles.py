"""A domain's policy and reflectors, for a process that may play only one of those roles."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from rtp_ros.loop.protocols import Monitor, Policy, Reflector
from rtp_ros.loop.records import Exchange
from rtp_ros.loop.settings import Planning

Read = Callable[[str, Any], Sequence[Any]]
"""Reads an instruction, given an observation, as the conditions of a goal."""
Infer = Callable[[str], str]
"""Runs a model on a query. The query and the answer are the domain's own JSON."""


class Roles(ABC):
    """Gives a node the domain's policy, reflectors and reader.

    Nothing is loaded until a role asks for it. By default, each role is the back end's.
    """

    def __init__(self, config: Any, make_backend: Callable[[Any], Any]) -> None:
        self.config, self._make_backend = config, make_backend

    @functools.cached_property
    def backend(self) -> Any:
        """The domain's back end."""
        return self._make_backend(self.config)

    @property
    @abstractmethod
    def origin(self) -> str:
        """The name of the prompts and the starting adapters, as the trainer gives it."""

    def use(self, weights: bytes) -> None:
        """Puts learned adapters in force."""
        self.backend.use(weights)

    def reader(self) -> Read | None:
        """Returns the instruction reader, in a domain that reads tasks as conditions."""
        return None

    def policy(self, planning: Planning) -> Policy:
        """Returns the policy. It is asked for at each decision, since the settings may change."""
        return self.backend.policy(planning)

    def reflector(self) -> Reflector:
        """Returns the internal reflector."""
        return self.backend.reflector()

    def monitor(self) -> Monitor:
        """Returns the external reflector."""
        return self.backend.monitor()

    def lend_model(self) -> Infer | None:
        """Returns what answers `borrow_model`'s queries, in a domain whose roles share a model."""
        return None

    def borrow_model(self, infer: Infer) -> None:
        """Has the internal reflector use the policy's model, in a domain whose roles share one."""
        return

    def warm_policy(self, situation: Any) -> None:
        """Fills the policy's caches for a situation that is only expected."""
        return

    def warm_reflector(self, situation: Any) -> None:
        """Fills the internal reflector's caches likewise."""
        return

    def take_transcript(self) -> Sequence[Exchange]:
        """Returns the prompts and replies since the last call."""
        return ()

    def close(self) -> None:
        """Closes the back end, if it was made."""
        if "backend" in vars(self):
            self.backend.close()
