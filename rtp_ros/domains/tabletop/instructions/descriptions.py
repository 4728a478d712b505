"""Takes a noun phrase apart: "red and blue boxes" is two descriptions, both plural."""

from __future__ import annotations

from dataclasses import dataclass, field

from rtp_ros.domains.tabletop.instructions import lexicon
from rtp_ros.domains.tabletop.instructions.selectors import Phrase
from rtp_ros.domains.tabletop.instructions.words import content, split
from rtp_ros.domains.tabletop.state.scene import BOX, CYLINDER, Scene, SceneObject


@dataclass
class Description:
    words: list[str] = field(default_factory=list)
    nouns: list[str] = field(default_factory=list)
    """Words for a shape, and words of objects' names, in the singular."""
    has_head: bool = False
    """Whether there is a noun, if only "thing"."""
    colour: str = ""
    size: str = ""
    index: int | None = None
    """Which of several twins."""
    count: int | None = None
    plural: bool = False
    other: bool = False
    unknown: bool = False
    whole: bool = False
    """Whether the nouns are all of an object's name."""
    sought: bool = False
    """Whether the words are the name of something that has not been seen."""
    fallbacks: list[Description] = field(default_factory=list)
    containers: frozenset[str] = frozenset()
    """Objects that are also places, and so are meant only where a noun of their name is said."""

    def __str__(self) -> str:
        return " ".join(self.words)

    @property
    def vague(self) -> bool:
        """Whether it would fit any object at all."""
        return not (self.nouns or self.colour or self.size or self.index or self.sought)


def name_parts(item: SceneObject) -> tuple[list[str], int]:
    """The words of an object's name, and its number among twins."""
    words = content(split(item.name))
    if len(words) > 1 and words[-1].isdecimal():
        return words[:-1], int(words[-1])
    return words, 1


def given_name(item: SceneObject) -> list[str]:
    """The words of a name such as "tea tin"; none for a name made of colour and shape."""
    words, _ = name_parts(item)
    return [] if words == [item.colour, item.shape] and item.shape in (BOX, CYLINDER) else words


def describe(phrase: Phrase, scene: Scene) -> list[Description]:
    names = sorted(filter(None, map(given_name, scene.objects)), key=len, reverse=True)
    name_words = {word for name in names for word in name}
    parts = [Description()]
    at = 0
    while at < len(phrase):
        name = next((name for name in names if _starts_with(phrase[at:], name)), [])
        word, following = phrase[at], phrase[at + 1 : at + 2]
        if name == [word] and word in lexicon.COLOUR_WORDS and _is_noun(following, name_words):
            name = []  # "orange box", beside an object that is named "orange"
        if not name and word in lexicon.CONJUNCTIONS:
            parts.append(Description())
        else:
            if _begins_another(parts[-1], word, bool(name)):
                parts.append(Description())
            if name:
                parts[-1].nouns += name
                parts[-1].has_head = True
                parts[-1].plural |= phrase[at + len(name) - 1] != name[-1]
            else:
                _add(parts[-1], word, name_words)
            parts[-1].words += phrase[at : at + (len(name) or 1)]
        at += len(name) or 1
    parts = [part for part in parts if part.words] or [Description(list(phrase), unknown=True)]
    _share_heads(parts)
    for part in parts:
        part.containers = frozenset(space.name for space in scene.containers)
    return parts


def _starts_with(phrase: Phrase, name: list[str]) -> bool:
    return len(phrase) >= len(name) and all(
        part in lexicon.stems(word) for part, word in zip(name, phrase, strict=False)
    )


def _is_noun(words: Phrase, name_words: set[str]) -> bool:
    nouns = {*lexicon.SHAPE_NOUNS, *lexicon.GENERIC_NOUNS, *lexicon.MASS_NOUNS, *name_words}
    return any(lexicon.stems(word) & nouns for word in words)


def _begins_another(part: Description, word: str, is_name: bool) -> bool:
    """Whether a comma must have stood here, as in "red box blue box and mug"."""
    if not part.words or part.words[-1] in lexicon.LINKS or part.words[-1] == "a":
        return False
    if word in lexicon.COLOUR_WORDS and not is_name:
        return part.has_head or bool(part.colour)
    opens = is_name or word in lexicon.SIZE_WORDS or word in ("my", "all", "both", "every")
    is_shapes = word not in lexicon.SHAPE_NOUNS and lexicon.stems(word) & set(lexicon.SHAPE_NOUNS)
    return part.has_head and (opens or bool(is_shapes and part.plural))


def _add(part: Description, word: str, name_words: set[str]) -> None:
    stems, number = lexicon.stems(word), lexicon.number(word)
    previous = part.words[-1] if part.words else ""
    if word in lexicon.COLOUR_WORDS:
        part.colour = lexicon.COLOUR_WORDS[word]
    elif word == "can" and previous == "you":
        pass
    elif number is not None and (part.nouns if word == "one" else part.has_head):
        if word != "one" or previous not in (*lexicon.SHAPE_ADJECTIVES, "shaped"):
            part.index = number
    elif word == "one" and not part.words:
        part.count, part.has_head = 1, True  # "one of the boxes" fits only if there is one
    elif number is not None and word != "one":
        part.count, part.plural = number, number > 1
    elif word in lexicon.SHAPE_ADJECTIVES and word not in name_words:
        part.nouns.append(lexicon.SHAPE_ADJECTIVES[word])
    elif word in lexicon.SIZE_WORDS:
        part.size = word
    elif word in lexicon.QUANTIFIERS:
        part.plural = True
        part.count = 2 if word == "both" and not part.words else part.count
    elif word in lexicon.OTHERS:
        part.other = True
        part.plural |= word not in ("other", "remaining", "left")
        part.unknown |= word == "left" and not (part.plural or part.has_head)
    elif word in lexicon.DETERMINERS or word in lexicon.LINKS:
        pass
    elif nouns := stems & {*name_words, *lexicon.SHAPE_NOUNS}:
        part.nouns.append(max(nouns, key=len))
        part.has_head = True
        part.plural |= word not in nouns
    elif stems & lexicon.GENERIC_NOUNS or word in lexicon.MASS_NOUNS:
        part.has_head = True
        part.plural |= word not in lexicon.GENERIC_NOUNS
    elif word in lexicon.ORDINALS:
        part.index = lexicon.ORDINALS[word]
    elif word not in lexicon.PRONOUNS and word not in lexicon.FILLERS:
        part.unknown = True


def _share_heads(parts: list[Description]) -> None:
    """A bare adjective takes the noun after it, or the quantifier of "anything red or blue"."""
    if len(parts) > 1 and parts[0].words[0] == "both":  # "both A and B" counts nothing
        parts[0].count = None
        parts[0].plural = parts[0].words[-1].endswith("s")
    for position, part in enumerate(parts):
        if part.has_head or part.vague:
            continue
        head = next((later for later in parts[position + 1 :] if later.has_head), None)
        if head is not None and (head.colour or head.size or head.index):
            part.nouns = part.nouns or head.nouns
            part.plural |= head.plural
            part.count = None
        elif position and not parts[position - 1].has_head:
            part.plural |= parts[position - 1].plural
