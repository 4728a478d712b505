"""A simulated operator, who knows what breaks. Only the method `operator` has one."""

from __future__ import annotations

from collections.abc import Mapping

from rtp_ros.domains.tabletop.learning import lesson_file
from rtp_ros.domains.tabletop.state.actions import Grip, Pick
from rtp_ros.learning.learner import ReflectiveLearner
from rtp_ros.sim.world import World


def answer_one(learner: ReflectiveLearner, worlds: Mapping[str, World]) -> None:
    """Writes the true answer to the first open question into the file, as a person would.

    `worlds` has each episode's world, under the episode's id.
    """
    path = learner.store.folder / lesson_file.NAME
    if not (file := lesson_file.read_lessons(path)).questions:
        return
    asked, *others = file.questions
    (step,) = (e for e in learner.store.experiences() if e.key == (asked.episode, asked.step))
    world, name = worlds[asked.episode], step.action.subject
    breaks = world.dooms(Pick(name, Grip.NORMAL)) and not world.hidden(name).slippery
    questions = (asked.model_copy(update={"answer": breaks}), *others)
    lesson_file.write_lessons(path, file.model_copy(update={"questions": questions}))
    learner.take_edits()
