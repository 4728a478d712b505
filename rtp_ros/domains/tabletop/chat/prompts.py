"""All the text that a chat model reads. What changes least comes first, for a server's cache."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rtp_ros.domains.tabletop.state.actions import Action
from rtp_ros.domains.tabletop.state.features import Fit
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.relations import support_of
from rtp_ros.domains.tabletop.state.scene import Scene, SceneObject
from rtp_ros.llm.chat import Question
from rtp_ros.loop.records import Attempt, Verdict

_ROLE = (
    "You plan for a robot arm that holds one thing at a time. A slippery thing needs a firm grip, "
    "and a fragile one a gentle grip; otherwise grip normally."
)
_MOST_FAILURES, _MOST_LATER = 8, 6


def proposing(situation: Situation, count: int) -> Question:
    """Returns the question that asks for the `count` most promising actions."""
    ask = f"Which {count} different actions are the most promising now?"
    return Question(f"{_state_prompt(situation)}\n\n{ask}", (situation.picture,))


def foreseeing(situation: Situation, action: Action) -> Question:
    """Returns the question that asks whether an action will work, before it is taken."""
    ask = f"The robot may now {action}. Will that work, do no harm, and bring the goal nearer?"
    return Question(f"{_state_prompt(situation)}\n\n{ask}", (situation.picture,))


def judging(attempt: Attempt, measured: Verdict) -> Question:
    """Returns the question that asks how good a step was, given its measured verdict."""
    ask = (
        f"The robot then tried to {attempt.action}. Measured: it {measured.outcome}. "
        f"{measured.critique}\nHow good was that step, and what should be kept in mind?"
    )
    pictures = attempt.situation.picture, attempt.picture
    shown = "\nThe pictures are from before and after." * all(pictures)
    return Question(f"{_state_prompt(attempt.situation)}\n\n{ask}{shown}", pictures)


def looking_back(trace: Sequence[Attempt], verdicts: Sequence[Verdict], at: int) -> Question:
    """Returns the question that asks how good step `at` was, with hindsight.

    However long the trace, it quotes only a few later steps: those on the same object, and the last
    ones.
    """
    attempt, later = trace[at], range(at + 1, len(trace))
    subject = getattr(attempt.action, "subject", None)
    related = [step for step in later if getattr(trace[step].action, "subject", "") == subject]
    quoted = sorted({*related[: _MOST_LATER // 2], *later[-(_MOST_LATER // 2) :]})
    since = (f"step {i + 1}, {trace[i].action}: {verdicts[i].critique}" for i in quoted)
    parts = (
        _state_prompt(attempt.situation),
        f"In step {at + 1} the robot chose to {attempt.action}.",
        _listed("Later", since),
        f"Measured since: {verdicts[at].critique}",
        f"With hindsight, how good was step {at + 1}, and what should have been done?",
    )
    return Question("\n\n".join(filter(None, parts)))


def _state_prompt(situation: Situation) -> str:
    scene = situation.scene
    parts = (
        _ROLE,
        _listed("Rules", situation.rules),
        _listed("Lessons", (lesson.claim for lesson in situation.lessons if not lesson.retest)),
        _listed("The goal", situation.goal),
        _listed("Rooms", (_room(scene, room.name) for room in scene.rooms)),
        _listed("Objects", (_object(scene, item) for item in scene.objects)),
        _listed("States", scene.states),
        _listed("Failed in this task", list(dict.fromkeys(situation.failures))[-_MOST_FAILURES:]),
    )
    return "\n\n".join(filter(None, parts))


def _room(scene: Scene, name: str) -> str:
    room = scene.room(name)
    assert room
    places = [room.table, *(space.name for space in scene.compartments if space.room == name)]
    state = "the robot is here" if name == scene.here else "searched"
    state = "not searched" if name in scene.unsearched else state
    return f"{name} ({state}): has {', '.join(places)}; doors to {', '.join(room.doors)}"


def _object(scene: Scene, item: SceneObject) -> str:
    """Describes an object and where it fits. Code works that out, since models are poor at it."""
    fits = {space.name: Fit.of(space.clearance(item.size)) for space in scene.compartments}
    roomy = [name + " (barely)" * (fit == Fit.TIGHT) for name, fit in fits.items() if fit]
    look = f" ({item.look})" * (item.has_own_name and bool(item.look)) + ", broken" * item.broken
    place = item.place + (f", on the {base.name}" if (base := support_of(item, scene)) else "")
    return f"{item.name}{look}: place is {place}; fits {', '.join(roomy) or 'nowhere'}"


def _listed(title: str, items: Iterable[object]) -> str:
    lines = [f"- {item}" for item in items]
    return "\n".join([f"{title}:", *lines]) if lines else ""
