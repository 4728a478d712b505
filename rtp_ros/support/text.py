"""Text in any script, as people save and type it."""

from __future__ import annotations

import json
import unicodedata

from rtp_ros.support.errors import UsageError

JOINERS = "\u200c\u200d"
"""They are invisible, but belong to the spelling of Persian and Indic words."""

_TYPOGRAPHY = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2011",  # curly quotes, and hyphens
    "''\"\"--",
    "\u00ad\u200b\u200e\u200f\u2060\ufeff",  # invisible marks that come along with pasted text
)


def decoded(content: bytes, source: object) -> str:
    """Returns the text of a file in UTF-8 or UTF-16. An error begins with `source`."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{source}: line {line}: not readable text; save it as UTF-8") from error


def plain_words(text: str) -> str:
    """Returns the form in which names are compared: lower case, with plain quotes and spaces."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_TYPOGRAPHY).lower()).split())


def is_one_line(text: str) -> bool:
    """Returns whether the text has no line break and no other control character."""
    return all(letter.isprintable() or letter in JOINERS for letter in text)
