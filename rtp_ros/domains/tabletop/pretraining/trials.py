"""Plays pretraining's episodes in physics, side by side, and stores each as it ends."""

from __future__ import annotations

import functools
import pickle
import random
from collections.abc import Callable
from pathlib import Path

from rtp_ros.config.schema import Config
from rtp_ros.domains.tabletop.pretraining.episodes import Labelled, physical_trials
from rtp_ros.domains.tabletop.pretraining.scenes import pretraining_home, pretraining_world
from rtp_ros.support.files import write_whole
from rtp_ros.support.workers import run_all

_EPISODES, _HOME_EVERY = 115, 8


def gather_trials(
    config: Config,
    work: Path,
    seed: int,
    scale: float,
    progress: Callable[[str], None],
    workers: int,
    ray: str | None,
) -> list[Labelled]:
    """Returns every episode's trials, in order. It plays those that `work` does not hold yet."""
    files = [work / f"trials-{n}.pickle" for n in range(max(2, round(_EPISODES * scale)))]
    left = [episode for episode, file in enumerate(files) if not file.exists()]
    jobs = [functools.partial(_play, config, seed, episode) for episode in left]
    finishing = run_all(jobs, workers, ray)
    for done, (index, trials) in enumerate(finishing, len(files) - len(left) + 1):
        write_whole(files[left[index]], pickle.dumps(trials))
        if done % 10 == 0:
            progress(f"physics: episode {done} of {len(files)}")
    return [trial for file in files for trial in pickle.loads(file.read_bytes())]


def _play(config: Config, seed: int, episode: int) -> list[Labelled]:
    rng = random.Random(f"pretraining trial {episode} {seed}")
    world = (pretraining_world if (episode + 1) % _HOME_EVERY else pretraining_home)(rng)
    return physical_trials(world, rng, config)
