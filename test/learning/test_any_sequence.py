"""Any sequence of an operator's commands, on two deployments, loses nothing that it should keep.

The commands are the real ones. Beside them runs a plain account of what each store should hold.
"""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from builders import handled
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from trainers import CountingTrainer

from rtp_ros.cli.learned import _act
from rtp_ros.domains.tabletop.learning import lesson_file
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.learning.store import NO_WEIGHTS, ModelId, Store
from rtp_ros.loop.outcomes import Cause
from rtp_ros.loop.settings import Learning

ROBOTS = st.sampled_from([0, 1])
ANY = st.integers(0, 50)
MODEL = ModelId("model", "print")


class Account:
    """`steps` has each step's score, and whether it is an operator's."""

    def __init__(self, folder):
        self.folder, self.steps, self.lessons = folder, {}, set()
        self.versions = {0: ({}, NO_WEIGHTS)}
        """The steps as they were when each version was made, and its weights."""
        Store(folder, MODEL).close()

    def run(self, action, *targets):
        _act(self.folder, action, list(map(str, targets)), "/unused")

    def note_versions(self, before=None):
        """Of several new versions, the earlier ones were made to keep what came `before`."""
        with Store(self.folder, writing=False) as store:
            new = [v.number for v in store.versions() if v.number not in self.versions]
            for number in new:
                steps = self.steps if number == new[-1] else before
                self.versions[number] = dict(steps), store.weights(number)

    def weights(self):
        return self.versions[max(self.versions)][1]

    @contextlib.contextmanager
    def learner(self):
        trainer = CountingTrainer()
        trainer.trained += [None] * len(self.versions)  # so that no two versions are alike
        with ReflectiveLearner(trainer, Store(self.folder, MODEL), Learning()) as learner:
            self.note_versions(self.steps)  # it trains again after a merge
            yield learner
        self.note_versions()


class Deployments(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self._home = Path(tempfile.mkdtemp())
        self._robots = [Account(self._home / name) for name in "ab"]
        self._exports, self._count = [], 0
        self._no_sync = mock.patch.object(os, "fsync")
        self._no_sync.start()

    def teardown(self):
        self._no_sync.stop()
        shutil.rmtree(self._home)

    @rule(at=ROBOTS, colour=st.sampled_from(["red", "blue"]), slips=st.booleans())
    def learn(self, at, colour, slips):
        robot, self._count = self._robots[at], self._count + 1
        (step,) = handled(self._count, f"{colour} box", slips=slips)
        with robot.learner() as learner:
            learner.learn([step])
            robot.steps[step.key] = step.verdict.score, False

    @rule(at=ROBOTS, which=ANY, score=st.sampled_from([5.0, 95.0]))
    def correct(self, at, which, score):
        if keys := sorted((robot := self._robots[at]).steps):
            with robot.learner() as learner:
                learner.correct(*keys[which % len(keys)], score, "")
                robot.steps[keys[which % len(keys)]] = score, True

    @rule(at=ROBOTS, millimetres=st.integers(200, 203))
    def write_a_lesson(self, at, millimetres):
        robot, lesson = self._robots[at], f"things over {millimetres} mm tall break when picked"
        lesson_file.add_own_lessons(
            robot.folder / "lessons.yaml", [lesson_file.Entry(lesson=lesson)]
        )
        robot.lessons.add(lesson)

    @rule(at=ROBOTS)
    def export(self, at):
        robot, file = self._robots[at], self._home / f"{len(self._exports)}.zip"
        robot.run("export", file)
        self._exports.append((file, dict(robot.steps), set(robot.lessons), robot.weights()))

    @precondition(lambda self: self._exports)
    @rule(at=ROBOTS, which=ANY, action=st.sampled_from(["import", "merge"]), undo=st.booleans())
    def take_in(self, at, which, action, undo):
        robot = self._robots[at]
        file, steps, lessons, weights = self._exports[which % len(self._exports)]
        before, newest = dict(robot.steps), max(robot.versions)
        robot.run(action, file)
        for key, (score, is_corrected) in steps.items():
            is_ours = before.get(key, (0, False))[1]
            if not is_ours or (is_corrected and action == "import"):
                robot.steps[key] = score, is_corrected
        robot.lessons |= lessons
        robot.note_versions(before)
        assert action == "merge" or robot.weights() == weights
        if undo and max(robot.versions) > newest:
            self._roll_back(robot, max(robot.versions) - 1)
            assert robot.steps == before

    @rule(at=ROBOTS, which=ANY)
    def rollback(self, at, which):
        with Store((robot := self._robots[at]).folder, writing=False) as store:
            kept = [version.number for version in store.versions()]
        self._roll_back(robot, kept[which % len(kept)])

    @rule(at=ROBOTS)
    def reset(self, at):
        robot = self._robots[at]
        earlier = set(robot.folder.glob("before-reset-*.zip"))
        robot.run("reset")
        (backup,) = set(robot.folder.glob("before-reset-*.zip")) - earlier
        self._exports.append((backup, robot.steps, robot.lessons, robot.weights()))
        robot.lessons = set()
        self._rolled_back(robot, 0)

    def _roll_back(self, robot, number):
        robot.run("rollback", number)
        self._rolled_back(robot, number)

    def _rolled_back(self, robot, number):
        steps, weights = robot.versions[number]
        robot.steps = dict(steps)
        # What was forgotten stays so, even if a later version is returned to.
        robot.versions |= {n: (steps, w) for n, (_, w) in robot.versions.items() if n > number}
        robot.note_versions()
        assert robot.weights() == weights

    @invariant()
    def nothing_is_lost(self):
        for robot in self._robots:
            with Store(robot.folder, writing=False) as store:
                verdicts = {step.key: step.verdict for step in store.experiences()}
            found = {key: (v.score, v.cause == Cause.CORRECTED) for key, v in verdicts.items()}
            assert found == robot.steps
            file = robot.folder / "lessons.yaml"
            own = lesson_file.read_lessons(file).own if file.exists() else []
            assert set(map(str, own)) == robot.lessons


TestDeployments = Deployments.TestCase
TestDeployments.settings = settings(
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    max_examples=25,
    stateful_step_count=20,
)
