"""Gives a path a timing that respects the joints' velocity and acceleration limits."""

from __future__ import annotations

import math

import numpy as np
from scipy.interpolate import CubicSpline

from rtp_ros.robot.drivers import Array, Trajectory

_SAMPLE_S = 0.04


def time_path(
    path: Array,
    max_velocity: Array,
    max_acceleration: Array,
    max_rate: float = math.inf,
    max_ramp: float = math.inf,
) -> Trajectory:
    """Runs through evenly spaced waypoints from rest to rest, speeding up and down smoothly.

    `max_rate` and `max_ramp` bound the progress along the path, in paths per second and per
    second squared, which is how a straight line's Cartesian speed is limited.
    """
    curve = CubicSpline(np.linspace(0, 1, len(path)), path)
    slope = np.abs(curve(np.linspace(0, 1, 50), 1)).max(axis=0) + 1e-9
    ramp = min(max_ramp, float((max_acceleration / slope).min()))
    # A raised-cosine ramp peaks at pi/2 times its mean acceleration.
    rate = min(max_rate, float((max_velocity / slope).min()), math.sqrt(2 * ramp / math.pi))
    ramp_s = math.pi * rate / (2 * ramp)
    duration = 1 / rate + ramp_s

    def sample(times: Array) -> tuple[Array, Array, Array]:
        from_end = np.minimum(times, duration - times)
        angle = math.pi * np.minimum(from_end / ramp_s, 1)
        covered = rate * ramp_s * (angle - np.sin(angle)) / (2 * math.pi)
        covered += rate * np.maximum(from_end - ramp_s, 0)
        first_half = times <= duration / 2
        along = np.where(first_half, covered, 1 - covered)
        speed = (rate * (1 - np.cos(angle)) / 2)[:, None]
        speeding = (np.where(first_half, ramp, -ramp) * np.sin(angle))[:, None]
        tangent = curve(along, 1)
        return curve(along), tangent * speed, tangent * speeding + curve(along, 2) * speed**2

    # A curved path adds acceleration that the ramp did not plan for.
    accelerations = sample(np.linspace(0, duration, 400))[2]
    stretch = math.sqrt(max(1.0, float((np.abs(accelerations) / max_acceleration).max())))
    times = np.linspace(0, duration, max(3, math.ceil(duration * stretch / _SAMPLE_S)) + 1)[1:]
    positions, velocities, _ = sample(times)
    return Trajectory(times * stretch, positions, velocities / stretch)
