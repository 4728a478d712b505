"""`go to kitchen from hall`: drives through a door. The base's motion is in `robot/rover.py`."""

from __future__ import annotations

from dataclasses import dataclass, replace

from rtp_ros.domains.tabletop.skills.base import Verb, unseen
from rtp_ros.domains.tabletop.skills.motion import NoPath, Plans, Reach
from rtp_ros.domains.tabletop.skills.verdicts import success, unknown
from rtp_ros.domains.tabletop.state.actions import Go
from rtp_ros.domains.tabletop.state.feature_extractor import FeatureExtractor
from rtp_ros.domains.tabletop.state.features import MOST, Features, Option, first_that_applies
from rtp_ros.domains.tabletop.state.routes import Routes
from rtp_ros.domains.tabletop.state.scene import HAND, Scene, SceneObject
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Attempt, Verdict

_DOORS = ("there", "next", "near", "far", "not")
_MOST_NAMED = 4


@dataclass(frozen=True)
class TripFeatures(Features):
    """The features of a trip, in the order in which the prior reads them.

    Distances are the doors that would be left, or `MOST` if this door leads no nearer.
    """

    holding: bool
    early: bool
    work_here: bool
    to_work: int
    """To a thing that can be moved now, or with a full hand, to a free place that is wanted."""
    to_snuggest: int
    """To the smallest of those places."""
    to_search: int
    """To a room that has yet to be searched for something."""
    searching: bool
    failures: int

    def words(self) -> str:
        """Returns what is carried and how far the work is, as the state prompt words it."""
        aim, doors = ("snuggest", self.to_snuggest) if self.holding else ("search", self.to_search)
        return (
            f"{'Carrying' if self.holding else 'Free'}, {'work' if self.work_here else 'none'} "
            f"here, work {_DOORS[self.to_work]}, {aim} {_DOORS[doors]}"
            f"{', searching' * self.searching}{', too early' * self.early}"
        )

    def reason(self) -> str:
        """Returns the main reason for or against the trip, for display."""
        return first_that_applies(
            (self.early, "it is not this one's turn yet"),
            (self.to_snuggest < MOST, "towards the smallest place that it fits"),
            (self.work_here, "there is something to do here"),
            (self.to_work < MOST, "towards its place" if self.holding else "towards a thing"),
            (self.to_search < MOST, "towards a room that has not been searched"),
            (True, "nothing that is needed is nearer that way"),
        )


class Going(Verb[Go]):
    """Goes to any room next door."""

    action_type = Go
    is_opaque = False

    def actions(self, scene: Scene) -> list[Go]:
        """Returns a trip through each door of the robot's room."""
        room = scene.room(scene.here)
        return [Go(name, scene.here) for name in sorted(room.doors)] if room else []

    def expected(self, action: Go, scene: Scene) -> Scene:
        """Returns the scene with the robot in the new room."""
        return scene.entered(action.room)

    def item(self, action: Go, extractor: FeatureExtractor) -> SceneObject:
        """Returns what is carried, or else only the name of what is wanted next."""
        scene = extractor.scene
        wanted = (n for n in extractor.subjects if n in extractor.waiting or not scene.find(n))
        return scene.held or unseen(next(wanted, ""))

    def features(self, action: Go, item: SceneObject, extractor: FeatureExtractor) -> Features:
        """Returns how many doors would be left to the nearest work, free place and search."""
        scene, failures = extractor.scene, extractor.situation.failures
        held, routes = scene.held, Routes(scene, failures)

        def doors(rooms: list[str]) -> int:
            left = routes.doors_left(action, rooms)
            return MOST if left is None else min(left, MOST - 1)

        places = _open_places(held, extractor) if held else []
        spaces = [space for space in scene.compartments if space.name in places]
        work = list(map(scene.room_of, places)) if held else _rooms_with_work(extractor)
        return TripFeatures(
            holding=held is not None,
            early=held is not None and extractor.is_early(held.name),
            work_here=scene.here in work,
            to_work=doors(work),
            to_snuggest=doors([s.room for s in sorted(spaces, key=lambda s: s.size.area)[:1]]),
            to_search=MOST if held else doors(extractor.to_search),
            searching=bool(extractor.to_search),
            failures=min(failures.count(action), 2),
        )

    def prompt(self, action: Go, option: Option) -> str:
        """Returns words such as `Go to kitchen for mug`, or `with mug` if it is carried."""
        item = option.item
        purpose = f" {'with' if item.place == HAND else 'for'} {item.name}" if item.name else ""
        return f"Go to {action.room}{purpose}"

    def plans(self, action: Go, reach: Reach) -> Plans:
        """Raises `NoPath`. An arm is asked for a trip only if it has no mobile base."""
        raise NoPath("this arm has no mobile base", Cause.FORBIDDEN)

    def check(self, action: Go, attempt: Attempt) -> Verdict:
        """Checks that the robot is in the room, and has dropped nothing on the way."""
        before, after = attempt.situation.scene, attempt.after
        if after.here != action.room:
            return unknown(attempt, f"The robot is in the {after.here}, not the {action.room}.")
        if before.held and not after.held:
            critique = f"The {before.held.name} fell out of the hand on the way."
            return Verdict(attempt.index, Outcome.FAILED, Cause.DROPPED, critique, 0.0, safety=0.0)
        found = [item.name for item in after.objects if before.find(item.name) is None]
        named = [*found[:_MOST_NAMED], *["more"] * (len(found) > _MOST_NAMED)]
        sight = f", and finds {', '.join(named)}" if found else ""
        return success(attempt, f"The robot is in the {action.room}{sight}")

    def generalise(self, action: Go, failure: Verdict) -> Verdict:
        """Adds the trip back to a failure, since a blocked door is blocked from both sides."""
        back = (Go(action.origin, action.room),) if failure.outcome == Outcome.FAILED else ()
        return replace(failure, implicated=back)

    def may_move(self, action: Go, name: str) -> bool:
        """Returns True, since what has changed in a room did so while the robot was away."""
        return True

    def has_come_true(self, action: Go, truth: Scene) -> bool:
        """Returns whether the robot truly is in the room."""
        return truth.here == action.room


def _open_places(item: SceneObject, extractor: FeatureExtractor) -> list[str]:
    """Returns its free places, less those that are another object's last, if any remain."""
    free_places, free = extractor.free_places, extractor.free_places[item.name]
    last = [p for p in free if [p] in (free_places[n] for n in extractor.rivals(item, p))]
    return [place for place in free if place not in last] or free


def _rooms_with_work(extractor: FeatureExtractor) -> list[str]:
    def can_move(item: SceneObject) -> bool:
        due = item.name in extractor.waiting and not extractor.is_early(item.name)
        blocks = extractor.blocked_by(item) and extractor.can_be_picked(item)
        has_way_out = extractor.free_places[item.name] or (due and blocks)
        return bool((due or blocks) and has_way_out)

    rooms = [item.room for item in extractor.scene.objects if can_move(item)]
    return rooms or ([] if extractor.to_search else extractor.destinations)
