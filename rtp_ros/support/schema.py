"""The base of every section of a file, and the way in which a setting is declared."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    """A part of a file. Unknown keys and numbers that are not finite are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def setting(default: Any, description: str, **bounds: Any) -> Any:
    """Declares a setting with its default, its bounds, and its description for the manual."""
    return Field(default, description=description, **bounds)
