"""What a domain registers in the entry-point group `rtp_ros.domains`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from rtp_ros.loop.codec import Codec
from rtp_ros.loop.records import Experience
from rtp_ros.loop.roles import Roles
from rtp_ros.support import plugins
from rtp_ros.support.errors import UsageError

FIRST_DOMAIN = "tabletop"
"""That of every config, store and export that names none."""


class Domain(ABC):
    """One kind of task. Its module must be quick to import, so models are imported on use.

    The defaults are for a domain that keeps no file of lessons.
    """

    name: ClassVar[str]
    """Stores and exports carry it, and are refused by a domain of another name."""
    experience: ClassVar[Any]
    """`Experience[its situation, its action]`, by which steps are stored and loaded."""
    codec: ClassVar[Codec]
    """Carries its records between the nodes."""
    judges_with_model: ClassVar[bool] = False
    """Whether its external reflector loads `model.name`."""

    @abstractmethod
    def backend(self, config: Any) -> Any:
        """Returns the maker of its policy and its reflectors, for `model.backend`."""

    @abstractmethod
    def roles(self, config: Any) -> Roles:
        """Returns its policy and its reflectors, for the nodes that play them."""

    @abstractmethod
    def learner(self, backend: Any, folder: Path) -> Any:
        """Opens the folder's store, and returns a learner on it, which closes it in a `with`."""

    def check_export(self, experiences: Sequence[Experience], lessons: Sequence[Any]) -> None:
        """Raises a `ValueError` unless an export's steps and lessons can be learned from."""
        if lessons:
            raise ValueError(f"it has lessons, and the {self.name} domain keeps none")

    def export_lessons(self, folder: Path) -> list[Any]:
        """Returns the lessons that an operator wrote, as JSON."""
        return []

    def import_lessons(self, folder: Path, lessons: Sequence[Any]) -> None:
        """Adds what `export_lessons` returned elsewhere."""
        return

    def revise_lessons(self, store: Any) -> None:
        """Brings the file of lessons up to date with a store in which no learner runs."""
        return


def domain_named(name: str) -> Domain:
    """Returns the installed domain of this name."""
    domain = plugins.load(plugins.DOMAINS, name)()
    if not isinstance(domain, Domain):
        raise UsageError(f"{name!r} of the {plugins.DOMAINS} is no subclass of Domain")
    return domain
