"""Learning in the text domain: what is stored, and how versions come and go."""

from dataclasses import replace

import pytest
from text_builders import DOORS, SITUATION, TASK, Doors, experience, play, scores

from rtp_ros.domains.text.domain import Text
from rtp_ros.domains.text.records import TextSituation
from rtp_ros.learning import archive
from rtp_ros.learning.store import NO_WEIGHTS, ModelId, Store
from rtp_ros.library import Reflection
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

RED = DOORS[0]


@pytest.fixture(scope="module")
def shared(text_config):
    return Text().backend(text_config)


@pytest.fixture
def backend(shared, text_config):
    shared.config = text_config
    shared.use(NO_WEIGHTS)
    return shared


def surprise(backend, **more):
    """A verdict on the red door that the model does not expect, whichever that is."""
    return experience(
        RED, Outcome.FAILED if scores(backend)[RED] > 50 else Outcome.SUCCEEDED, **more
    )


def test_an_update_outlasts_a_restart_and_a_rollback_undoes_it(backend, tmp_path):
    before, news = scores(backend), surprise(backend)
    with Text().learner(backend, tmp_path) as learner:
        assert learner.learn([news]).accepted
    after, wanted = scores(backend), news.verdict.score
    assert abs(after[RED] - wanted) < abs(before[RED] - wanted) / 2
    backend.use(NO_WEIGHTS)
    with Text().learner(backend, tmp_path) as learner:
        assert (scores(backend), learner.store.experiences()) == (after, [news])
        learner.rollback(0)
        assert (scores(backend), learner.store.experiences()) == (before, [])


def test_an_export_carries_the_adapters_and_steps_but_not_into_another_domain(backend, tmp_path):
    with Text().learner(backend, tmp_path / "old") as learner:
        learner.learn([news := surprise(backend)])
        archive.export(learner.store, tmp_path / "export.zip")
    learned, contents = scores(backend), archive.read_archive(tmp_path / "export.zip")
    backend.use(NO_WEIGHTS)
    with Store(tmp_path / "new", contents.model) as store:
        contents.import_into(store)
    with Text().learner(backend, tmp_path / "new") as learner:
        assert (scores(backend), learner.store.experiences()) == (learned, [news])

    tabletop = ModelId(*contents.model[:2])
    Store(tmp_path / "arm", tabletop).close()
    with pytest.raises(UsageError, match="in the tabletop domain, not text"):
        Store(tmp_path / "arm", contents.model)
    with pytest.raises(UsageError, match="in the text domain, not tabletop"):
        Store(tmp_path / "new", tabletop)


@pytest.mark.parametrize("scope", ["deployment", "episode"])
def test_adapters_last_as_long_as_their_scope(backend, tmp_path, scope):
    backend.config = backend.config.changed(learning={"scope": scope})
    before = scores(backend)
    with Text().learner(backend, tmp_path) as learner:
        learner.learn([surprise(backend)])
        learned = scores(backend)
        learner.begin_episode()
        assert learned != before
        assert scores(backend) == (before if scope == "episode" else learned)
        later = experience(DOORS[1], episode="two", before="A cellar.")
        learner.store.add_experiences([later], 10)
        _, update = learner.correct("two", 0, 99, "Do that.")
        assert update.examples == (1 if scope == "episode" else 2)


@pytest.mark.parametrize("outcome", [Outcome.FAULT, Outcome.UNKNOWN])
def test_a_fault_is_never_stored(backend, tmp_path, outcome):
    with Text().learner(backend, tmp_path) as learner:
        assert learner.learn([experience(RED, outcome)]) is None
        assert learner.store.experiences() == []


def test_a_step_that_a_fault_cuts_short_is_reported_and_not_stored(text_config, tmp_path):
    class Breaks(Doors):
        def step(self, action):
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, "the door's motor is off")

    with Reflection(text_config, folder=tmp_path) as reflection:
        result, (step,) = play(reflection, Breaks(RED))
    assert (result.error_code, step.verdict.outcome) == (ErrorCode.NODE_UNAVAILABLE, Outcome.FAULT)
    with Store(tmp_path) as store:
        assert store.experiences() == []


def test_memory_puts_earlier_critiques_in_the_prompt_and_changes_no_weight(text_config):
    config = text_config.changed(text={"memory": True}, learning={"weights": False})
    with Reflection(config) as reflection:
        (first,), (second,) = (play(reflection, Doors("none", (RED,)), 1)[1] for _ in range(2))
    assert "Remembered" not in first.transcript[0].prompt
    assert f"Remembered: {RED}: Bad." in second.transcript[0].prompt
    assert (first.update, second.adapter_version) == (None, 0)


def test_a_failure_lowers_its_own_action_far_more_than_those_beside_it(backend, tmp_path):
    before = scores(backend)
    with Text().learner(backend, tmp_path) as learner:
        assert learner.learn([experience(RED)]).accepted
    after = scores(backend)
    assert after[RED] < min(10, before[RED])
    assert all(after[door] > 3 * after[RED] for door in DOORS[1:])


def test_doing_a_thing_again_is_not_learned_as_a_reason_to_do_it(backend, tmp_path):
    news = experience(min(DOORS, key=scores(backend).get), Outcome.SUCCEEDED)
    redone = replace(news, situation=replace(news.situation, worked=(news.action,)))
    with Text().learner(backend, tmp_path) as learner:
        assert learner.learn([redone]) is None
        assert learner.learn([news]).accepted


def test_what_the_action_alone_cannot_explain_is_learned_from_the_observation(backend, tmp_path):
    """The observations are too long for the head to read, so only the LoRA adapter can do it."""
    rooms = [f"{'The walls are bare. ' * 16}The lamp is {x}." for x in ("lit", "out and cold")]
    with Text().learner(backend, tmp_path) as learner:
        for number, outcome in enumerate([Outcome.FAILED, Outcome.SUCCEEDED] * 2):
            learner.learn([experience(RED, outcome, str(number), before=rooms[number % 2])])
    lit, out = (backend.reflector().score(TextSituation(TASK, x), [RED])[0] for x in rooms)
    assert lit.score < 30 < 70 < out.score


def test_all_the_records_are_learned_again_under_new_starting_adapters(backend, tmp_path):
    gates = [f"open gate {number}" for number in range(60)]
    with Text().learner(backend, tmp_path) as learner:
        failed = [learner.trainer.stored(experience(x, episode=x)) for x in gates]
        learner.store.add_experiences(failed, 100)
        learner.store.add_version("old", "other prompts", NO_WEIGHTS)
    with Text().learner(backend, tmp_path):
        assert max(c.score for c in backend.reflector().score(SITUATION, gates)) < 10
