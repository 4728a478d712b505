"""Keeps a deployment's lessons in step with its judged steps, and with an operator's edits."""

from __future__ import annotations

import logging
from dataclasses import replace

from rtp_ros.domains.tabletop.learning import lesson_file
from rtp_ros.domains.tabletop.learning.induction import induce
from rtp_ros.domains.tabletop.learning.kind_induction import induce_kinds
from rtp_ros.domains.tabletop.learning.lesson_checks import Vocabulary, refusal
from rtp_ros.domains.tabletop.learning.lesson_file import Entry, LessonFile, Question
from rtp_ros.domains.tabletop.learning.lessons import is_contradicted, lesson_on, support
from rtp_ros.domains.tabletop.learning.questions import answered, doubtful_picks, question_on
from rtp_ros.domains.tabletop.learning.trials import Trial, trials_of
from rtp_ros.domains.tabletop.models.kinds import Kinds, kinds_among
from rtp_ros.domains.tabletop.state.actions import Pick
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.learning.store import Store
from rtp_ros.llm.meaning import Meaning
from rtp_ros.loop.records import Experience, Lesson
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import FORMAT

_MOST_ON_TRAITS, _MOST_ON_KINDS, _MOST_RETIRED, _KEPT_FAILURES = 16, 100, 8, 6


class LessonStore:
    """A deployment's lessons and questions, and the file in which an operator edits them.

    Lessons are drawn afresh from the stored steps, so a rollback undoes them too.
    """

    def __init__(
        self,
        store: Store,
        retest_after: int = 0,
        meaning: Meaning | None = None,
        vocabulary: Vocabulary | None = None,
        has_heads: bool = True,
    ) -> None:
        """Reads the file, applies any edits in it, and draws the lessons.

        Without a `vocabulary`, an operator's lessons may name any place and any kind. Without
        heads, only a lesson can generalise from a thing that has no name.
        """
        self._has_heads = has_heads
        self._vocabulary, self._refused = vocabulary or Vocabulary(), dict[Hypothesis, str]()
        self._store, self._retest_after, self._meaning = store, retest_after, meaning
        self._path = store.folder / lesson_file.NAME
        self._stamp = self._on_disk()
        self._file, self._is_readable = self._read(), True
        self.lessons: tuple[Lesson, ...] = ()
        self.questions: tuple[str, ...] = ()
        self.grounds: list[Experience] = []
        """The failures that the lessons rest on, which must outlast routine steps."""
        self._edited_meanwhile = [*self._forget_struck_out(), *self._take_answers()]
        self.revise()

    def take_edits(self) -> list[Experience] | None:
        """Returns the steps that were struck out or answered for. None if the file is as it was.

        The first call also returns those of edits that were made while no learner ran.
        """
        earlier, self._edited_meanwhile = self._edited_meanwhile, []
        if (stamp := self._on_disk()) == self._stamp:
            return earlier or None
        self._stamp = stamp
        try:
            self._file, self._is_readable = self._read(), True
        except UsageError as error:
            self._is_readable = False
            logging.getLogger(__name__).warning("%s. The lessons stay as they were.", error)
            return earlier or None
        concerned = [*earlier, *self._forget_struck_out(), *self._take_answers()]
        self.revise()
        return concerned

    def revise(self) -> None:
        """Draws the lessons and the questions again, and rewrites the file if they have changed."""
        trials = trials_of(self._store.experiences())
        kinds = self._kinds(trials)
        self._check_own()
        accepted = (hypothesis for hypothesis in self._file.own if hypothesis not in self._refused)
        own = [kinds.applied_to(hypothesis, given=True) for hypothesis in accepted]
        drawn = self._drawn(trials, own, kinds)
        self.lessons = (
            *(replace(lesson_on(hypothesis, trials), given=True) for hypothesis in own),
            *(lesson_on(hypothesis, trials, self._retest_after) for hypothesis in drawn),
        )
        self.grounds = [
            trial.experience
            for hypothesis in (*own, *drawn)
            for trial in _first_and_last(support(hypothesis, trials))
        ]
        asked = tuple(
            Question(
                question=question_on(e), answer=None, episode=e.episode_id, step=e.verdict.step
            )
            for e in doubtful_picks(trials, own, kinds)
        )
        self.questions = tuple(one.question for one in asked)
        file = self._rewritten(drawn, trials, kinds).model_copy(update={"questions": asked})
        # An edit that has not been read, or that could not be, is never overwritten.
        if self._is_readable and self._on_disk() == self._stamp:
            if file != self._file or self._stamp is None:
                try:
                    lesson_file.write_lessons(self._path, file)
                except UsageError as error:
                    logging.getLogger(__name__).warning("%s. It is out of date.", error)
                    return
            self._file, self._stamp = file, self._on_disk()

    def _check_own(self) -> None:
        """Finds and logs the operator's lessons that can apply to nothing.

        A refused lesson stays in the file, since a later config or step may give it a use.
        """
        own = self._file.own
        vocabulary = self._vocabulary.extended_by(self._store.experiences() if own else ())
        refused = {one: why for one in own if (why := refusal(one, vocabulary, self._meaning))}
        for hypothesis, why in refused.items():
            if hypothesis not in self._refused:
                message = "%s: '%s' can apply to nothing, and is refused: %s"
                logging.getLogger(__name__).warning(message, self._path, hypothesis, why)
        self._refused = refused

    def _kinds(self, trials: list[Trial]) -> Kinds:
        """Returns the kinds of the trials' objects. The encoder loads only if a lesson needs it."""
        is_needed = any(trial.cause or trial.is_wanted for trial in trials)
        return kinds_among(self._meaning if is_needed else None, (t.option.item for t in trials))

    def _drawn(self, trials: list[Trial], own: list[Hypothesis], kinds: Kinds) -> list[Hypothesis]:
        on_traits = induce(trials, own, self._meaning is not None, by_looks=self._has_heads)
        on_traits = _best_supported(on_traits, trials, _MOST_ON_TRAITS)
        on_kinds = induce_kinds(trials, [*own, *on_traits], kinds)
        return [*on_traits, *_best_supported(on_kinds, trials, _MOST_ON_KINDS)]

    def _rewritten(self, drawn: list[Hypothesis], trials: list[Trial], kinds: Kinds) -> LessonFile:
        old, notes = self._file, {entry.claim: entry.note for entry in self._file.lessons}

        def entry(lesson: Lesson) -> Entry:
            note = notes.get(lesson.claim, "")
            return Entry(lesson=str(lesson.claim), evidence=lesson.evidence, note=note)

        in_force = {lesson.claim for lesson in self.lessons}
        refused = [Lesson(one, lesson_file.REFUSED + why) for one, why in self._refused.items()]
        dropped = [kinds.applied_to(x) for x in notes if x not in {*in_force, *self._refused}]
        retired = [one for one in old.retired if one.claim not in in_force] + [
            entry(lesson_on(hypothesis, trials))
            for hypothesis in dropped
            if is_contradicted(hypothesis, trials) or notes[hypothesis]
        ]
        return LessonFile(
            format=FORMAT,
            lessons=tuple(map(entry, (*refused, *self.lessons))),
            retired=tuple(retired[-_MOST_RETIRED:]),
            drawn=lesson_file.checksums(drawn),
        )

    def _forget_struck_out(self) -> list[Experience]:
        file = self._file
        if not file.has_deletions:
            return []
        self._check_own()
        if any(entry.claim in self._refused and entry.cites_steps for entry in file.lessons):
            return []  # a slip in rewording a lesson must not cost the steps behind it
        kinds = self._kinds(trials := trials_of(self._store.experiences()))
        kept = [kinds.applied_to(x.claim, x.claim in file.own) for x in file.lessons]
        drawn = [lesson.claim for lesson in self.lessons]
        if not drawn:  # it was edited while no learner ran, so find out what the checksums were of
            own = [kinds.applied_to(hypothesis, given=True) for hypothesis in file.own]
            drawn = [*self._drawn(trials, [], kinds), *self._drawn(trials, own, kinds)]
            drawn += [*induce(trials), *induce(trials, own)]  # as without the meaning encoder
        forgotten = [
            trial.experience
            for hypothesis in drawn
            if file.was_drawn(hypothesis) and hypothesis not in kept
            for trial in support(hypothesis, trials)
            if not any(map(trial.supports, kept))
        ]
        self._store.forget([experience.key for experience in forgotten])
        return forgotten

    def _take_answers(self) -> list[Experience]:
        answers = {
            (x.episode, x.step): x.answer for x in self._file.questions if x.answer is not None
        }
        stored = self._store.experiences() if answers else []
        steps = [
            answered(e, answers[e.key])
            for e in stored
            if e.key in answers and isinstance(e.action, Pick)
        ]
        if steps:
            # With a source of its own, an answer is never taken for a robot's latest episode.
            self._store.set_source({step.episode_id for step in steps}, "operator")
            self._store.add_experiences(steps, limit=len(stored) + len(steps))
        return steps

    def _read(self) -> LessonFile:
        absent = self._stamp is None
        return LessonFile(format=FORMAT) if absent else lesson_file.read_lessons(self._path)

    def _on_disk(self) -> tuple[int, ...] | None:
        """Returns a stamp of the file that changes with every write, or None if it is absent."""
        try:
            status = self._path.stat()
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size


def _best_supported(
    hypotheses: list[Hypothesis], trials: list[Trial], most: int
) -> list[Hypothesis]:
    if len(hypotheses) <= most:
        return hypotheses
    telling = [trial for trial in trials if trial.cause or trial.is_wanted]
    best = sorted(hypotheses, key=lambda one: len(support(one, telling)))[-most:]
    return [hypothesis for hypothesis in hypotheses if hypothesis in best]


def _first_and_last(failures: list[Trial]) -> list[Trial]:
    half = _KEPT_FAILURES // 2
    return failures if len(failures) <= _KEPT_FAILURES else [*failures[:half], *failures[-half:]]
