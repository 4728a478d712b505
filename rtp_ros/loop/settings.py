"""The settings of the method, each declared once with its type, range and meaning."""

from typing import Literal

from rtp_ros.support.schema import Section, setting


class Planning(Section):
    """The `planning` section: how candidates are sampled, and when a goal is given up."""

    candidates: int = setting(4, "Distinct actions proposed for each step.", ge=1, le=64)
    temperature: float = setting(1.25, "Sampling temperature of the policy.", ge=0.01, le=10)
    exploration: float = setting(0.2, "Share of the sampling mass that is uniform.", ge=0, le=1)
    working_memory: bool = setting(True, "Tell the models what has failed in this episode.")
    hindsight_every: int = setting(5, "Steps between reviews; 0 for no hindsight.", ge=0, le=1000)
    good_score: float = setting(25.0, "Score every action if no proposal gets this.", ge=0, le=100)
    min_score: float = setting(4.0, "Give up when no action scores this much.", ge=0, le=100)
    patience: int = setting(14, "Give up after this many steps without progress.", ge=2, le=1000)
    max_steps: int = setting(100, "Step limit of a goal that names none.", ge=1, le=65535)
    seed: int = setting(0, "Seeds sampling, and a simulation's layout and noise.", ge=0, le=2**31)


class Learning(Section):
    """The `learning` section: what is learned at test time, and how long it is kept."""

    enabled: bool = setting(True, "Learn from judged steps.")
    weights: bool = setting(True, "Train the heads and the adapters.")
    lessons: bool = setting(True, "Keep lessons, and give them to the models.")
    meaning: bool = setting(True, "Generalise by what named things are. It takes two more models.")
    retest_after: int = setting(
        2, "Episodes before a lesson on a harmless failure is retested; 0 for never.", ge=0, le=1000
    )
    scope: Literal["deployment", "episode"] = setting(
        "deployment", "How long the adapters last: for the deployment, or for one episode."
    )
    wait: bool = setting(False, "Wait for each update; otherwise train while the arm moves.")
    rate: float = setting(4e-3, "No effect: updates are solved in closed form.", ge=1e-6, le=0.1)
    steps: int = setting(56, "No effect, likewise.", ge=1, le=1000)
    replay: int = setting(400, "How many of the newest judged steps are kept.", ge=10, le=100_000)
    shared: str = setting(
        "", "The namespace of another stack, whose learner this one uses in place of its own."
    )
