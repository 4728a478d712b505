"""Enlarges an image publisher's shared memory in Fast DDS, which by default is too small."""

import os
from collections.abc import Mapping

from rtp_ros.support.paths import SHARE

_PROFILE = str(SHARE / "config" / "fastdds.xml")
_IN_JAZZY, _AFTER_JAZZY = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"


def camera_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """Returns the variables that give an image publisher our Fast DDS profile.

    It returns none if the user has configured the transports.
    """
    if any(map(environment.get, (_IN_JAZZY, _AFTER_JAZZY, "FASTDDS_BUILTIN_TRANSPORTS"))):
        return {}
    return {_variable(environment): _PROFILE}


def lost_images_remedy() -> str:
    """Returns the advice for a camera whose best-effort images do not arrive."""
    setting = f"{_variable(os.environ)}={_PROFILE}"
    return f"Best effort loses large images: have it publish reliably, or start it with {setting}"


def _variable(environment: Mapping[str, str]) -> str:
    return _IN_JAZZY if environment.get("ROS_DISTRO") == "jazzy" else _AFTER_JAZZY
