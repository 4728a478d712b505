"""Draws the README's picture from a run of the demo's world: `picture.py OUT.png`."""

import sys
import textwrap
from collections.abc import Sequence
from typing import NamedTuple
from unittest import mock

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from rtp_ros.bench.episodes import run_deployment
from rtp_ros.cli.demo import DEMO_WORLD
from rtp_ros.config.schema import Config, load_config
from rtp_ros.sim.camera import Camera
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.world import World, load_world

WIDTH, HEIGHT, CAPTION, GAP = 520, 400, 104, 6
LIFTED_M, BACKGROUND_M = 0.09, 4.0
INK, RED, GREEN, PURPLE = "#1e1e1e", "#be1e1e", "#14781e", "#7828a0"


class Moment(NamedTuple):
    hand_z: float
    qpos: np.ndarray


def play(config: Config, world: World) -> tuple[dict, list[list[Moment]]]:
    """Returns the episode, and the states that the world went through in each step."""
    moves: list[list[Moment]] = [[]]
    sleep, execute = Simulation.sleep, SimulatedCell.execute

    def watched_sleep(simulation: Simulation, seconds: float) -> None:
        sleep(simulation, seconds)
        data = simulation.data
        moves[-1].append(Moment(data.body(config.arm.tool_frame).xpos[2], data.qpos.copy()))

    def watched_execute(*arguments: object) -> object:
        moves.append([])
        return execute(*arguments)

    with (
        mock.patch.object(Simulation, "sleep", watched_sleep),
        mock.patch.object(SimulatedCell, "execute", watched_execute),
    ):
        (episode,) = run_deployment(config, "full", 0, [world])
    return episode, moves[1:]


def draw(config: Config, world: World, episode: dict, moves: list[list[Moment]]) -> Image.Image:
    """Shows the slip, the first try at the other slippery thing, and the last placing."""
    steps = episode["steps"]
    words = [step["action"].split() for step in steps]
    slip = next(at for at, step in enumerate(steps) if step["verdict"]["cause"] == "slipped")
    others = {name for name in world.bodies if world.hidden(name).slippery} - {words[slip][1]}
    other = next(at for at, own in enumerate(words) if own[0] == "pick" and own[1] in others)
    last = max(at for at, own in enumerate(words) if own[0] == "place")
    lessons = [(f"Lesson: {lesson.split(' (')[0]}.", PURPLE) for lesson in episode["lessons"]]

    simulation = Simulation(world, config.arm)
    camera = side_camera(simulation)
    picture = Image.new("RGB", (3 * WIDTH + 2 * GAP, HEIGHT + CAPTION), "white")
    for column, at in enumerate((slip, other, last)):
        left, step = column * (WIDTH + GAP), steps[at]
        picture.paste(
            view(simulation, camera, lifted(moves[at], LIFTED_M * (2 if at == last else 1))),
            (left, 0),
        )
        title = f"Step {at + 1}: {step['action']}" + ", at the first try" * (at == other)
        lines = [(title, INK), (step["verdict"]["critique"], GREEN if step["ok"] else RED)]
        write(picture, left, lines + lessons * (at == slip))
    camera.close()
    return picture


def lifted(move: Sequence[Moment], rise_m: float) -> Moment:
    """Returns the moment at which the hand has risen so far from its lowest point."""
    lowest = int(np.argmin([moment.hand_z for moment in move]))
    return next(own for own in move[lowest:] if own.hand_z > move[lowest].hand_z + rise_m)


def side_camera(simulation: Simulation) -> Camera:
    camera = Camera(simulation.model, simulation.world, (3 * WIDTH, 3 * HEIGHT))
    camera.view.type = mujoco.mjtCamera.mjCAMERA_FREE
    camera.view.lookat, camera.view.distance = (0.48, 0.0, 0.09), 1.0
    camera.view.azimuth, camera.view.elevation = 180, -38
    return camera


def view(simulation: Simulation, camera: Camera, moment: Moment) -> Image.Image:
    simulation.data.qpos = moment.qpos
    mujoco.mj_forward(simulation.model, simulation.data)
    camera.expose(simulation.data)
    colour, depth = camera.render()
    colour[depth > BACKGROUND_M] = 88, 98, 112
    return Image.fromarray(colour).reduce(3)


def write(picture: Image.Image, left: int, paragraphs: Sequence[tuple[str, str]]) -> None:
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(19)
    lines = [(line, colour) for text, colour in paragraphs for line in textwrap.wrap(text, 56)]
    for row, (line, colour) in enumerate(lines):
        pen.text((left + 6, HEIGHT + 5 + 24 * row), line, colour, font)


if __name__ == "__main__":
    setting = load_config(), load_world(DEMO_WORLD)
    draw(*setting, *play(*setting)).save(sys.argv[1], optimize=True)
