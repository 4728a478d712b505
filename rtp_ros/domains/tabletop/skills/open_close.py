"""`open drawer` and `close drawer`: takes a drawer by its handle, and slides it out or in."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

from rtp_ros.domains.tabletop.skills.base import Verb, unseen
from rtp_ros.domains.tabletop.skills.motion import (
    DONE,
    Move,
    NoPath,
    Plans,
    Reach,
    failed,
    millimetres,
)
from rtp_ros.domains.tabletop.skills.verdicts import failure, success, unknown
from rtp_ros.domains.tabletop.state.actions import Action, Grip
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.drawers import slid, why_not_open, why_not_shut
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import Estimate, Features
from rtp_ros.domains.tabletop.state.scene import CLOSED, OPEN, Compartment, Scene, SceneObject
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Attempt, Report, Verdict

_WANTED, _LATER, _NEEDLESS = 0.99, 0.2, 0.01
_SHORT_OF_STOP_M = 0.004
_RIGHT_OUT_M = 0.03
"""A drawer this near the end of its travel is not worth another pull."""
_AT_STOP_M = 0.02
"""Resistance this near the end of the way is the drawer's own stop."""


@dataclass(frozen=True)
class SlideDrawer(Action):
    """The base of the actions that open and close a drawer.

    Their words are not parsed, since a declared skill may have the same words.
    """

    state: ClassVar[str]
    drawer: str

    def __str__(self) -> str:
        return f"{self.verb.partition('-')[0]} {self.drawer}"

    @property
    def makes(self) -> Condition:
        """The condition that it brings about."""
        return Condition.of_state(f"{self.drawer} {self.state}")


@dataclass(frozen=True)
class OpenDrawer(SlideDrawer):
    """The action `open top drawer`."""

    verb: ClassVar[str] = "open-drawer"
    state: ClassVar[str] = OPEN


@dataclass(frozen=True)
class CloseDrawer(SlideDrawer):
    """The action `close top drawer`."""

    verb: ClassVar[str] = "close-drawer"
    state: ClassVar[str] = CLOSED


A = TypeVar("A", bound=SlideDrawer)


class _Sliding(Verb[A]):
    def end_m(self, drawer: Compartment) -> float:
        """Returns how far out the drawer is to be."""
        raise NotImplementedError

    def obstacle(self, drawer: Compartment, scene: Scene) -> str:
        """Returns in words what keeps the drawer from going there, if anything plainly does."""
        raise NotImplementedError

    def _promise(self, action: A, extractor: FeatureExtractor) -> float:
        raise NotImplementedError

    def expected(self, action: A, scene: Scene) -> Scene:
        drawer = scene.compartment(action.drawer)
        return slid(scene, drawer.name, self.end_m(drawer)) if drawer and drawer.slide else scene

    def item(self, action: A, extractor: FeatureExtractor) -> SceneObject:
        return unseen(action.drawer)

    def features(self, action: A, item: SceneObject, extractor: FeatureExtractor) -> Features:
        drawer = extractor.scene.compartment(action.drawer)
        is_free = drawer and drawer.slide and not self.obstacle(drawer, extractor.scene)
        promise = self._promise(action, extractor) if is_free else _NEEDLESS
        return Estimate(promise, extractor.count_failures(item, action))

    def plans(self, action: A, reach: Reach) -> Plans:
        if not ((drawer := reach.scene.compartment(action.drawer)) and drawer.slide):
            raise NoPath(f"there is no drawer named {action.drawer}", Cause.NO_PATH)
        if why := self.obstacle(drawer, reach.scene):
            raise NoPath(why)
        return reach.slides(drawer, self.end_m(drawer))

    def perform(self, action: A, move: Move) -> Report:
        move.prepare_hand()
        move.travel()
        if (short_m := move.approach()) is not None:
            above = f"{millimetres(short_m)} above the handle of the {action.drawer}"
            return failed(Cause.CONTACT, f"the hand met something {above}")
        if not move.grip(Grip.NORMAL):
            return failed(Cause.MISSED, f"the fingers found no handle on the {action.drawer}")
        if (short_m := move.slide() or 0.0) > _AT_STOP_M:
            short = f"{millimetres(short_m)} short of being {action.state}"
            return failed(Cause.CONTACT, f"the {action.drawer} stuck {short}")
        return DONE

    def check(self, action: A, attempt: Attempt) -> Verdict:
        if not ((drawer := attempt.after.compartment(action.drawer)) and drawer.slide):
            return unknown(attempt, f"The {action.drawer} is nowhere to be seen.")
        if not action.makes.holds(attempt.after):
            out = f"is {millimetres(drawer.slide.out_m)} out, and not {action.state}"
            return failure(attempt, Cause.MISSED, f"The {action.drawer} {out}.")
        return success(attempt, f"The {action.drawer} is {action.state}")

    def carried(self, action: A, scene: Scene) -> list[SceneObject]:
        return scene.load_of(action.drawer)

    def has_come_true(self, action: A, truth: Scene) -> bool:
        return action.makes.holds(truth)


class Opening(_Sliding[OpenDrawer]):
    """Pulls a drawer right out, if the goal says so or something must go in or come out."""

    action_type = OpenDrawer

    def actions(self, scene: Scene) -> Iterable[OpenDrawer]:
        """Returns an action for each drawer that is not right out, if the hand is empty."""
        slides = {space.name: space.slide for space in scene.drawers if space.slide}
        names = (
            name
            for name, own in slides.items()
            if own.travel_m - own.out_m > _RIGHT_OUT_M or scene.is_shut(name)
        )
        return () if scene.held else map(OpenDrawer, sorted(names))

    def end_m(self, drawer: Compartment) -> float:
        """Returns an extension just short of the drawer's full travel."""
        assert drawer.slide
        return drawer.slide.travel_m - _SHORT_OF_STOP_M

    def obstacle(self, drawer: Compartment, scene: Scene) -> str:
        """Says what stands in front of the drawer, if anything does."""
        return why_not_open(scene, drawer)

    def _promise(self, action: OpenDrawer, extractor: FeatureExtractor) -> float:
        return _WANTED if extractor.is_to_be_opened(action.drawer) else _NEEDLESS


class Closing(_Sliding[CloseDrawer]):
    """Pushes a drawer shut if the goal says so, once nothing more may go in or must come out."""

    action_type = CloseDrawer
    is_opaque = False

    def actions(self, scene: Scene) -> Iterable[CloseDrawer]:
        """Returns an action for each drawer that is not closed, if the hand is empty."""
        every = (CloseDrawer(name) for name in sorted(space.name for space in scene.drawers))
        return () if scene.held else (one for one in every if not one.makes.holds(scene))

    def end_m(self, drawer: Compartment) -> float:
        """Returns an extension just past shut, so that the drawer meets its stop."""
        return -_SHORT_OF_STOP_M / 2

    def expected(self, action: CloseDrawer, scene: Scene) -> Scene:
        """Returns the scene with the drawer and its contents pushed in."""
        return slid(scene, action.drawer, 0.0)

    def obstacle(self, drawer: Compartment, scene: Scene) -> str:
        """Says what is too tall for the drawer to shut, if anything is."""
        return why_not_shut(scene, drawer)

    def hindsight(self, since: Sequence[Attempt], verdict: Verdict) -> Verdict | None:
        """Blames shutting a drawer that a later step of the same goal opened again."""
        first, name = since[0], since[0].action.drawer
        for later in since[1:]:
            if later.action == OpenDrawer(name) and later.situation.goal == first.situation.goal:
                critique = f"The {name} was shut too soon, and step {later.index + 1} undid it."
                return replace(
                    verdict, cause=Cause.UNDONE, critique=critique, score=18.0, alignment=0.1
                )
        return None

    def _promise(self, action: CloseDrawer, extractor: FeatureExtractor) -> float:
        name = action.drawer
        if action.makes not in extractor.situation.goal or extractor.is_to_be_opened(name):
            return _NEEDLESS
        if any(name in extractor.free_places[other] for other in extractor.waiting):
            return _NEEDLESS
        return _LATER if extractor.waiting else _WANTED
