"""Draws the README's picture from a run of the demo's world: `picture.py OUT.png`."""

import sys
import textwrap

import cv2
import mujoco
import numpy as np

from rtp_ros.bench.episodes import run_deployment
from rtp_ros.config.schema import load_config
from rtp_ros.sim.camera import Camera
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.world import DEFAULT_WORLD, load_world

WIDTH, HEIGHT = 520, 400
LIFTED_M = 0.17


def main(out: str) -> None:
    config, world = load_config(), load_world(DEFAULT_WORLD)
    lifts = record_lifts(config.arm.tool_frame)
    (episode,) = run_deployment(config, "full", 0, [world])
    steps = episode["steps"]
    slip = next(index for index, step in enumerate(steps) if not step["ok"])
    slipped = steps[slip]["action"].rsplit(" ", 1)[0]
    retry = next(i for i, s in enumerate(steps) if s["ok"] and s["action"].startswith(slipped))

    simulation = Simulation(world, config.arm)
    camera = Camera(simulation.model, world, (2 * WIDTH, 2 * HEIGHT))
    camera.view.type = mujoco.mjtCamera.mjCAMERA_FREE
    camera.view.lookat, camera.view.distance = (0.45, 0.03, 0.12), 1.05
    camera.view.azimuth, camera.view.elevation = 180, -32
    panels = []
    for index in (slip, retry, len(steps) - 1):
        simulation.data.qpos = lifts[index]
        mujoco.mj_forward(simulation.model, simulation.data)
        camera.expose(simulation.data)
        view = cv2.resize(camera.render()[0], (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
        panels.append(np.vstack([view[..., ::-1], caption(index, steps[index])]))
    camera.close()
    cv2.imwrite(
        out, np.hstack([np.pad(p, ((0, 0), (3, 3), (0, 0)), constant_values=255) for p in panels])
    )


def record_lifts(tool: str) -> list[np.ndarray]:
    """Fills a list with the world's state each time that the hand rises from a pick or a place."""
    lifts, sleep, was_low = [], Simulation.sleep, False

    def watched_sleep(simulation: Simulation, seconds: float) -> None:
        nonlocal was_low
        sleep(simulation, seconds)
        height = simulation.data.body(tool).xpos[2]
        if was_low and height > LIFTED_M:
            lifts.append(simulation.data.qpos.copy())
        was_low = height < LIFTED_M - 0.06 or (was_low and height <= LIFTED_M)

    Simulation.sleep = watched_sleep
    return lifts


def caption(index: int, step: dict) -> np.ndarray:
    title = f"Step {index + 1}, adapters v{step['adapter_version']}: {step['action']}"
    lines = [*textwrap.wrap(title, 52), *textwrap.wrap(step["verdict"]["critique"], 52)]
    image = np.full((110, WIDTH, 3), 255, np.uint8)
    for row, line in enumerate(lines):
        colour = (30, 30, 30) if line in title else (30, 120, 20) if step["ok"] else (30, 30, 190)
        cv2.putText(
            image, line, (6, 24 + 25 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 1, cv2.LINE_AA
        )
    return image


if __name__ == "__main__":
    main(sys.argv[1])
