"""Small environments, steps and models for the tests of the text domain."""

import functools

from rtp_ros.domains.text.monitor import verdict_of
from rtp_ros.domains.text.records import FAILED, WORKED, Observation, TextSituation
from rtp_ros.loop.outcomes import Outcome
from rtp_ros.loop.records import Attempt, Experience, Phase, Report

TASK, HALL = "Leave the hall.", "You are in a hall."
DOORS = ("open the red door", "open the blue door", "open the green hatch")
SITUATION = TextSituation(TASK, HALL, DOORS)


class Doors:
    """One action ends the episode, and any other fails."""

    def __init__(self, right, listed=DOORS, text=HALL):
        self.right, self.listed, self.text = right, listed, text

    def reset(self, seed=None):
        return self.text, self._info(False)

    def step(self, action):
        done = action == self.right
        return (
            "You are outside." if done else self.text,
            2 * done - 1,
            done,
            False,
            self._info(done),
        )

    def _info(self, success):
        return {"task": TASK, "actions": self.listed, "is_success": success}


def play(reflection, env, max_steps=4):
    """Returns an episode's result and its finished steps."""
    seen = []
    result = reflection.play(env, max_steps=max_steps, on_feedback=seen.append)
    return result, [feedback.step for feedback in seen if feedback.phase == Phase.STEP_DONE]


def attempt(action, outcome=Outcome.SUCCEEDED, before=HALL, after=HALL, index=0, detail=""):
    situation = TextSituation(TASK, before, DOORS)
    return Attempt(index, situation, action, Report(outcome, detail=detail), Observation(after))


def experience(action, outcome=Outcome.FAILED, episode="one", index=0, before=HALL):
    step = attempt(action, outcome, before, index=index)
    opinion = WORKED if outcome == Outcome.SUCCEEDED else FAILED
    return Experience(episode, step.situation, action, verdict_of(step, opinion))


def scores(backend):
    return {c.action: c.score for c in backend.reflector().score(SITUATION, DOORS)}


@functools.cache
def exact_model(folder):
    """Returns the model in single precision, so that results can be held to a close tolerance."""
    from rtp_ros.llm.language_model import LanguageModel
    from rtp_ros.llm.local_text_model import LocalTextModel

    return LocalTextModel(LanguageModel(folder, "cpu"), None)
