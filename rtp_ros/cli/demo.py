"""Start a simulated stack, send the world's instruction, show each step, and stop."""

import argparse
import os
import time

from rtp_ros.cli import options
from rtp_ros.domains.tabletop.learning import lesson_file
from rtp_ros.install.interfaces import enter_ros
from rtp_ros.install.system import ensure_display
from rtp_ros.report.episodes import read_episodes
from rtp_ros.report.page import write_page
from rtp_ros.report.results import truth_json
from rtp_ros.ros.stack import ISOLATED_DISCOVERY, NODES, absolute_namespace
from rtp_ros.sim.world import World, load_world
from rtp_ros.support.paths import SHARE, home_folder, timestamp

DEMO_WORLD = SHARE / "sim_worlds" / "everyday.yaml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_world(parser)
    parser.set_defaults(world=DEMO_WORLD)
    options.add_viewer(parser)
    options.add_json(parser)
    options.add_config(parser)
    # In a namespace of its own, the demo's goal can reach no other stack.
    options.add_namespace(parser, f"/rtp_demo_{os.getpid()}")


def run(arguments: argparse.Namespace) -> int:
    deployment = f"demo-{timestamp()}-{os.getpid()}"
    unattended = {"safety": {"confirm": False}, "workcell": {"compartments": ()}, "home": None}
    config = options.config_from(arguments).changed(deployment=deployment, **unattended)
    world = load_world(arguments.world, config.planning.seed)
    # The reader and the simulation know no states but a drawer's. A goal with another is sent as
    # conditions, and only the skills' own results can say that it was met.
    drawers = {drawer.name for drawer in world.workcell.drawers}
    has_states = any(own.state and own.subject not in drawers for own in world.goal)
    instruction, conditions = world.file.instruction, [str(c) for c in world.goal if has_states]
    namespace = absolute_namespace(arguments.namespace)
    if arguments.viewer:
        ensure_display()
    os.environ.update(ISOLATED_DISCOVERY)
    enter_ros()
    from rtp_ros.cli.display import Display
    from rtp_ros.ros.processes import running
    from rtp_ros.sim.truth import SETTLING_S
    from rtp_ros.srv import GroundTruth

    with running(NODES, config, arguments.world, namespace, arguments.viewer) as (nodes, client):
        display = Display(news=client._lessons.news)
        display.show_hidden(hidden_properties(world))
        display.show_instruction(instruction)
        with nodes.watching():
            result = client.run(
                instruction, conditions=conditions, on_feedback=display.show_feedback
            )
        episode = {"method": "full", "seed": config.planning.seed, **display.show_result(result)}
        time.sleep(SETTLING_S)
        truth = client.call(GroundTruth, "sim/ground_truth")

    is_met = truth.success and (result.success or not has_states)
    episode |= truth_json(is_met, dict(zip(truth.names, truth.places, strict=True)))
    options.write_json(arguments.json, {"episodes": [episode]})
    if is_met != result.success:
        print(f"In truth, the world's goal is {'met' if is_met else 'not met'}.")
    folder = home_folder() / deployment
    if (lessons := folder / lesson_file.NAME).exists():
        for entry in lesson_file.read_lessons(lessons).lessons:
            print(f"Lesson: {entry.lesson} ({entry.evidence})")
    print(f"The episode, the logs and what was learned are in {folder}")
    if episodes := read_episodes(folder):
        write_page(episodes, deployment, folder / "report.html")
        print(f"See each step at {(folder / 'report.html').as_uri()}")
    return 0 if is_met and result.success else 1


def hidden_properties(world: World) -> list[str]:
    """Returns what the user is told of the objects, and the robot is not: `soap is slippery`."""
    return [
        f"{name} is {quality}"
        for name in world.bodies
        for quality, has_it in world.hidden(name)
        if has_it
    ]
