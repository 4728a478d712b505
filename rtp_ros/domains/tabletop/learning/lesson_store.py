"""Keeps a deployment's lessons in step with its judged steps, and with an operator's edits."""

from __future__ import annotations

import logging

from rtp_ros.domains.tabletop.learning import lesson_file
from rtp_ros.domains.tabletop.learning.induction import induce
from rtp_ros.domains.tabletop.learning.lesson_file import Entry, LessonFile
from rtp_ros.domains.tabletop.learning.lessons import is_contradicted, lesson_on, support
from rtp_ros.domains.tabletop.learning.trials import Trial, trials_of
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.learning.store import Store
from rtp_ros.loop.records import Experience, Lesson
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import FORMAT

_MOST_DRAWN, _MOST_RETIRED, _KEPT_FAILURES = 16, 8, 6


class LessonStore:
    """Lessons are drawn afresh from the stored steps, so a rollback undoes them too."""

    def __init__(self, store: Store, retest_after: int = 0) -> None:
        self._store, self._retest_after = store, retest_after
        self._path = store.folder / lesson_file.NAME
        self._stamp = self._on_disk()
        self._file, self._is_readable = self._read(), True
        self.lessons: tuple[Lesson, ...] = ()
        self.grounds: list[Experience] = []
        """The failures that the lessons rest on, which must outlast routine steps."""
        self._forget_struck_out()
        self.revise()

    def take_edits(self) -> list[Experience] | None:
        """Returns the failures that were struck out, or None if the file holds nothing new."""
        if (stamp := self._on_disk()) == self._stamp:
            return None
        self._stamp = stamp
        try:
            self._file, self._is_readable = self._read(), True
        except UsageError as error:
            self._is_readable = False
            logging.getLogger(__name__).warning("%s. The lessons stay as they were.", error)
            return None
        forgotten = self._forget_struck_out()
        self.revise()
        return forgotten

    def revise(self) -> None:
        trials, own = trials_of(self._store.experiences()), self._file.own
        drawn = _best_supported(induce(trials, own), trials)
        self.lessons = (
            *(lesson_on(hypothesis, trials) for hypothesis in own),
            *(lesson_on(hypothesis, trials, self._retest_after) for hypothesis in drawn),
        )
        self.grounds = [
            trial.experience
            for hypothesis in (*own, *drawn)
            for trial in _first_and_last(support(hypothesis, trials))
        ]
        file = self._rewritten(drawn, trials)
        # An edit that has not been read, or that could not be, is never overwritten.
        if self._is_readable and self._on_disk() == self._stamp:
            if file != self._file or self._stamp is None:
                try:
                    lesson_file.write_lessons(self._path, file)
                except UsageError as error:
                    logging.getLogger(__name__).warning("%s. It is out of date.", error)
                    return
            self._file, self._stamp = file, self._on_disk()

    def _rewritten(self, drawn: list[Hypothesis], trials: list[Trial]) -> LessonFile:
        old, notes = self._file, {entry.claim: entry.note for entry in self._file.lessons}

        def entry(lesson: Lesson) -> Entry:
            note = notes.get(lesson.claim, "")
            return Entry(lesson=str(lesson.claim), evidence=lesson.evidence, note=note)

        in_force = {lesson.claim for lesson in self.lessons}
        dropped = [hypothesis for hypothesis in notes if hypothesis not in in_force]
        retired = [one for one in old.retired if one.claim not in in_force] + [
            entry(lesson_on(hypothesis, trials))
            for hypothesis in dropped
            if is_contradicted(hypothesis, trials) or notes[hypothesis]
        ]
        return LessonFile(
            format=FORMAT,
            lessons=tuple(map(entry, self.lessons)),
            retired=tuple(retired[-_MOST_RETIRED:]),
            drawn=lesson_file.checksums(drawn),
        )

    def _forget_struck_out(self) -> list[Experience]:
        file = self._file
        if not file.has_deletions:
            return []
        trials, kept = trials_of(self._store.experiences()), [e.claim for e in file.lessons]
        drawn = [lesson.claim for lesson in self.lessons]
        if not drawn:  # it was edited while no learner ran, so find out what the checksums were of
            drawn = [*induce(trials), *induce(trials, file.own)]
        forgotten = [
            trial.experience
            for hypothesis in drawn
            if file.was_drawn(hypothesis) and hypothesis not in kept
            for trial in support(hypothesis, trials)
            if not any(map(trial.falls_under, kept))
        ]
        self._store.forget([experience.key for experience in forgotten])
        return forgotten

    def _read(self) -> LessonFile:
        absent = self._stamp is None
        return LessonFile(format=FORMAT) if absent else lesson_file.read_lessons(self._path)

    def _on_disk(self) -> tuple[int, ...] | None:
        """Changes with every write."""
        try:
            status = self._path.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size


def _best_supported(hypotheses: list[Hypothesis], trials: list[Trial]) -> list[Hypothesis]:
    newest_first = hypotheses[::-1]
    best = sorted(newest_first, key=lambda hypothesis: -len(support(hypothesis, trials)))[
        :_MOST_DRAWN
    ]
    return [hypothesis for hypothesis in hypotheses if hypothesis in best]


def _first_and_last(failures: list[Trial]) -> list[Trial]:
    half = _KEPT_FAILURES // 2
    return failures if len(failures) <= _KEPT_FAILURES else [*failures[:half], *failures[-half:]]
