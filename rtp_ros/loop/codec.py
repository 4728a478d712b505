"""Writes a domain's records as JSON, so that they can pass between processes."""

from __future__ import annotations

import functools
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from rtp_ros.loop.records import Attempt, Candidate, Exchange, Experience, Knowledge, Verdict

_LOSSLESS = ConfigDict(
    ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants"
)


class Json:
    """Writes and reads the values of one type."""

    def __init__(self, kind: Any) -> None:
        self._kind = kind

    def dump(self, value: Any) -> str:
        """Returns the value as JSON. NumPy's scalars count as Python's."""
        written = self._adapter.dump_json((value,), warnings=False, fallback=lambda x: x.item())
        return written[1:-1].decode()

    def load(self, text: str) -> Any:
        """Returns the value that `dump` was given, or raises a `ValueError`."""
        return self._adapter.validate_json(f"[{text}]")[0]

    @functools.cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        # Within a tuple, since pydantic takes no config for a dataclass that stands alone.
        return TypeAdapter(_of(tuple, self._kind), config=_LOSSLESS)


class Codec:
    """A `Json` for each thing that the loop's parts tell each other. Plurals are lists."""

    def __init__(
        self, observation: Any, situation: Any, action: Any, condition: Any = str, claim: Any = str
    ) -> None:
        """Builds the codecs from a domain's types.

        Each argument is the domain's type: anything that pydantic can write and read.
        """
        self.observation, self.situation = Json(observation), Json(situation)
        self.action, self.actions = Json(action), Json(_of(list, action))
        self.conditions = Json(_of(list, condition))
        self.candidates = Json(_of(list, _of(Candidate, action)))
        self.attempts = Json(_of(list, _of(Attempt, situation, action, observation)))
        self.verdicts = Json(_of(list, _of(Verdict, action)))
        self.experiences = Json(_of(list, _of(Experience, situation, action)))
        self.knowledge = Json(_of(Knowledge, claim))
        self.transcript = Json(list[Exchange])


def _of(generic: Any, *arguments: Any) -> Any:
    return generic[arguments]
