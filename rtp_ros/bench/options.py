"""What `rtp bench` was asked for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rtp_ros.support.errors import UsageError

_FILMED = ("worlds", "cupboard", "shelf", "surprises", "household", "libero", "gym", "twc")


@dataclass(frozen=True)
class SuiteOptions:
    """A suite is a function of a config and these, which returns JSON with a `summary`."""

    suite: str
    files: tuple[Path, ...] = ()
    methods: tuple[str, ...] = ()
    seeds: range | None = None
    workers: int = 1
    json: Path | None = None
    tuning: bool = False
    long: bool = False
    steps: int | None = None
    episodes: int | None = None
    level: str | None = None
    show_prompts: bool = False
    physics: bool = False
    repeated: bool = False
    tasks: tuple[int, ...] = ()
    install: bool = False
    ray: str | None = None
    video: Path | None = None

    def allow(self, *flags: str, files: float = 0, methods: float = 1) -> None:
        """Refuses whatever else was given, lest it be silently ignored."""
        given = {"tuning": self.tuning, "long": self.long, "steps": self.steps is not None}
        given |= {"episodes": self.episodes is not None, "level": self.level is not None}
        given |= {"show_prompts": self.show_prompts, "physics": self.physics}
        given |= {"repeated": self.repeated, "tasks": bool(self.tasks), "install": self.install}
        given |= {"ray": self.ray is not None}
        unused = [
            f"--{x.replace('_', '-')}" for x, there in given.items() if there and x not in flags
        ]
        unused += [str(self.files[-1])] if len(self.files) > files else []
        unused += [f"--method {self.methods[-1]}"] if len(self.methods) > methods else []
        if unused:
            raise UsageError(f"the {self.suite} suite has no use for {unused[0]}")

    def check_video(self) -> None:
        """Refuses `--video` unless the suite plays episodes that have a scene or an observation."""
        has_physics = self.suite == "meaning" and self.physics
        if self.video and not (has_physics or (self.suite in _FILMED and not self.repeated)):
            which = f"{self.suite} suite{' with --repeated' * self.repeated}"
            others = f"{', '.join(_FILMED)}, and meaning with --physics"
            raise UsageError(f"the {which} has no scene for --video; these do: {others}")

    def films(self, seed: int, seeds: Sequence[int]) -> bool:
        """Whether a seed is in the video. A whole suite would take hours to render and watch."""
        return self.video is not None and (self.seeds is not None or seed == seeds[0])

    @property
    def method(self) -> str:
        """Returns the first method that was named, or `full`."""
        return self.methods[0] if self.methods else "full"
