"""Where shipped data, caches and learned state live."""

import os
import time
from pathlib import Path

from rtp_ros.support.errors import UsageError

PACKAGE = Path(__file__).resolve().parents[1]


def _find_share() -> Path:
    in_wheel, in_checkout = PACKAGE / "share", PACKAGE.parent
    in_colcon = (prefix / "share" / "rtp_ros" for prefix in PACKAGE.parents)
    for folder in (in_wheel, in_checkout, *in_colcon):
        if (folder / "sim_worlds").is_dir():
            return folder
    raise ImportError(f"rtp_ros at {PACKAGE} was installed without its data files")


SHARE = _find_share()


def expanded(path: str, key: str) -> Path:
    """Returns a path with its `~` expanded. An error begins with `key`."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        meant = f"~/{path[1:]}"
        why = f"{path!r:.80} is in no user's home; did you mean {meant!r:.80}?"
        raise UsageError(f"{key}: {why}") from None


def _user_folder(override: str, xdg: str, default: str) -> Path:
    if os.environ.get(override):
        return expanded(os.environ[override], override).resolve()
    return Path(os.environ.get(xdg) or Path.home() / default) / "rtp_ros"


def cache_folder() -> Path:
    """Returns the folder for builds and other things that can be made again."""
    return _user_folder("RTP_CACHE", "XDG_CACHE_HOME", ".cache")


def home_folder() -> Path:
    """Returns the folder of learned state and episodes, with a subfolder for each deployment."""
    return _user_folder("RTP_HOME", "XDG_DATA_HOME", ".local/share")


def timestamp() -> str:
    """The time in UTC, for names of files and folders that sort by age."""
    return time.strftime("%Y%m%d-%H%M%S", time.gmtime())
