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
from rtp_ros.sim.world import load_world
from rtp_ros.support.paths import home_folder, timestamp


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_world(parser)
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
    # The reader knows no states and the simulation has none, so such a goal is sent as conditions,
    # and only the skills' own results can say that it was met.
    has_states = any(condition.state for condition in world.goal)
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
