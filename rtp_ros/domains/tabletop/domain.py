"""The table-top domain, as the learner, the store and the commands find it."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.learning import lesson_file
from rtp_ros.domains.tabletop.learning.lesson_store import LessonStore
from rtp_ros.domains.tabletop.learning.trials import trials_of
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import Scene
from rtp_ros.learning.store import ModelId, Store
from rtp_ros.llm import meaning
from rtp_ros.llm.settings import Model
from rtp_ros.loop.codec import Codec
from rtp_ros.loop.domain import Domain
from rtp_ros.loop.protocols import Monitor, Reflector
from rtp_ros.loop.records import Experience
from rtp_ros.loop.roles import Infer, Read, Roles

if TYPE_CHECKING:
    from rtp_ros.domains.tabletop.backends.local import Backend
    from rtp_ros.learning.learner import ReflectiveLearner


class TabletopRoles(Roles):
    """The table-top's models for the nodes. The monitor is built without loading a back end."""

    @property
    def origin(self) -> str:
        """A description of the back end's starting model, which is stored with each version."""
        return str(self.backend.origin)

    def reader(self) -> Read:
        """Returns the back end's function for reading an instruction."""
        return self.backend.reader().read

    def reflector(self) -> Reflector:
        """Returns the learned reflector, with a chat model's critiques if the config asks."""
        from rtp_ros.domains.tabletop.chat.critic import with_critic

        return with_critic(self._learned_reflector, self.config)

    def lend_model(self) -> Infer:
        """Returns what answers the reflector's queries, from the cache that the policy fills."""
        from rtp_ros.llm.remote_scorer import answer

        return functools.partial(answer, self.backend.scorer)

    def borrow_model(self, infer: Infer) -> None:
        """Has the reflector score its lines with the policy's model."""
        from rtp_ros.llm.remote_scorer import RemoteScorer

        self.backend.scorer = RemoteScorer(infer)

    def monitor(self) -> Monitor:
        """Returns the monitor that the config asks for."""
        from rtp_ros.domains.tabletop.chat.monitor import monitor_for

        return monitor_for(self.config)

    def warm_policy(self, situation: Situation) -> None:
        """Fills the policy's caches for a situation, unless proposing is costly."""
        if self.backend.proposes_cheaply:
            self.policy(self.config.planning).propose(situation, 1, 0)

    def warm_reflector(self, situation: Situation) -> None:
        """Fills the learned reflector's caches by scoring every action in a situation."""
        self._learned_reflector.score(
            situation, well_formed_actions(situation.scene, situation.goal)
        )

    @functools.cached_property
    def _learned_reflector(self) -> Reflector:
        return self.backend.reflector()


class Tabletop(Domain):
    """The domain of an arm that moves objects, at one table or through a home."""

    name = "tabletop"
    experience = Experience[Situation, Action]
    codec = Codec(Scene, Situation, Action, Condition, Hypothesis)

    def backend(self, config: Config) -> Backend:
        """Returns the back end that `model.backend` names."""
        from rtp_ros.domains.tabletop.backends.local import backend_for

        return backend_for(config)

    def roles(self, config: Config) -> Roles:
        """Returns the table-top's roles, whose back end is loaded on first use."""
        return TabletopRoles(config, self.backend)

    def learner(self, backend: Backend, folder: Path) -> ReflectiveLearner:
        """Opens the store in `folder`, and returns a learner that fits heads and draws lessons."""
        from rtp_ros.domains.tabletop.learning.trainer import TabletopTrainer
        from rtp_ros.learning.learner import open_learner

        config = backend.config
        return open_learner(
            Store(folder, ModelId(config.model.name, backend.fingerprint, self.name)),
            lambda store: TabletopTrainer(backend, store, config.learning),
            config.learning,
        )

    def check_export(self, experiences: Sequence[Experience], lessons: Sequence[Any]) -> None:
        """Raises if an export's steps or lessons cannot be used in this domain."""
        trials_of(experiences)
        _entries(lessons)

    def export_lessons(self, folder: Path) -> list[Any]:
        """Returns the operator's own entries of `lessons.yaml`, as JSON."""
        if not (folder / lesson_file.NAME).exists():
            return []
        file = lesson_file.read_lessons(folder / lesson_file.NAME)
        return [entry.model_dump(mode="json") for entry in file.lessons if entry.claim in file.own]

    def import_lessons(self, folder: Path, lessons: Sequence[Any]) -> None:
        """Adds exported lessons to `lessons.yaml`, as the operator's own."""
        lesson_file.add_own_lessons(folder / lesson_file.NAME, _entries(lessons))

    def revise_lessons(self, store: Store) -> None:
        """Applies the operator's edits, and draws the lessons again from the stored steps."""
        by_words = any(meaning.WORDS_ONLY in version.origin for version in store.versions()[-1:])
        LessonStore(store, meaning=meaning.shared(Model(), wanted=not by_words))


def _entries(lessons: Sequence[Any]) -> list[lesson_file.Entry]:
    return [lesson_file.Entry.model_validate(lesson) for lesson in lessons]
