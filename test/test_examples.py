"""The library, and plug-ins that pip has installed from another package."""

import os
import shutil
import sys

import pytest
from builders import small_world
from commands import rtp, run

from rtp_ros.support.paths import SHARE

EXAMPLES = SHARE / "examples"
LOW_BOX = """
format: 1
cupboard: {compartments: [{name: tray, size: [0.1, 0.1, 0.04]}]}
objects:
  - {colour: red, shape: box, size: [0.04, 0.04, 0.04], at: [0.45, -0.2, 0]}
"""
PUSHING = """
import sys
from rtp_ros import library as rtp

config = rtp.load_config().changed(model={"backend": "greedy"}, learning={"steps": 8})
with rtp.Reflection(config) as reflection, rtp.simulate(sys.argv[1]) as robot:
    agent, cancel = reflection._parts.agent(robot), rtp.Cancel()
    scene, goal = robot.observe(cancel), robot.simulation.world.goal
    picks = tuple(rtp.Pick("red box", grip) for grip in rtp.Grip)
    for failures in ((), picks):
        situation = rtp.Situation(scene, goal, failures)
        scored = agent.reflector.score(situation, agent.policy.propose(situation, 4, 0))
        print(type(max(scored, key=lambda candidate: candidate.score).action).__name__)

class Pusher:
    def propose(self, situation, count, seed):
        return [rtp.Use("push", "red box", "forward")]

steps, obedient = [], config.changed(planning={"min_score": 0})
with rtp.Reflection(obedient, policy=Pusher()) as reflection, rtp.simulate(sys.argv[1]) as robot:
    reflection.run(robot, conditions=["red box in tray"], max_steps=1, on_feedback=steps.append)
    print(steps[-1].step.verdict.outcome)
    print(robot.observe(cancel).objects[0].pose.x - scene.objects[0].pose.x)

sink = {"name": "sink", "x": [0.52, 0.6], "y": [-0.3, -0.1], "z": [0, 0.02]}
with rtp.simulate(sys.argv[1], config.changed(safety={"keep_out": [sink]})) as robot:
    push = rtp.Use("push", "red box", "forward")
    print(robot.execute(push, robot.observe(cancel), cancel).detail)
"""


@pytest.fixture(scope="module")
def with_plugin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(EXAMPLES / "plugin", folder / "source")
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--target", folder / "site"]
    done = run([sys.executable, "-m", "pip", "install", *options, source])
    assert done.returncode == 0, done.stderr
    path = os.pathsep.join([str(folder / "site"), str(SHARE), os.getenv("PYTHONPATH", "")])
    return os.environ | {"PYTHONPATH": path}


@pytest.mark.long
def test_a_planner_of_ones_own_gains_reflection_and_learning():
    done = run([sys.executable, EXAMPLES / "own_planner.py"], timeout=600)
    assert "pick blue box normally: failed" in done.stdout, done.stderr
    assert "success: True lessons: ['blue " in done.stdout


@pytest.mark.long
def test_a_new_skill_is_proposed_when_picks_fail_is_made_and_is_checked(with_plugin, write):
    done = run([sys.executable, "-c", PUSHING, write(LOW_BOX)], env=with_plugin)
    assert done.returncode == 0, done.stderr
    at_first, after_failures, outcome, moved_m, refusal = done.stdout.splitlines()
    assert (at_first, after_failures, outcome) == ("Pick", "Use", "succeeded")
    assert 0.04 < float(moved_m) < 0.08
    assert refusal == "the keep-out box 'sink' is in the way"


@pytest.mark.long
def test_a_suite_is_found_only_where_it_is_installed(with_plugin, write):
    world = write(small_world(), "two.yaml")
    assert rtp("bench", "first-look", world, env=with_plugin).stdout.split() == ["two", "2"]
    assert "invalid choice: 'first-look'" in rtp("bench", "first-look", world).stderr
