"""`place red box in long compartment`: sets the held object down in a compartment or on a table."""

from __future__ import annotations

from dataclasses import dataclass

from rtp_ros.domains.tabletop.skills.base import Verb
from rtp_ros.domains.tabletop.skills.motion import Move, NoPath, Plans, Reach
from rtp_ros.domains.tabletop.skills.verdicts import failure, success, unknown, where
from rtp_ros.domains.tabletop.state.actions import Place
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import (
    COUNT_WORDS,
    MOST,
    Features,
    Fit,
    GoalStatus,
    Option,
    described,
    first_that_applies,
)
from rtp_ros.domains.tabletop.state.relations import support_of
from rtp_ros.domains.tabletop.state.rules import rule_against
from rtp_ros.domains.tabletop.state.scene import TABLE, Scene, SceneObject, is_compartment, is_table
from rtp_ros.domains.tabletop.state.spots import has_room
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.records import Attempt, Report, Verdict

_GOING = {GoalStatus.AGAINST: "unwanted", GoalStatus.SILENT: "allowed", GoalStatus.FOR: "wanted"}


@dataclass(frozen=True)
class PlaceFeatures(Features):
    """The features of a placing. The prior reads them in this order."""

    on_table: bool
    going: GoalStatus
    occupied: bool
    fit: Fit
    free_places: int
    smaller_places: int
    """Free places with less floor that it would also fit."""
    rivals: int
    """Waiting objects that would fit here."""
    rival_places: int
    """Other free places left to the worst-off rival."""
    failures: int
    early: bool = False
    searching: bool = False
    """Things that the goal names may be in rooms that have not been searched."""

    def words(self) -> str:
        """Returns the fit, the free places and the rivals, as the state prompt words them."""
        place = "table" if self.on_table else "taken" if self.occupied else self.fit.word
        words = (
            f"There is {_GOING[self.going]}, {place}, {COUNT_WORDS[self.free_places]} free, "
            f"{COUNT_WORDS[self.smaller_places]} smaller, {COUNT_WORDS[self.rivals]} rivals"
        )
        words += f" left {COUNT_WORDS[self.rival_places]}" if self.rivals else ""
        return words + ", searching" * self.searching + ", too early" * self.early

    def reason(self) -> str:
        """Returns the main reason for or against the placing, for display."""
        return first_that_applies(
            (self.occupied, "there is no room there"),
            (self.fit == Fit.NONE, "it does not fit"),
            (self.going == GoalStatus.AGAINST, "the goal wants it elsewhere"),
            (self.early, "it is not its turn yet"),
            (self.searching and self.smaller_places, "something not yet found may need this"),
            (self.rivals and not self.rival_places, "another object fits nowhere else"),
            (self.fit == Fit.TIGHT, "a very tight fit"),
            (self.rivals, "it fits, but so do others"),
            (True, "it fits, and nothing else needs the place"),
        )

    def looks_possible(self) -> bool:
        """Returns False if the object does not fit, or the place is full or shut."""
        return self.fit != Fit.NONE and not self.occupied


class Placing(Verb[Place]):
    """Places what is held in any compartment of this room, or on its table."""

    action_type = Place
    is_opaque = False

    def actions(self, scene: Scene) -> list[Place]:
        """Returns a placing of the held object in each place of the robot's room."""
        room = scene.room(scene.here)
        places = sorted(space.name for space in scene.compartments if space.room == scene.here)
        places += [room.table] if room else scene.tables
        if (held := scene.held) is None:
            return []
        own = {held.name, *(item.name for item in scene.load_of(held.name))}
        return [Place(held.name, place) for place in places if place not in own]

    def expected(self, action: Place, scene: Scene) -> Scene:
        """Returns the scene with the object in the place."""
        return scene.moved(action.subject, action.place)

    def destination(self, action: Place) -> str:
        """Returns the name of the compartment or table."""
        return action.place

    def features(self, action: Place, item: SceneObject, extractor: FeatureExtractor) -> Features:
        """Measures the fit, what the goal says of the place, and who else needs it."""
        scene, place = extractor.scene, action.place
        space, free = scene.compartment(place), extractor.free_places[item.name]
        rivals = extractor.rivals(item, place)
        left_to_rivals = [len(set(extractor.free_places[name]) - {place}) for name in rivals]
        smaller = [
            other
            for other in scene.compartments
            if space and other.name in free and other.size.area < space.size.area
        ]
        forbidden = rule_against(extractor.situation.rules, item, place, scene)
        return PlaceFeatures(
            on_table=space is None,
            going=GoalStatus.AGAINST if forbidden else extractor.goal_status(item, place),
            occupied=scene.is_shut(place) or not has_room(scene, place, item),
            fit=Fit.of(space.clearance(item.size)) if space else Fit.LOOSE,
            free_places=min(len(free), MOST),
            smaller_places=min(len(smaller), MOST),
            rivals=min(len(rivals), MOST),
            rival_places=min([*left_to_rivals, MOST]),
            failures=extractor.count_failures(item, action),
            early=extractor.is_early(item.name),
            searching=bool(extractor.to_search),
        )

    def prompt(self, action: Place, option: Option) -> str:
        """Returns words such as `Place wide tall red box in long, snug fit`."""
        if is_table(action.place):
            return f"Place {described(option.item)} on {action.place}"
        assert isinstance(option.features, PlaceFeatures)
        return f"Place {described(option.item)} in {action.place}, {option.features.fit.word} fit"

    def plans(self, action: Place, reach: Reach) -> Plans:
        """Returns set-downs, or raises `NoPath` if the place is absent, shut or full."""
        scene, place = reach.scene, action.place
        if scene.compartment(place) is None and place != TABLE:
            raise NoPath(f"there is no {place} compartment", Cause.NO_PATH)
        if reach.held is None or reach.held.name != action.subject:
            raise NoPath(f"the hand does not hold the {action.subject}", Cause.NO_PATH)
        if scene.is_shut(place):
            raise NoPath(f"the {place} is closed")
        if not has_room(scene, place, reach.held) and (occupant := scene.occupant(place)):
            raise NoPath(f"the {occupant.name} is already in {place}", Cause.NO_PATH)
        return reach.set_downs(place)

    def perform(self, action: Place, move: Move) -> Report:
        """Carries the object there, lowers it and lets go."""
        return move.set_down()

    def check(self, action: Place, attempt: Attempt) -> Verdict:
        """Checks that the object is in the place, and has not landed on another."""
        name, place = action.subject, attempt.after.find(action.subject).place
        if is_compartment(action.place) and attempt.after.compartment(action.place) is None:
            return unknown(attempt, f"The {action.place} is nowhere to be seen.")
        if place != action.place:
            critique = f"The {name} ended up {where(place)}, not {where(action.place)}."
            return failure(attempt, Cause.MISPLACED, critique)
        base = support_of(attempt.after.find(name), attempt.after)
        if base and not attempt.after.is_container(place):
            return failure(attempt, Cause.MISPLACED, f"The {name} ended up on the {base.name}.")
        return success(attempt, f"The {name} is {where(place)}", neutral_score=60.0)
