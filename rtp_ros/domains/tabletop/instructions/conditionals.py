"""Judges an instruction's "if" and "unless" by the scene, as it was when the goal began."""

from __future__ import annotations

from rtp_ros.domains.tabletop.instructions import naming
from rtp_ros.domains.tabletop.instructions.finder import Finder
from rtp_ros.domains.tabletop.instructions.parse import Link, Node
from rtp_ros.support.errors import ErrorCode, TaskError


class Conditionals:
    """A test is a phrase, and holds if something fits it."""

    def __init__(self, finder: Finder) -> None:
        self._finder, self._parse = finder, finder.parse
        self.is_undecided = False
        """Whether a room that is not yet searched may change an outcome."""

    def allows(self, node: Node) -> bool:
        """Returns whether the tests on a subject or a destination come out in its favour."""
        tests = [
            (t, link) for link in (Link.IF, Link.UNLESS) for t in self._parse.targets(node, link)
        ]
        return all(self._holds(test) == (link == Link.IF) for test, link in tests)

    def marks_of(self, node: Node) -> list[Node]:
        """Returns a subject's landmarks. In "unless it is in the bin", the bin is only tested."""
        is_tested = any(
            edge.target == node and edge.link == Link.UNLESS for edge in self._parse.edges
        )
        return [] if is_tested else self._parse.targets(node, Link.AT)

    def _holds(self, test: Node) -> bool | None:
        finder, scene = self._finder, self._finder.scene
        part, marks = finder.describe(test)[0], self._parse.targets(test, Link.AT)
        spaces = [own for own in finder.spaces if own.name in finder.places(test, by_meaning=False)]
        found = spaces or finder.named(part, scene.objects)
        fit = finder.narrowed(part, found, marks, strict=True)
        is_unsure = not found and naming.by_meaning(
            part, scene.objects, finder.matcher, naming.MAY_FIT
        )
        is_compared = {"than", "least", "most"} & set(part.name)
        if (
            (fit.things and fit.unchecked)
            or is_unsure
            or is_compared
            or (marks and not found and not part.any and not scene.rooms)
        ):
            about = f"is {fit.unchecked[0]!r}" if fit.unchecked else "is there"
            raise TaskError(
                ErrorCode.NOT_GROUNDED, f"the robot cannot tell whether {str(test)!r} {about}"
            )
        if len(fit.things) >= (part.count or 1):
            return True
        self.is_undecided |= bool(scene.unsearched and not spaces)
        return None if scene.unsearched and not spaces else False
