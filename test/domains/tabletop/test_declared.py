"""Declared skills beside the built-in verbs, and trying again once the world has changed."""

from dataclasses import replace

import pytest
from builders import DONE, SCENE, SLIPPED, after, small_world
from pydantic import TypeAdapter

from rtp_ros.domains.tabletop import working_memory
from rtp_ros.domains.tabletop.agent import Agent
from rtp_ros.domains.tabletop.domain import Tabletop
from rtp_ros.domains.tabletop.models.reflector import ModelReflector
from rtp_ros.domains.tabletop.models.starting import PRIOR_FILE, SHIPPED, load_prior
from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.skills.declared import Call, offer_of
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.actions import Use, parse_action
from rtp_ros.domains.tabletop.state.hypotheses import Hypothesis
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.loop.episode import Episode
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Attempt, Knowledge, Lesson, Report, Task, Verdict
from rtp_ros.loop.settings import Planning
from rtp_ros.robot.declared import WithDeclaredSkills
from rtp_ros.sim.world import load_world
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

SLOWLY, QUICKLY, CLOSE = "open the wide door slowly", "open the wide door quickly", "close the door"
OFFERS = (
    offer_of(SLOWLY, "Door open"),
    offer_of(QUICKLY, "door open"),
    offer_of(CLOSE, "door closed"),
    offer_of("wave in greeting", ""),
)
PICK, PLACE = "pick blue cylinder normally", "place blue cylinder in wide compartment"
SHUT = Report(Outcome.FAILED, Cause.CONTACT, "the door is closed")


class Lab:
    """A robot whose wide compartment may be behind a door, scored by the shipped prior."""

    def __init__(self, prior, has_door=False, results=None):
        self.scene, self.is_shut, self.results = SCENE, has_door, results or {}
        self.done, self.confirmed, self.learned, self.lessons = [], [], [], ()
        self._reflector = ModelReflector(prior, None)

    def observe(self, cancel):
        return self.scene

    def execute(self, action, scene, cancel):
        self.done.append(str(action))
        if str(action) == PLACE and self.is_shut:
            hypothesis = Hypothesis.parse("all things hit something when placed in wide")
            self.lessons = (Lesson(hypothesis, "1 of 1 times"),)
            return SHUT
        self.scene = after(self.scene, action)
        return DONE

    def call(self, words, cancel):
        self.done.append(words)
        if isinstance(result := self.results.get(words, DONE), Exception):
            raise result
        self.is_shut &= not (words.startswith("open") and result == DONE)
        return result

    def confirm(self, words, cancel):
        self.confirmed.append(words)
        return ""

    def propose(self, situation, count, seed):
        return well_formed_actions(situation.scene)

    def begin_episode(self):
        pass

    def adopt(self):
        return Knowledge(0, self.lessons)

    def learn(self, news):
        self.learned += news

    def run(self, *conditions, instruction="", dry_run=False):
        robot = WithDeclaredSkills(self, None if dry_run else self.call, self.confirm)
        agent = Agent(robot, None, self, PlainMonitor(), self._reflector, self, offers=OFFERS)
        return Episode(agent, Planning()).run(Task(instruction, conditions, dry_run=dry_run))


@pytest.fixture(scope="module")
def prior():
    return load_prior(SHIPPED / PRIOR_FILE)


def test_a_state_goal_is_met_by_a_confirmed_call_and_is_not_remembered(prior):
    lab = Lab(prior)
    assert lab.run("door open").success and lab.run("door open").success
    assert lab.done == lab.confirmed == [SLOWLY, SLOWLY]
    codec = TypeAdapter(Tabletop.experience)
    assert codec.validate_json(codec.dump_json(lab.learned[0])) == lab.learned[0]


def test_no_skill_is_called_without_a_reason(prior):
    lab = Lab(prior)
    assert lab.run("blue cylinder in wide").success
    assert not lab.run("red box in wide", "blue cylinder in small").success
    assert lab.confirmed == []


def test_states_and_placings_are_done_in_the_order_of_the_goal(prior):
    lab = Lab(prior)
    assert lab.run("blue cylinder in wide", "door closed").success
    assert lab.done == [PICK, PLACE, CLOSE]


def test_a_placing_can_wait_for_a_state(prior):
    lab = Lab(prior, has_door=True)
    assert lab.run("door open", "blue cylinder in wide after door").success
    assert lab.done == [SLOWLY, PICK, PLACE]


@pytest.mark.parametrize(
    ("instruction", "called"),
    [
        ("Open the wide door quickly.", [QUICKLY]),
        ("door closed", [CLOSE]),
        ("wave in greeting", ["wave in greeting"]),
        ("do not open the wide door quickly", []),
    ],
)
def test_only_exact_words_are_taken_for_a_skill(prior, instruction, called):
    lab = Lab(prior)
    assert lab.run(instruction=instruction).success == bool(called)
    assert lab.done == called


def test_success_comes_only_from_the_skills_result(prior):
    jammed = Report(Outcome.FAILED, detail="It is jammed.")
    lab = Lab(prior, results={SLOWLY: jammed, QUICKLY: jammed})
    result = lab.run("door open")
    assert (result.error_code, lab.done) == (ErrorCode.NO_PROGRESS, [SLOWLY, QUICKLY])
    assert "It is jammed" in result.error_msg
    assert [step.verdict.cause for step in lab.learned] == [Cause.MISSED] * 2


def test_a_fault_ends_the_goal_and_is_not_learned_from(prior):
    lab = Lab(prior, results={SLOWLY: TaskError(ErrorCode.HARDWARE_FAULT, "absent")})
    assert (lab.run("door open").error_code, lab.learned) == (ErrorCode.HARDWARE_FAULT, [])


def test_a_dry_run_calls_nothing(prior):
    lab = Lab(prior)
    result = lab.run("door open", dry_run=True)
    assert (result.error_code, lab.done, lab.confirmed) == (ErrorCode.DRY_RUN, [], [])


@pytest.mark.parametrize(
    ("conditions", "code", "words"),
    [
        (["door ajar"], ErrorCode.INVALID_GOAL, "what a skill makes: door open, door closed"),
        (["door open", "door closed"], ErrorCode.CONFLICTING_GOAL, "one state at a time"),
    ],
)
def test_a_bad_state_goal_is_refused(prior, conditions, code, words):
    result = Lab(prior).run(*conditions)
    assert result.error_code == code and words in result.error_msg


def test_a_world_can_ask_for_a_state(write):
    world = load_world(write(small_world(more="goal: [red box in small, door open]")))
    assert [(str(c), c.state) for c in world.goal][1] == ("door open", "open")
    with pytest.raises(UsageError, match="is not a condition"):
        load_world(write(small_world(more="goal: [red box into small]")))


def test_a_failed_placing_and_its_lesson_give_way_once_the_door_is_open(prior):
    lab = Lab(prior, has_door=True)
    assert lab.run("blue cylinder in wide").success
    assert lab.done.count(PLACE) == 2 and lab.confirmed == [SLOWLY]


PRESS = Use("press", "red box", "down")


def trace_of(*steps):
    """Each step is an action and its report. Nothing is seen to change."""
    trace = []
    for index, (action, report) in enumerate(steps):
        action = parse_action(action) if isinstance(action, str) else action
        verdict = Verdict(index, report.outcome, report.cause, "", 0.0, float(report == DONE))
        attempt = Attempt(index, Situation(SCENE, ()), action, report, SCENE)
        trace.append(replace(attempt, verdict=verdict))
    return trace


@pytest.mark.parametrize(
    ("steps", "avoided"),
    [
        ([(PLACE, SHUT), (PRESS, DONE)], [PRESS]),
        ([(PLACE, SHUT), (PRESS, SHUT)], [PLACE, PRESS]),
        ([(PLACE, SHUT), ("place blue cylinder on table", DONE)], [PLACE]),
        ([(PICK, SLIPPED), (PRESS, DONE)], [PICK, PRESS]),
        ([(PRESS, DONE), (PLACE, SHUT), (PRESS, DONE)], [PLACE, PRESS, PRESS]),
        ([(PRESS, SHUT), (PICK, DONE)], [PRESS]),
        ([(PRESS, SHUT), (PLACE, DONE)], []),
        ([(Call(CLOSE), SHUT), ("go to hall from study", DONE)], []),
        ([*[(PRESS, SHUT)] * 3, (PLACE, DONE)], [PRESS] * 3),
    ],
)
def test_what_failed_is_avoided_until_the_world_has_changed(steps, avoided):
    assert list(map(str, working_memory.failures(trace_of(*steps)))) == list(map(str, avoided))
