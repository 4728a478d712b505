"""How a task with declared skills ends, with a policy that takes the first action on offer."""

from types import SimpleNamespace

from rtp_ros.config.text import TextSettings
from rtp_ros.domains.text.goal import TextAgent
from rtp_ros.domains.text.monitor import PlainMonitor
from rtp_ros.domains.text.records import DONE, Observation
from rtp_ros.domains.text.skills import UNCHECKED, SkillsGoal
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Report, Task
from rtp_ros.loop.settings import Planning
from rtp_ros.support.errors import ErrorCode


def play(actions, outcome, text="A door.", **task):
    tried = []
    world = SimpleNamespace(
        observe=lambda _: Observation(text, actions),
        execute=lambda action, *_: tried.append(action) or Report(outcome),
    )
    policy = SimpleNamespace(propose=lambda situation, *_: situation.actions[:1])
    agent = TextAgent(
        world, policy, PlainMonitor(), None, None, TextSettings(), goal_class=SkillsGoal
    )
    return Episode(agent, Planning()).run(Task("Open the door.", **task)), tried


def test_the_models_word_ends_a_task_and_is_said_to_be_unchecked():
    result, _ = play((DONE, "pull"), Outcome.UNKNOWN)
    assert (result.success, result.error_msg) == (True, UNCHECKED)


def test_done_is_not_forced_on_a_model_whose_skills_have_all_failed():
    result, tried = play(("pull", "push", DONE), Outcome.FAILED)
    assert (result.error_code, tried) == (ErrorCode.NO_PROGRESS, ["pull", "push"])


def test_a_dry_run_names_its_first_step():
    result, tried = play(("pull", "push"), Outcome.UNKNOWN, dry_run=True, max_steps=1)
    assert (result.error_code, tried) == (ErrorCode.DRY_RUN, ["pull"])
    assert result.error_msg == "the first step would be 'pull'; no skill was called"


def test_the_result_tells_of_an_observation_that_was_cut():
    result, _ = play(("pull",), Outcome.FAILED, text="x" * 5000)
    assert result.error_msg.endswith("5000 characters was cut to text.max_observation, 2000")
