"""Plays a practice task, with mistakes, and labels each action by what a reader could know."""

from __future__ import annotations

import random

from rtp_ros.domains.text import prompts
from rtp_ros.domains.text.pretraining.demonstrations import DemonstratedStep, Demonstration
from rtp_ros.domains.text.pretraining.practice import PracticeTask, Stage
from rtp_ros.domains.text.records import DONE, FAILED, WORKED, Opinion

_MISTAKES, _MOST_STEPS, _MOST_OFFERED = 0.18, 12, 9
_REFUSALS = ("That did not work.", "Nothing happens.", "Error.", "Wrong.", "It was rejected.", "")
_MISHAPS = ("It slips.", "It jams.", "It cracks.", "It bounces back.", "That is not the way.")
_NEXT = Opinion(96, "That is what the task asks for next.")
_FINISHED = Opinion(99, "That finished the task.")


def demonstration(task: PracticeTask, rng: random.Random) -> Demonstration:
    """Plays one episode of the task, in an environment whose behaviour is drawn at random."""
    return _Game(task, rng).play()


class _Game:
    def __init__(self, task: PracticeTask, rng: random.Random) -> None:
        self._task, self._rng, self._at = task, rng, 0
        self._shows_state, self._lists_all = rng.random() < 0.7, rng.random() < 0.6
        self._asks_done, self._rewards = rng.random() < 0.3, rng.random() < 0.3
        self._says_in_detail, self._reminds = rng.random() < 0.4, rng.random() < 0.15
        self._delays = rng.random() < 0.25
        self._failed: set[str] = set()
        self._steps: list[DemonstratedStep] = []
        self._message, self._obstacle_met = "", False
        self._culprit: int | None = None
        """The step that seemed to work, and will make the next stage fail."""

    def play(self) -> Demonstration:
        over = False
        while not over and len(self._steps) < _MOST_STEPS:
            observation, ratings, notes = self._observation(), self._ratings(), self._notes()
            action = max(ratings, key=lambda one: ratings[one].score + self._rng.random())
            if self._rng.random() < _MISTAKES:
                action = self._rng.choice([one for one in ratings if one != DONE] or [DONE])
            ok, reflection = self._take(action)
            complete = self._stage is None
            over = action == DONE or (complete and not self._asks_done)
            detail = self._message if self._says_in_detail else ""
            if self._rewards and reflection == WORKED:
                detail, reflection = prompts.REWARDED, WORKED._replace(score=97)
            step = DemonstratedStep(
                observation=observation,
                action=action,
                actions=tuple(ratings),
                ok=ok,
                detail=detail,
                notes=notes,
                ratings=ratings,
                reflection=_FINISHED if over and complete else reflection,
                hindsight=Opinion(95, "That was needed.") if reflection == WORKED else None,
            )
            self._steps.append(step)
        return Demonstration(
            task=self._task.instruction,
            steps=self._steps,
            observation=self._observation(),
            success=over and self._stage is None,
        )

    @property
    def _stage(self) -> Stage | None:
        return next(iter(self._task.stages[self._at :]), None)

    def _observation(self) -> str:
        stages, message = self._task.stages, "" if self._says_in_detail else self._message
        states = [s.after if at < self._at else s.before for at, s in enumerate(stages)]
        latest = message or (stages[self._at - 1].after if self._at else stages[0].before)
        shown = [message, *states] if self._shows_state else [latest]
        return " ".join(filter(None, dict.fromkeys(shown))) or "Ready."

    def _notes(self) -> list[str]:
        if not (self._reminds and (stage := self._stage)):
            return []
        notes = [
            prompts.note(stage.right, WORKED),
            *(prompts.note(r, FAILED) for r in stage.rivals),
        ]
        return self._rng.sample(notes[:3], len(notes[:3]))

    def _ratings(self) -> dict[str, Opinion]:
        stages, stage = self._task.stages, self._stage
        ratings = dict.fromkeys(self._task.idle, Opinion(4, "That does nothing for the task."))
        for at, other in enumerate(stages):
            if self._lists_all or self._at <= at <= self._at + bool(stage and stage.obstacle):
                ratings |= dict.fromkeys(other.wrong, Opinion(3, "The task does not ask for that."))
                why = "That is done already." if at < self._at else "Another step must come first."
                ratings |= dict.fromkeys((other.right, *other.rivals), Opinion(5, why))
        others = self._rng.sample(list(ratings), len(ratings))[:_MOST_OFFERED]
        ratings = {action: ratings[action] for action in others} | self._best(stage)
        for action in sorted(self._failed & set(ratings)):
            ratings[action] = Opinion(2, "That has failed, and nothing has changed since.")
        if self._asks_done and stage:
            ratings[DONE] = Opinion(2, "The task is not complete yet.")
        return ratings

    def _best(self, stage: Stage | None) -> dict[str, Opinion]:
        if stage is None:
            return {DONE: Opinion(97, "Everything that was asked for is done.")}
        if stage.obstacle and (self._shows_state or self._obstacle_met or self._at == 0):
            return {stage.right: Opinion(94, "That clears the way for the task.")}
        if stage.obstacle:
            unseen = {stage.right: Opinion(30, "Nothing shows that this is needed.")}
            return unseen | {self._task.stages[self._at + 1].right: _NEXT._replace(score=80)}
        open_ = [action for action in (stage.right, *stage.rivals) if action not in self._failed]
        if len(open_) == 1 or self._reminds:
            return dict.fromkeys(open_, FAILED._replace(score=6)) | {stage.right: _NEXT}
        return dict.fromkeys(open_, Opinion(62, "That may work, and only a try will show."))

    def _take(self, action: str) -> tuple[bool, Opinion]:
        stage, rng = self._stage, self._rng
        if action in (DONE, *self._task.idle) or stage is None:
            self._message = ""
            return True, Opinion(15, "That did nothing for the task.")
        if self._culprit is not None and action in (stage.right, *stage.rivals):
            return False, self._blame()
        delayed = self._delays and action in stage.rivals and stage is not self._task.stages[-1]
        if action == stage.right or delayed:
            self._culprit = len(self._steps) if delayed else self._culprit
            self._at, self._message, self._obstacle_met = self._at + 1, stage.after, False
            self._failed.clear()
            return True, WORKED
        if action in stage.wrong and rng.random() < 0.4:
            self._message = rng.choice(("OK.", "Done.", f"You {action}."))
            return True, Opinion(30, "That worked, but the task did not ask for it.")
        self._failed.add(action)
        if stage.obstacle and action not in stage.wrong:
            self._message, self._obstacle_met = stage.before, True
            return False, Opinion(2, "That failed, because another step must come first.")
        self._message = rng.choice(_MISHAPS + _REFUSALS if action in stage.rivals else _REFUSALS)
        return False, FAILED

    def _blame(self) -> Opinion:
        """Lets an earlier step's harm show: that step is blamed, and its stage is done again."""
        assert self._culprit is not None
        culprit = self._steps[self._culprit]
        blamed = Opinion(6, "That seemed to work, but it made a later step fail.")
        self._steps[self._culprit] = culprit.model_copy(update={"hindsight": blamed})
        self._at, self._culprit, self._failed = self._at - 1, None, {culprit.action}
        causes = ("It was damaged earlier.", "The step before went wrong.", "It was badly handled.")
        self._message = self._rng.choice((*causes, "It broke on the way.", "It fell on the way."))
        return Opinion(8, "That failed because of an earlier step.")
