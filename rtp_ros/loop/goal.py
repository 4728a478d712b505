"""What a domain tells the loop about one task."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from rtp_ros.loop.records import Attempt, Candidate, Knowledge, Report, Result, Step
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import ErrorCode, TaskError

Imagine = Callable[[Any, int], list[Candidate]]
"""Given a situation and a count, proposes that many actions and returns them scored, best first."""


class Goal(ABC):
    """Follows one task through an episode. Any method may end it by raising a `TaskError`."""

    observation: Any = None
    """The latest one."""
    conditions: tuple[Any, ...] = ()
    """How the task was read, in a domain that reads it as conditions."""

    @abstractmethod
    def check_task(self) -> None:
        """Refuses what can be refused before anything is observed."""

    def see(self, observation: Any) -> None:
        """Takes in a new observation."""
        self.observation = observation

    @property
    def needs_reading(self) -> bool:
        """Whether `read` should be called before the next step."""
        return False

    def read(self) -> None:
        """Works out `conditions` from the task and what has been observed."""
        return

    @property
    @abstractmethod
    def is_met(self) -> bool:
        """Whether the latest observation shows that the task is done."""

    @property
    def unmet(self) -> Sequence[Any]:
        """The conditions that do not hold."""
        return ()

    @property
    def is_over(self) -> bool:
        """Whether no further step will be taken, so that it is time for hindsight."""
        return self.is_met

    @abstractmethod
    def idle_steps(self, trace: Sequence[Attempt]) -> int:
        """Returns how many steps in a row have made no progress. It is asked before each step."""

    @abstractmethod
    def situation(self, trace: Sequence[Attempt], known: Knowledge, settings: Planning) -> Any:
        """Returns all that the next decision may depend on."""

    def deliberate(
        self, situation: Any, imagine: Imagine, trace: Sequence[Attempt], settings: Planning
    ) -> tuple[Any, list[Candidate]]:
        """Returns the candidates, the best first, and the situation in which they were scored."""
        return situation, imagine(situation, settings.candidates)

    def variants(self, action: Any) -> Sequence[Any]:
        """Returns other ways of doing an action, which are scored whenever it is proposed."""
        return ()

    def anticipate(self, situation: Any, action: Any) -> None:
        """A hook that gets an action as it begins. It must not block."""
        return

    def attempt(self, index: int, situation: Any, action: Any, report: Report) -> Attempt:
        """Returns the evidence on a step that has just been taken and observed."""
        return Attempt(index, situation, action, report, self.observation)

    def remembered(self, attempt: Attempt) -> Attempt:
        """Returns as much of a judged attempt as the working memory is to keep."""
        return attempt

    def recorded(self, step: Step) -> Step:
        """Returns a finished step with whatever the domain adds for the record."""
        return step

    def concluded(self, result: Result) -> Result:
        """Returns the episode's result, with whatever else the user should be told."""
        return result

    def stuck(self, why: str, trace: Sequence[Attempt]) -> TaskError:
        """Returns the error for giving up, with all that is known of the cause."""
        return TaskError(ErrorCode.NO_PROGRESS, why)
