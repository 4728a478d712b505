"""Camera frames of height maps, drawn without the simulator."""

import numpy as np
from scipy.ndimage import binary_dilation

from rtp_ros.config.workcell import Workcell
from rtp_ros.perception.frame import Frame, Intrinsics, Mount

CELL = Workcell(table_x=(0.3, 0.7), table_y=(-0.3, 0.3))
OVERHEAD = Mount((0.5, 0.0, 0.9), (0.5**0.5, 0.5**0.5, 0.0, 0.0))
OBLIQUE = Mount((0.0, 0.0, 0.64), (-0.6686, 0.6686, -0.2302, 0.2302))
RED, BLUE, WHITE, GREY = (200, 30, 30), (30, 60, 210), (240, 240, 240), (150, 150, 150)
_LENS, _SHAPE = Intrinsics(450.0, 450.0, 240.0, 180.0), (360, 480)


def block(x, y, size, colour=RED, top=lambda x, y: 0.0):
    """A thing on the table. `top` adds to its height, by the offset from its centre."""

    def height(at_x, at_y):
        within = (abs(at_x - x) < size[0] / 2) & (abs(at_y - y) < size[1] / 2)
        return np.where(within, size[2] + top(at_x - x, at_y - y), 0.0)

    return height, colour


def bowl(x, y, diameter=0.16, height=0.06, floor=0.08, colour=WHITE):
    """A bowl with a flat floor of that diameter, 5 mm above the table, and a straight slope."""

    def surface(at_x, at_y):
        radii = np.hypot(at_x - x, at_y - y)
        profile = np.interp(radii, (floor / 2, diameter / 2 - 0.005), (0.005, height))
        return np.where(radii < diameter / 2, profile, 0.0)

    return surface, colour


def frame_of(*things, mount=OVERHEAD, noise_m=0.0005, highest_m=0.12):
    """Follows each pixel's ray down, a millimetre at a time, until it meets something."""
    rows, columns = np.indices(_SHAPE)
    optical = np.dstack([(columns - 240) / 450, (rows - 180) / 450, np.ones(_SHAPE)])
    rays = (optical @ mount.rotation().T).reshape(-1, 3)
    x, y, z = mount.position
    depth, rgb = -z / rays[:, 2], np.full((len(rays), 3), GREY, np.uint8)

    def meets(height, level, among):
        along = (level - z) / rays[among, 2]
        return height(x + along * rays[among, 0], y + along * rays[among, 1]) >= level

    for height, colour in things:
        near = np.zeros(len(rays), bool)
        for level in np.arange(0.002, highest_m, 0.012):
            near |= meets(height, level, slice(None))
        near = np.flatnonzero(binary_dilation(near.reshape(_SHAPE), iterations=8))
        for level in np.arange(0.001, highest_m, 0.001):
            hit = near[meets(height, level, near)]
            hit = hit[(level - z) / rays[hit, 2] < depth[hit]]
            depth[hit], rgb[hit] = (level - z) / rays[hit, 2], colour
    depth += np.random.default_rng(0).normal(0, noise_m, depth.shape)
    return Frame(rgb.reshape(*_SHAPE, 3), depth.reshape(_SHAPE).astype(np.float32), _LENS, mount)
