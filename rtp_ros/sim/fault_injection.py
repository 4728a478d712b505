"""The quirks and faults of real drivers, which the bridge can imitate while it runs."""

from typing import Literal

from rtp_ros.support.schema import Section, setting

Controller = Literal["healthy", "inactive", "reflex", "early_success", "silent"]


class FaultInjection(Section):
    """The faults that the bridge imitates. Each field is one of its live parameters."""

    controller: Controller = setting(
        "healthy", "Or `inactive`, `reflex`, `early_success`, or `silent`, which never answers."
    )
    speed_slider: float = setting(1.0, "Stretches trajectories, as a UR's does.", ge=0, le=1)
    joint_state_repeats: int = setting(1, "Messages in each 10 ms; 0 for none.", ge=0, le=10)
    untidy_joint_states: bool = setting(False, "Shuffled, split in two, and with NaN velocities.")
    camera: Literal["healthy", "silent", "stuck"] = setting(
        "healthy", "Or `silent`, or `stuck`, which sends one image with ever newer stamps."
    )
    untidy_images: bool = setting(
        False, "`bgr8` and `32FC1`, with padded rows, NaN holes and unequal stamps."
    )
    camera_clock_s: float = setting(0.0, "How far the camera's clock is ahead.", ge=-1e6, le=1e6)
    best_effort_images: bool = setting(False, "Read when the bridge is activated.")
