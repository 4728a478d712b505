"""Start a simulated stack, send the world's instruction, show each step, and stop."""

import argparse
import contextlib
import os
import time

from rtp_ros.cli import options, watching
from rtp_ros.domains.tabletop.learning import lesson_file
from rtp_ros.install.extras import ensure_extra
from rtp_ros.install.interfaces import enter_ros, stack_interfaces
from rtp_ros.install.system import ensure_display
from rtp_ros.loop.records import Feedback, Phase
from rtp_ros.report.episodes import Episode, read_episodes
from rtp_ros.report.page import write_page
from rtp_ros.report.results import truth_json
from rtp_ros.ros.stack import ISOLATED_DISCOVERY, NODES, absolute_namespace
from rtp_ros.sim.world import World, load_world
from rtp_ros.support.paths import SHARE, home_folder, timestamp

DEMO_WORLD = SHARE / "sim_worlds" / "everyday.yaml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    options.add_world(parser)
    parser.set_defaults(world=DEMO_WORLD)
    options.add_viewer(parser)
    watching.add_video(parser)
    watching.add_rerun(parser)
    options.add_json(parser)
    options.add_config(parser)
    # In a namespace of its own, the demo's goal can reach no other stack.
    options.add_namespace(parser, f"/rtp_demo_{os.getpid()}")


def run(arguments: argparse.Namespace) -> int:
    """Runs the demo. The status is 0 if its goal was met, as perceived and in truth."""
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
    if arguments.rerun:
        ensure_extra("rerun", "--rerun")
    enter_ros(stack_interfaces(bool(world.home), bool(config.skills)))
    from rtp_ros.cli.display import Display
    from rtp_ros.ros.bridge.states import following
    from rtp_ros.ros.processes import running
    from rtp_ros.sim.recording import Recording
    from rtp_ros.sim.truth import SETTLING_S
    from rtp_ros.srv import GroundTruth

    recording = Recording(world, config.arm)

    def on_feedback(feedback: Feedback) -> None:
        display.show_feedback(feedback)
        if feedback.phase == Phase.STEP_DONE:
            recording.end_step()

    with (
        contextlib.ExitStack() as view,
        running(NODES, config, arguments.world, namespace, arguments.viewer) as (nodes, client),
        following(namespace, recording) if arguments.video else contextlib.nullcontext(),
    ):
        view.enter_context(watching.live_view(arguments.rerun, nodes.config_file, namespace))
        display = Display(news=client._lessons.news)
        display.show_hidden(hidden_properties(world))
        display.show_instruction(instruction)
        with nodes.watching():
            result = client.run(instruction, conditions=conditions, on_feedback=on_feedback)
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
    episodes, video = read_episodes(folder), None
    if arguments.video:
        from rtp_ros.report.video import write_video

        print(f"Rendering {len(recording.states)} frames to {arguments.video}", flush=True)
        # Only the deployment's record has the lessons, but a full disk may have lost it.
        told = episodes[0] if episodes else Episode.model_validate(episode)
        told = told.model_copy(update={"success": is_met and result.success})
        video = write_video([(told, recording.footage())], arguments.video)
        options.write_json(
            arguments.json, {"episodes": [episode]} | video.as_results(arguments.json)
        )
        video.keep_in(folder)
    if episodes:
        write_page(episodes, deployment, folder / "report.html", video=video)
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
