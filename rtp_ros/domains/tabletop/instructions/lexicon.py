"""The words that grounding knows, beyond the names in a scene."""

from __future__ import annotations

from rtp_ros.domains.tabletop.state.scene import BOX, COLOURS, CYLINDER


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _synonyms(**groups: str) -> dict[str, str]:
    return {word: key for key, others in groups.items() for word in (key, *others.split())}


COLOUR_WORDS = {colour: colour for colour in COLOURS} | _synonyms(
    grey="gray silver", purple="violet lilac", cyan="turquoise teal aqua", blue="navy"
)
SHAPE_NOUNS = dict.fromkeys(words("box cube block brick carton cuboid crate"), BOX) | dict.fromkeys(
    words("cylinder can tube tin canister roll"), CYLINDER
)
SHAPE_ADJECTIVES = dict.fromkeys(words("square rectangular boxy cubic"), BOX) | dict.fromkeys(
    words("round cylindrical circular"), CYLINDER
)
GENERIC_NOUNS = words("one thing object item piece")
MASS_NOUNS = words("stuff mess clutter junk lot contents")
QUANTIFIERS = words("all every each everything anything whatever any both whole entire")
OTHERS = words("rest else other others remaining remainder left leftover leftovers")
PRONOUNS = words("it that this them those these they")
DETERMINERS = words("the a an my our your that this those these")
LINKS = words("that which is are of in")
FILLERS = words(
    "single last coloured colored colour color shaped shape you see can find number there here "
    "still just only also too of is are which in looking little lone damn nice"
)
CONJUNCTIONS = words("and or nor plus")
PACKAGING = words("tin can box jar bottle carton pack packet bag tub tube pot cup glass bar")

NUMBERS = {
    word: value
    for value, word in enumerate(
        ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1
    )
}
ORDINALS = {
    word: value
    for pair in (
        ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"),
        ("1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th"),
    )
    for value, word in enumerate(pair, 1)
}

SIZE_WORDS = _synonyms(
    large="larger largest big bigger biggest huge roomiest",
    small="smaller smallest little littlest tiny tiniest",
    tall="taller tallest",
    short="shorter shortest flat flattest",
    long="longer longest",
    wide="wider widest broad broadest fat fatter fattest thick thickest",
    narrow="narrower narrowest thin thinner thinnest slim slimmer slimmest skinny skinniest",
    deep="deeper deepest",
    shallow="shallower shallowest",
)
POSITION_WORDS = _synonyms(
    middle="centre center central mid",
    top="upper topmost",
    bottom="lower",
    back="rear",
    left="leftmost",
    right="rightmost",
)

BAYS = words("compartment slot section space cubby cubbyhole spot place bay cell shelf home")
"""Words for a compartment that mean any compartment when nothing names it."""
BAY_NOUNS = BAYS | words("bin drawer hole pocket nook tray niche rack partition area side hand")
PLACE_FILLERS = words("the my our your that this called named marked labelled labeled number of")
CUPBOARD_WORDS = words("cupboard cabinet closet storage shelves organiser organizer unit tray away")
TABLE_WORDS = words("table tabletop desk counter countertop bench workbench worktop surface")
CONTAINER_WORDS = words("container receptacle")
HAND_WORDS = words("hand gripper")
DIFFERENT = words("another different other")
ANY_PLACE = DIFFERENT | words(
    "a an any some one its their own free empty spare suitable available open proper separate "
    "whichever anywhere somewhere"
)

KNOWN = frozenset().union(
    COLOUR_WORDS, SHAPE_NOUNS, SHAPE_ADJECTIVES, GENERIC_NOUNS, MASS_NOUNS, QUANTIFIERS, OTHERS,
    FILLERS, NUMBERS, ORDINALS, SIZE_WORDS, POSITION_WORDS, BAY_NOUNS, PLACE_FILLERS,
    CUPBOARD_WORDS, TABLE_WORDS, HAND_WORDS, ANY_PLACE,
)  # fmt: skip


def stems(word: str) -> set[str]:
    """The word, and whatever it might be the plural of."""
    endings = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))
    return {word} | {
        word.removesuffix(plural) + singular
        for plural, singular in endings
        if word.endswith(plural) and len(word) > len(plural) + 1
    }


def number(word: str) -> int | None:
    return int(word) if word.isdecimal() else NUMBERS.get(word)


def plain(word: str) -> str:
    """One spelling for all the synonyms of a word in a place's name."""
    if value := number(word) or ORDINALS.get(word):
        return str(value)
    if word in SIZE_WORDS and not word.endswith("est"):
        return SIZE_WORDS[word]
    return POSITION_WORDS.get(word) or COLOUR_WORDS.get(word, word)
