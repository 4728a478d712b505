"""Checks an arm's profile. MuJoCo is imported only when that is done."""

from rtp_ros.config.schema import Config


def check_arm(config: Config) -> None:
    """Raises unless the profile fits the URDF."""
    from rtp_ros.robot.description import position_limits, velocity_limits
    from rtp_ros.robot.fingers import Fingers

    velocity_limits(config.arm)
    position_limits(config.arm)
    Fingers(config.arm)
