"""`rtp bench alfred FOLDER`: the reader on people's sentences from ALFRED (Shridhar et al.)."""

from __future__ import annotations

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from rtp_ros.bench.instructions import Case, run
from rtp_ros.bench.options import SuiteOptions
from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.descriptions import positions_of
from rtp_ros.domains.tabletop.instructions.words import split
from rtp_ros.domains.tabletop.pretraining.reader.alfred import (
    TWO,
    Record,
    cue_words,
    name_of,
    read_records,
)
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.scene import ELSEWHERE, Compartment, Scene, SceneObject, Size
from rtp_ros.report.results import Json
from rtp_ros.support.errors import UsageError

_OTHER_PLACES, _TELLING, _SELDOM = 4, 0.4, 3
_SEVERAL = lexicon.words("two 2 both pair couple and another second other all")


def alfred(config: Config, options: SuiteOptions) -> Json:
    """Reads `valid_seen.jsonl`, or with `--tuning` a part of `train.jsonl`."""
    options.allow("tuning", files=1, methods=0)
    if not options.files:
        raise UsageError("name the folder that has ALFRED's train.jsonl and valid_seen.jsonl")
    from rtp_ros.domains.tabletop.backends.local import backend_for

    known = read_records(options.files[0] / "train.jsonl")
    if options.tuning:
        records = random.Random(0).sample(known, min(600, len(known)))
    else:
        records = read_records(options.files[0] / "valid_seen.jsonl")
    labels = Labels(known)
    scored = (record for record in records if record.is_placing or record.is_impossible)
    return run(backend_for(config).reader(), map(labels.case, scored))


class Labels:
    """What the training sentences tell of each label: the words for it, and where things go."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._uses, self._with = Counter[str](), defaultdict[str, Counter[str]](Counter)
        self._places = defaultdict[str, set[str]](set)
        for record in records:
            words = set(split(record.sentence))
            self._places[record.object] |= {record.place} - {""}
            self._uses.update(words if record.is_placing else ())
            for label in (record.object, record.place) * record.is_placing:
                self._with[label].update(words)
        self._cues = cue_words(records)

    def case(self, record: Record) -> Case:
        """Returns the sentence in a scene of its room's objects, its place and four others."""
        rng, place = random.Random(record.sentence), name_of(record.place)
        others = (name_of(one) for one in sorted(self._places[record.object]))
        unlike = [one for one in others if set(one.split()).isdisjoint(place.split())]
        places = sorted({place, *rng.sample(unlike, min(_OTHER_PLACES, len(unlike)))} - {""})
        copies = ("", " 2") if record.type == TWO else ("",)
        kinds = sorted({record.object, *record.objects})
        # The data has no colours, shapes or starting places, so none of those is known.
        things = (
            SceneObject(name_of(kind) + copy, "", "", Size(0.1, 0.1, 0.1), place=ELSEWHERE)
            for kind, copy in itertools.product(kinds, copies)
        )
        spaces = (Compartment(name, Size(0.5, 0.5, 0.5), several=True) for name in places)
        scene = Scene(tuple(things), tuple(spaces))
        words = set(split(record.sentence))
        if record.is_impossible:
            kind = "impossible" + ", noisy label" * self._cues.isdisjoint(words)
            return Case("impossible tasks", kind, record.sentence, scene, [])
        goal = [Condition(name_of(record.object) + copy, place) for copy in copies]
        is_clean = self._is_said(record.object, _not_of_others(record))
        is_clean &= self._is_said(record.place, words)
        is_clean &= record.type != TWO or any(w.endswith("s") or w in _SEVERAL for w in words)
        kind = ("two objects" if record.type == TWO else "plain") if is_clean else "noisy label"
        return Case("placings", kind, record.sentence, scene, [goal])

    def _is_said(self, label: str, words: set[str]) -> bool:
        """A word says a label if it is in its name, or if it often goes with it."""
        stems = {stem for word in words for stem in lexicon.stems(word)}
        own = self._with[label]
        is_telling = (own[word] >= max(_SELDOM, _TELLING * self._uses[word]) for word in words)
        return name_of(label).split()[-1] in stems or any(is_telling)


def _not_of_others(record: Record) -> set[str]:
    """Returns the sentence's words, but for those that spell another object's whole name.

    Some workers wrote "salt shaker" for the pepper shaker, in a room that has both.
    """
    words = tuple(split(record.sentence))
    own, *others = (tuple(name_of(label).split()) for label in (record.object, *record.objects))
    taken = positions_of(others, words) - positions_of([own], words)
    return {word for at, word in enumerate(words) if at not in taken}
