"""States that are noted while a simulation runs, and rendered afterwards."""

import numpy as np

from rtp_ros.report.footage import FRAME_S
from rtp_ros.sim.recording import Recording, Sampler
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.world import load_world
from rtp_ros.support.paths import SHARE


def recorded(world, config):
    simulation, recording = Simulation(world, config.arm), Recording(world, config.arm)
    simulation.after_tick = Sampler(simulation, recording.add)
    return simulation, recording


def red_pixels(frame):
    red, green, blue = np.moveaxis(np.int16(frame), 2, 0)
    return int((red > 2 * np.maximum(green, blue) + 40).sum())


def test_only_what_moves_gets_a_frame_and_a_crushed_thing_looks_crushed(world, config):
    fragile = world(red="hidden: {fragile: true}")
    simulation, recording = recorded(fragile, config)
    simulation.sleep(10 * FRAME_S)
    assert len(recording.states) == 1
    simulation._collapse(fragile.scene.find("red box"))
    simulation.sleep(2 * FRAME_S)
    whole, *_, crushed = recording.frames()
    assert 0 < red_pixels(crushed) < 0.7 * red_pixels(whole)
    assert np.mean(whole) > 120


def test_the_camera_follows_a_mobile_base_and_sees_over_the_walls(config):
    home = load_world(SHARE / "sim_worlds" / "home.yaml")
    simulation, recording = recorded(home, config)
    for room in home.home.rooms[:2]:
        simulation.base.put(room.dock_pose)
        simulation.sleep(FRAME_S)
    # The arm is white, and stands in the same part of every frame.
    arms = [np.array(frame)[100:330, 250:400].min(axis=2) > 200 for frame in recording.frames()]
    assert len(arms) == 2 and all(arm.mean() > 0.05 for arm in arms)
