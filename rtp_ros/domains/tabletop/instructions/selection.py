"""Decides how many of the things that fit a phrase are meant, and asks where that is unclear."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from rtp_ros.domains.tabletop.instructions import naming
from rtp_ros.domains.tabletop.instructions.descriptions import Description
from rtp_ros.domains.tabletop.instructions.finder import Finder, Fit
from rtp_ros.domains.tabletop.instructions.geometry import Things
from rtp_ros.domains.tabletop.instructions.parse import Link, Node, bare
from rtp_ros.domains.tabletop.state.scene import ELSEWHERE, Scene, SceneObject, Size, unnumbered
from rtp_ros.support.errors import ErrorCode, TaskError

Answer = Callable[[Things], Things]
"""Picks among the choices of a question, as a later instruction says."""


@dataclass(frozen=True)
class Context:
    """What the rest of the conversation tells about a phrase."""

    previous: Things = ()
    """What was just spoken of: "it", and the kind that "the other one" is of."""
    taken: Collection[SceneObject] = ()
    """What other clauses are about, and so is not among "the others"."""
    excepted: Collection[SceneObject] = ()
    settled: Collection[SceneObject] = ()
    """What is at the destination already: "take the box out" means one that is in."""


@dataclass
class Selection:
    """The objects that a phrase means."""

    things: list[SceneObject] = field(default_factory=list)
    spared: list[SceneObject] = field(default_factory=list)
    """Those that would be meant, but for an exception."""
    is_general: bool = False
    is_open: bool = False
    """Whether it is about all of a kind, however many there are."""
    awaited: list[str] = field(default_factory=list)
    """Rooms that must be searched before all of them are known."""


class Selector:
    """Selects for the phrases of one instruction, using up the answers that were given to it."""

    def __init__(self, finder: Finder, answers: Sequence[Answer] = ()) -> None:
        self.finder, self._scene, self._answers = finder, finder.scene, list(answers)

    def select(self, node: Node, marks: Sequence[Node], context: Context) -> Selection:
        """Returns what a phrase means. In a home, a name that is not yet seen is a stand-in."""
        selection, scene = Selection(), self._scene
        sources = [place for mark in marks for place in self.finder.sources(mark)]
        rooms = {scene.room_of(place) for place in sources if place in scene.places}
        unseen = [room for room in scene.unsearched if room in rooms or not rooms]
        for part in self.finder.describe(node):
            if unseen and _may_be_a_name(part):
                # Until the search is over, "tea tin" is not the `coffee tin`, nor like it.
                if not (found := naming.exactly(part, scene.objects)):
                    selection.things.append(stand_in(part))
                    continue
            else:
                found = list(self._candidates(part, context, by_meaning=not unseen))
            is_many = naming.is_plural(part, found)
            is_open = is_many and part.count is None
            selection.spared += (o for o in found if is_open and o in context.excepted)
            found = [item for item in found if item not in context.excepted]
            fit = self.finder.narrowed(part, found, marks, is_open)
            selection.is_general |= is_many
            selection.is_open |= is_open
            is_sure = _may_be_a_name(part) or (part.is_pronoun and context.previous)
            if unseen and (is_many or not is_sure or not fit.things):
                selection.awaited = unseen
                is_certain = is_open and not (fit.unchecked or part.other)
                selection.things += fit.things if is_certain else ()
            elif not (fit.things or (is_open and (found or part.other))):
                settled = [item for item in found if item in context.settled]
                selection.things += settled[:1] or self._absent(part, marks, found)
            else:
                taken = [*context.taken, *selection.things]
                selection.things += self._counted(part, fit, is_open, replace(context, taken=taken))
        return selection

    def one_of(self, said: str, choices: Things, count: int = 1) -> list[SceneObject]:
        """Returns the choices that an answer picks, or else raises the question."""
        for answer in self._answers:
            if picked := answer(choices):
                self._answers.remove(answer)
                if len(picked) >= len(choices) or len(picked) <= count:
                    return list(picked)
                return self.one_of(said, picked, count)
        *most, last = (_label(item, choices) for item in choices)
        listed = f"{', '.join(most)} or {last}"
        which = f"Which{f' {count}' * (count > 1)} do you mean by {said!r}: {listed}?"
        question = which if most else f"Do you mean the {last} by {said!r}?"
        raise TaskError(ErrorCode.NOT_GROUNDED, question)

    def _candidates(self, part: Description, context: Context, by_meaning: bool) -> Things:
        scene, previous = self._scene, context.previous
        if part.is_pronoun and (previous or scene.held) and not part.other:
            part.count = part.count or (1 if part.any else max(len(previous), 1))
            return previous or [o for o in scene.objects if o == scene.held]
        found = self.finder.named(part, scene.objects, by_meaning)
        if not (part.name or part.every or (part.count or 1) > 2):
            # "The blue one" is of the kind that was just spoken of.
            kinds = {naming.name_words(item.name)[-1:] for item in previous}
            found = [item for item in found if naming.name_words(item.name)[-1:] in kinds] or found
        if part.other:
            return [item for item in found if item not in (context.taken or previous)]
        return found

    def _absent(self, part: Description, marks: Sequence[Node], named: Things) -> list[SceneObject]:
        scene = self._scene
        if named:
            where = ", ".join(f"{item.name} ({item.place})" for item in named)
            said = " or ".join(repr(str(mark)) for mark in marks)
            raise TaskError(
                ErrorCode.NOT_GROUNDED, f"no {str(part)!r} is at {said}; there is: {where}"
            )
        if part.name and naming.literally(part, self.finder.spaces):
            raise not_grounded(f"{str(part)!r} is a place for things, and is not moved", scene)
        near = naming.by_meaning(part, scene.objects, self.finder.matcher, naming.MAY_FIT)
        if near and not any(scene.is_shut(space.name) for space in scene.drawers):
            return self.one_of(str(part), near[:3], min(part.count or 1, len(near)))
        where = "in any room" if scene.rooms else "in view"
        raise not_grounded(f"no {' '.join(bare(part.words))!r} is {where}", scene)

    def _counted(self, part: Description, fit: Fit, is_open: bool, context: Context) -> Things:
        found, count = list(fit.things), part.count or 1
        if fit.unchecked and not is_open and len(exact := naming.exactly(part, found)) == count:
            return exact
        if len(found) > count and fit.unchecked and (is_open or part.any):
            raise not_grounded(f"the robot cannot tell which are {fit.unchecked[0]!r}", self._scene)
        if len(found) < count and part.count and "pair" not in part.words:
            raise not_grounded(f"only {len(found)} of {str(part)!r} can be found", self._scene)
        if len(found) <= count or (is_open and "some" not in part.words):
            return found
        if is_open:
            raise TaskError(ErrorCode.NOT_GROUNDED, f"say how many are meant by {str(part)!r}")
        for unlikely in () if part.is_vague and not part.any else (context.taken, context.settled):
            if len(likely := [item for item in found if item not in unlikely]) >= count:
                found = likely
        return (
            found[:count]
            if part.any or len(found) == count
            else self.one_of(str(part), found, count)
        )

    def exceptions(self, node: Node, among: Things) -> list[SceneObject]:
        """Returns what a phrase's exceptions rule out: things, kinds, or what is at some place."""
        finder, found = self.finder, list[SceneObject]()
        for other in finder.parse.targets(node, Link.EXCEPT):
            if other.lead and other.relation != "with":  # "that is not in the bowl"
                fit = finder.narrowed(Description(()), among, [other], strict=True)
                own, is_known = fit.things, not fit.unchecked
            else:
                own = finder.fitting(other, among) or finder.fitting(other, self._scene.objects)
                is_known = bool(own)
            if not (is_known or self._scene.unsearched or len(among) == 1):
                raise not_grounded(f"no {' '.join(bare(other.words))!r} is in view", self._scene)
            found += own if is_known else ()
        return found


def stand_in(part: Description) -> SceneObject:
    """Returns an object of which only the name is known."""
    name = " ".join(bare(part.words)).removeprefix("either ")
    return SceneObject(name, "", "", Size(0, 0, 0), place=ELSEWHERE)


def not_grounded(problem: str, scene: Scene) -> TaskError:
    """Returns a refusal that lists what is in view."""
    names = ", ".join(item.name for item in scene.objects) or "nothing"
    return TaskError(ErrorCode.NOT_GROUNDED, f"{problem}; there is: {names}")


def _may_be_a_name(part: Description) -> bool:
    is_superlative = part.size.endswith("est")
    is_general = part.every or part.other or (part.count or 1) > 1 or is_superlative
    is_shapes = part.name[-1:] in (["boxes"], ["cylinders"])
    return bool(part.name) and not (is_general or is_shapes)


def _label(item: SceneObject, choices: Things) -> str:
    twins = [own for own in choices if unnumbered(own.name) == unnumbered(item.name)]
    if len(twins) == 1:
        return item.name
    colours = f" ({item.colour})" * (len({own.colour for own in twins}) > 1)
    return f"{unnumbered(item.name)} {naming.twin_number(item)}{colours}"
