"""The file of an operator's corrections, which pretraining can take in."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from rtp_ros.config.workcell import Extents
from rtp_ros.domains.tabletop.state.actions import Pick, Place, parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import (
    CUPBOARD,
    HAND,
    TABLE,
    Compartment,
    Scene,
    SceneObject,
    Size,
    is_table,
)
from rtp_ros.learning.corrections import LONGEST_COMMENT, corrected
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Experience, Verdict
from rtp_ros.support.errors import UsageError
from rtp_ros.support.files import Format, read_yaml, validate, write_yaml
from rtp_ros.support.schema import Section
from rtp_ros.support.text import plain_words

NAME = "corrections.yaml"

_COMMENT = "An operator's scores for steps. `rtp pretrain --corrections FILE` takes them in."
_MOST_CASES = 1000


class Case(Section):
    """An operator's score for one pick or placing, with the traits of its object."""

    action: str
    colour: Annotated[str, AfterValidator(lambda word: word.lower().replace("gray", "grey"))]
    shape: str
    size: Extents
    clearance: float = Field(0.02, ge=-1, le=1)
    """On each side, for a placing in a compartment."""
    score: float = Field(ge=0, le=100)
    comment: str = Field("", max_length=LONGEST_COMMENT)

    @field_validator("action")
    @classmethod
    def _well_formed(cls, text: str) -> str:
        if not isinstance(action := parse_action(plain_words(text)), Pick | Place):
            raise ValueError(
                "a case is a pick or a placing, since the others are of one robot only"
            )
        return str(action)

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if min(self.size[:2]) + 2 * self.clearance <= 0:
            raise ValueError("clearance: this leaves no compartment at all")
        return self

    def experience(self, number: int) -> Experience:
        """Returns the case as a corrected step, in a scene of one object and one compartment."""
        action, size = parse_action(self.action), Size(*self.size)
        assert isinstance(action, Pick | Place)
        going_to = TABLE if isinstance(action, Pick) or is_table(action.place) else action.place
        starts = TABLE if isinstance(action, Pick) else HAND
        item = SceneObject(action.subject, self.colour, self.shape, size, place=starts)
        room = Size(size.x + 2 * self.clearance, size.y + 2 * self.clearance, size.z)
        scene = Scene((item,), (Compartment("spare" if going_to == TABLE else going_to, room),))
        goal = Condition(item.name, TABLE if (starts, going_to) == (HAND, TABLE) else CUPBOARD)
        verdict: Verdict = Verdict(number, Outcome.SUCCEEDED, Cause.NONE, "", self.score)
        step = Experience("cases", Situation(scene, (goal,)), action, verdict)
        return corrected(step, self.score, self.comment)


class CaseFile(Section):
    """A whole `corrections.yaml`."""

    format: Format
    cases: tuple[Case, ...] = Field((), max_length=_MOST_CASES)


def read_cases(path: Path) -> tuple[Case, ...]:
    """Reads a file of corrections, or raises a `UsageError`."""
    return validate(CaseFile, read_yaml(path, ("cases",)), path).cases


def add_case(path: Path, experience: Experience) -> None:
    """Appends a corrected pick or placing to the file. Steps of other verbs are ignored."""
    scene, action, verdict = experience.situation.scene, experience.action, experience.verdict
    if not isinstance(action, Pick | Place):
        return
    item = scene.find(action.subject)
    assert item is not None
    space = None if isinstance(action, Pick) else scene.compartment(action.place)
    case = {
        "action": str(action),
        "colour": item.colour,
        "shape": item.shape,
        "size": [max(round(side, 3), 0.01) for side in item.size],
        **({"clearance": round(space.clearance(item.size), 3)} if space else {}),
        "score": verdict.score,
        "comment": verdict.critique,
    }
    cases = [*(read_cases(path) if path.exists() else ()), validate(Case, case, "the correction")]
    if len(cases) > _MOST_CASES:
        raise UsageError(f"{path} is full, with {_MOST_CASES} cases; move it elsewhere")
    write_yaml(
        path, _COMMENT, {"cases": [c.model_dump(mode="json", exclude_unset=True) for c in cases]}
    )
