"""The closed classes of words that code knows. Names and verbs are the models' business."""

from __future__ import annotations

import functools

from rtp_ros.domains.tabletop.state.scene import BOX, COLOURS, CYLINDER


def words(text: str) -> frozenset[str]:
    """Returns the set of words in a text."""
    return frozenset(text.split())


def _synonyms(**groups: str) -> dict[str, str]:
    return {word: key for key, others in groups.items() for word in (key, *others.split())}


NEGATIONS = words("not no never except excluding neither nor without avoid avoiding none instead")
CONDITIONALS = words("if unless otherwise provided whether")
SEQUENCERS = words("before after until beforehand afterwards")
SPATIAL = words(
    "under underneath beneath below above behind beside alongside near between outside opposite "
    "against atop adjacent"
)

COLOUR_WORDS = {colour: colour for colour in COLOURS} | _synonyms(
    grey="gray silver", purple="violet lilac", cyan="turquoise teal aqua", blue="navy"
)
SHAPE_NOUNS = dict.fromkeys(words("box cube block brick carton cuboid crate"), BOX) | dict.fromkeys(
    words("cylinder can tube tin canister roll"), CYLINDER
)
SHAPE_ADJECTIVES = dict.fromkeys(words("square rectangular boxy cubic"), BOX) | dict.fromkeys(
    words("round cylindrical circular"), CYLINDER
)
UNSEEN_TRAITS = words(
    "wooden wood metal metallic steel plastic ceramic cardboard leather wire gold golden bronze "
    "beige tan maroon dark light bright clear shiny striped patterned oval empty full dirty used "
    "old new spare heavy fragile delicate breakable slippery wet greasy open closed nice"
)
"""Adjectives that the camera cannot check."""
GENERIC_NOUNS = words("one thing object item piece something")
MASS_NOUNS = words("stuff mess clutter junk lot contents")
COLLECTIVES = words(
    "fruit food produce cutlery silverware stationery rubbish trash garbage litter laundry dairy "
    "clothing glassware crockery tableware hardware equipment jewellery jewelry makeup medicine"
)
QUANTIFIERS = words("all every each everything anything whatever both whole entire")
OTHERS = words("rest else other others another remaining remainder leftover leftovers")
PRONOUNS = words("it that this them those these they")
INDEFINITES = words("a an any some another either something")
ARTICLES = words("the a an any some my our your that this those these")
FILLERS = words(
    "single coloured colored colour color shaped shape you see find number there here still just "
    "only also too of is are which in looking lone damn same very what piece pieces"
)
CONJUNCTIONS = words("and or nor plus")
PACKAGING = words("tin can box jar bottle carton pack packet bag tub tube pot cup glass bar")
PORTIONS = PACKAGING - {"cup", "glass"} | words("set pair roll piece bunch stack head loaf")

_COUNTING = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
NUMBERS = {word: value for value, word in enumerate(_COUNTING, 1)} | {"couple": 2, "pair": 2}
ORDINALS = {
    word: value
    for row in ("first second third fourth fifth sixth seventh", "1st 2nd 3rd 4th 5th 6th 7th")
    for value, word in enumerate(row.split(), 1)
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
    top="upper topmost highest",
    bottom="lower lowest",
    back="rear far farthest furthest farther further",
    front="near nearest closest nearer closer",
    left="leftmost",
    right="rightmost",
)

BAYS = words("compartment slot section space cubby cubbyhole spot place bay cell home container")
"""Words for a compartment that mean any compartment when nothing names it."""
VESSELS = words("bin drawer hole pocket nook tray niche rack partition area side hand shelf box")
"""Words that may stand for a compartment whose name does not say what it is."""
LABELS = words("corner square medium main side end north south east west inner outer spare extra")
PLACE_FILLERS = ARTICLES | words("called named marked labelled labeled number of which is in on at")
STORAGE_WORDS = words("cabinet closet shelves shelf organiser organizer unit tray receptacle")
TABLE_WORDS = words("table tabletop desk counter countertop bench workbench worktop surface")
HAND_WORDS = words("hand gripper")
DIFFERENT = words("another different other")
ANY_PLACE = DIFFERENT | words(
    "a an any some one its their own free empty spare suitable available open proper separate "
    "whichever anywhere somewhere"
)

KNOWN = frozenset().union(
    COLOUR_WORDS, SHAPE_NOUNS, SHAPE_ADJECTIVES, GENERIC_NOUNS, MASS_NOUNS, QUANTIFIERS, OTHERS,
    FILLERS, NUMBERS, ORDINALS, SIZE_WORDS, POSITION_WORDS, BAYS, VESSELS, PLACE_FILLERS,
    STORAGE_WORDS, TABLE_WORDS, HAND_WORDS, ANY_PLACE, ("cupboard", "storage", "away", "last"),
)  # fmt: skip


@functools.lru_cache(10_000)
def stems(word: str) -> frozenset[str]:
    """Returns the word, and whatever it might be the plural of."""
    endings = (("s", ""), ("'s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"))
    return frozenset([word]) | {
        word.removesuffix(plural) + singular
        for plural, singular in endings
        if word.endswith(plural) and len(word) > len(plural) + 1
    }


def number(word: str) -> int | None:
    """Returns the number that a word says, if it does."""
    return int(word) if word.isdecimal() else NUMBERS.get(word)


def plain(word: str) -> str:
    """Returns one spelling for all the synonyms of a word in a place's name."""
    if value := number(word) or ORDINALS.get(word):
        return str(value)
    if word in SIZE_WORDS and not word.endswith("est"):
        return SIZE_WORDS[word]
    return POSITION_WORDS.get(word) or COLOUR_WORDS.get(word, word)
