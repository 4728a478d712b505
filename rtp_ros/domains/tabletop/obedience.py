"""Holds the candidates to what the goal says about how, and when, things are done."""

from __future__ import annotations

from dataclasses import replace

from rtp_ros.domains.tabletop.skills.declared import Call, condition_of
from rtp_ros.domains.tabletop.state.actions import Grip, Pick
from rtp_ros.domains.tabletop.state.goals import is_early, settled
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.loop.records import Candidate


def obedient(candidates: list[Candidate], situation: Situation) -> list[Candidate]:
    """Returns the candidates without a grip that the goal rules out, or a skill called too soon."""
    scene = situation.scene
    plain = settled(situation.goal, scene)
    grips = {one.subject: Grip(one.grip) for one in plain if one.grip}
    early = {
        o.words for o in scene.offers if is_early(plain, condition_of(o, scene).subject, scene)
    }
    kept = []
    for candidate in candidates:
        action = candidate.action
        if isinstance(action, Pick) and grips.get(action.subject, action.grip) != action.grip:
            if candidate.score is None:  # a scored candidate has the right grip scored beside it
                kept.append(replace(candidate, action=Pick(action.subject, grips[action.subject])))
        elif not (isinstance(action, Call) and action.words in early):
            kept.append(candidate)
    return kept
