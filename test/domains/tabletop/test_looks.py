"""Learning from what things look like, with made-up appearances."""

import uuid

import numpy as np
import pytest
from builders import experiences, stow_all

from rtp_ros.domains.tabletop.assembly import Assembly
from rtp_ros.domains.tabletop.models.option_features import of_thing
from rtp_ros.domains.tabletop.skills.registry import well_formed_actions
from rtp_ros.domains.tabletop.state.scene import Compartment, Scene, SceneObject, Size
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Report

BROKE = Report(Outcome.FAILED, Cause.BROKE, "it broke")
GLASS, SOCK, SPOON = range(3)


def unnamed(colour, kind, instance):
    """Two things of one kind have a cosine of 0.75, and others are unrelated."""
    looks = np.zeros(64)
    looks[kind], looks[8 + 8 * kind + instance] = 0.75**0.5, 0.5
    size, appearance = Size(0.04, 0.04, 0.08), tuple(looks.tolist())
    return SceneObject(f"{colour} object", colour, "cylinder", size, appearance=appearance)


def scene_of(item):
    return Scene((item,), (Compartment("left", Size(0.3, 0.3, 0.1), several=True),))


@pytest.fixture
def deploy(config, pretrained, tmp_path):
    opened = []

    def deploy(**learning):
        changed = config.changed(learning={"meaning": False, **learning})
        opened.append(Assembly(changed, tmp_path, pretrained=pretrained))
        return opened[-1]

    yield deploy
    for parts in opened:
        parts.close()


def pick(parts, item, breaks=False):
    action = f"pick {item.name} normally"
    move = (action, BROKE) if breaks else action
    parts.learner.learn(experiences(move, scene=scene_of(item), episode=uuid.uuid4().hex))


def grip(parts, item):
    situation = stow_all(scene_of(item))
    scored = parts.agent(None).reflector.score(situation, well_formed_actions(situation.scene))
    return max(scored, key=lambda candidate: candidate.score).action.grip


def test_care_follows_looks_and_not_colour_or_the_name_that_unnamed_things_share(deploy):
    parts = deploy()
    assert grip(parts, unnamed("blue", GLASS, 2)) == "normally"
    pick(parts, unnamed("red", GLASS, 0), breaks=True)
    pick(parts, unnamed("red", SPOON, 0))
    pick(parts, unnamed("red", GLASS, 1), breaks=True)
    pick(parts, unnamed("red", SPOON, 1))
    assert parts.learner.adopt().lessons == ()
    assert grip(parts, unnamed("blue", GLASS, 2)) == "gently"
    assert grip(parts, unnamed("red", SOCK, 0)) == "normally"


def test_a_failure_is_dropped_once_the_same_thing_has_worked(deploy):
    parts, glass = deploy(), unnamed("red", GLASS, 0)
    pick(parts, glass, breaks=True)
    assert grip(parts, glass) == "gently"
    pick(parts, glass)
    assert grip(parts, glass) == "normally"


def test_without_heads_a_lesson_on_traits_is_still_drawn(deploy):
    parts = deploy(weights=False)
    pick(parts, unnamed("blue", SOCK, 0))
    pick(parts, unnamed("red", GLASS, 0), breaks=True)
    assert parts.learner.adopt().lessons


def test_looks_are_as_alike_as_the_square_of_their_cosine():
    one, other = (of_thing("", unnamed("red", GLASS, n), None)[" / looks"] for n in range(2))
    assert one @ other / (one @ one) == pytest.approx(0.75**2)
