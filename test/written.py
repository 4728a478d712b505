"""Readings that are written out in the grammar's language, in place of a parser's."""

import re

from rtp_ros.domains.tabletop.instructions.parse import KEYWORDS, Link, Parse
from rtp_ros.domains.tabletop.instructions.reader import InstructionReader
from rtp_ros.domains.tabletop.pretraining.reader.grammar import Word
from rtp_ros.domains.tabletop.pretraining.reader.labels import example_of
from rtp_ros.support.errors import TaskError

MARKS = {*";>@-|+[]", "and", "or", *(link.name for link in Link)}
MEANINGS = {"fruit": {"apple": 0.9, "banana": 0.9}, "cup": {"mug": 0.9}, "jug": {"mug": 0.4}}


class Matcher:
    def fits(self, phrase, names):
        return [MEANINGS.get(phrase, {}).get(name, 0.0) for name in names]

    def likeness(self, text, others):
        return [float(text.split()[-1] == other.split()[-1]) for other in others]


def parse_of(reading):
    """A word with an underscore is said, and is in no phrase. A phrase in quotes is said once."""
    words, read, quoted = [], [], {}
    for part in re.split(r"(?:^| )(" + "|".join(map(re.escape, MARKS)) + r")(?= |$)", reading):
        part = part.strip()
        if part in MARKS or part in KEYWORDS:
            read.append(part)
        elif part:
            if not part.startswith("'") or part not in quoted:
                said = [Word(word.strip("_'"), "") for word in part.split()]
                quoted[part] = [
                    w for w, text in zip(said, part.split(), strict=True) if "_" not in text
                ]
                words += [*said, Word(",", "")]
            read += quoted[part]
    example = example_of(words or [Word("do", "")], read)
    roles = [dict.fromkeys(own, 1.0) for own in example.roles]
    return Parse(example.words, roles, example.nodes, dict.fromkeys(example.edges, 1.0))


class Written(InstructionReader):
    """The real reader, but for its models."""

    def __init__(self):
        super().__init__(self, Matcher(), lambda word: True)
        self._parses = {}

    def parse(self, words, named=()):
        return self._parses[tuple(word for word in words if word != ",")]

    def _words(self, text, scene):
        parse = parse_of(text)
        self._parses[tuple(word for word in parse.words if word != ",")] = parse
        self._parse.cache_clear()
        return parse.words


def outcome(reading, scene, reader=None):
    """Returns the conditions as one text, or the refusal's code, or its question."""
    try:
        return "; ".join(map(str, (reader or Written()).read(reading, scene)))
    except TaskError as error:
        return str(error) if str(error).endswith("?") else error.code
