"""Draws the manual's picture of the example home: `home_picture.py OUT.png`."""

import sys

import cv2
import mujoco
import numpy as np

from rtp_ros.config.schema import load_config
from rtp_ros.sim.camera import Camera
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.world import load_world
from rtp_ros.support.paths import SHARE

WIDTH, HEIGHT = 560, 440
VIEWS = (((3.3, 3.0, 0.6), 10.0, 90, -72), ((5.6, 4.7, 1.05), 2.9, 28, -38))
"""The point looked at, its distance, the azimuth and the elevation."""


def main(out: str) -> None:
    world = load_world(SHARE / "sim_worlds" / "home.yaml")
    simulation = Simulation(world, load_config().arm)
    assert simulation.base and world.home
    simulation.base.put(world.home.room("pantry").dock_pose)
    simulation.sleep(0.1)
    simulation.model.vis.map.zfar = 30
    camera, panels = Camera(simulation.model, world, (2 * WIDTH, 2 * HEIGHT)), []
    view = camera.view
    view.type = mujoco.mjtCamera.mjCAMERA_FREE
    for where in VIEWS:
        view.lookat, view.distance, view.azimuth, view.elevation = where
        camera.expose(simulation.data)
        panels.append(cv2.resize(camera.render()[0], (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA))
    cv2.imwrite(out, np.hstack(panels)[..., ::-1])


if __name__ == "__main__":
    main(sys.argv[1])
