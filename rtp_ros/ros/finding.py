"""One line of the doctor's report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """What was found out about one subject."""

    subject: str
    text: str
    remedy: str = ""
    """Empty if all is well."""
