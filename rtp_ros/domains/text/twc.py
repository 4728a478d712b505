"""TextWorld Commonsense (Murugesan et al.), from TextWorldExpress, as a Gymnasium environment."""

from __future__ import annotations

import importlib.util
import shutil
from typing import Any

import gymnasium

from rtp_ros.support.errors import UsageError

LEVELS = {
    "easy": ("numLocations=1,numItemsToPutAway=1,includeDoors=0,limitInventorySize=0", 20),
    "default": ("numLocations=3,numItemsToPutAway=4,includeDoors=0,limitInventorySize=0", 50),
}
"""Each level's parameters, and its step limit."""
FOLDS = {"train": range(1000), "dev": range(10_000, 11_000), "test": range(20_000, 21_000)}
"""The seeds of each fold. No object is in two folds."""


def fold_of(seed: int) -> str:
    """The fold that a game belongs to."""
    for fold, seeds in FOLDS.items():
        if seed in seeds:
            return fold
    known = ", ".join(f"{seeds[0]}-{seeds[-1]} ({fold})" for fold, seeds in FOLDS.items())
    raise UsageError(f"TextWorld Commonsense has no game {seed}; its seeds are {known}")


def check_installed() -> None:
    """Raises unless the game can be run."""
    if importlib.util.find_spec("textworld_express") is None:
        how = "pip install textworld-express==1.1.0"
        raise UsageError(f"TextWorld Commonsense needs the twc extra: {how}")
    if not shutil.which("java"):
        how = "sudo apt-get install default-jre-headless"
        raise UsageError(f"TextWorld Commonsense needs Java, and none is on the PATH: {how}")


def placing(action: str) -> tuple[str, str] | None:
    """Returns the object and the place of a `put` action, or None for any other action."""
    thing, _, place = action.removeprefix("put ").rpartition(" in ")
    return (thing, place) if action.startswith("put ") else None


class Twc(gymnasium.Env[str, str]):
    """TextWorld Commonsense as a Gymnasium environment of strings.

    The seed chooses the game. The observation is the game's own room text and inventory.
    """

    def __init__(self, level: str = "default") -> None:
        check_installed()
        from textworld_express import TextWorldExpressEnv

        parameters, self._step_limit = LEVELS[level]
        self._game = TextWorldExpressEnv(envStepLimit=self._step_limit + 1)
        self._game.load("twc", parameters)
        self._steps = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Starts the game of this seed."""
        self._steps = 0
        return _shown(self._game.reset(seed=seed or 0, gameFold=fold_of(seed or 0))[1])

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Takes one action. A wrong placing has a negative reward."""
        _, reward, ended, state = self._game.step(action)
        self._steps += 1
        observation, info = _shown(state)
        return observation, reward, ended, self._steps >= self._step_limit, info

    def gold_path(self, seed: int) -> list[str]:
        """The game's own solution, from which pretraining data is labelled."""
        self._game.reset(seed=seed, gameFold=fold_of(seed), generateGoldPath=True)
        return list(self._game.getGoldActionSequence())

    def close(self) -> None:
        """Ends the Java process."""
        self._game.close()


def _shown(state: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    carried = ", ".join(line.strip() for line in state["inventory"].splitlines()[1:])
    info = {
        "task": state["taskDescription"],
        "actions": sorted(state["validActions"]),
        "is_success": state["tasksuccess"],
        "score": state["score"],
    }
    return f"{state['look'].strip()}\nInventory: {carried}", info
