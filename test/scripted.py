"""Worlds written in a few words, and a hand that follows a script, for tests of the simulator."""

import numpy as np
import yaml

from rtp_ros.robot.drivers import Trajectory
from rtp_ros.robot.kinematics import Kinematics, ToolPose
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.truth import true_scene, unmet_placings
from rtp_ros.sim.world import load_world


def shape(name, kind="box", size=(0.04, 0.04, 0.06), colour="red", **more):
    return {"name": name, "shape": kind, "size": list(size), "colour": colour, **more}


def world_of(folder, *objects, goal=(), prepare=True, **more):
    text = yaml.safe_dump({"format": 1, "goal": list(goal), "objects": list(objects), **more})
    (folder / "world.yaml").write_text(text)
    return load_world(folder / "world.yaml", 1000, prepare)


def failing(simulation):
    return [str(c) for c in unmet_placings(simulation.world.goal, true_scene(simulation))]


class ScriptedHand:
    """Moves the simulated arm in straight lines, with no planner and no guard."""

    def __init__(self, world, arm):
        self.simulation, self._kinematics = Simulation(world, arm), Kinematics(arm)

    def move(self, x, y, z, yaw=None):
        """Goes straight there or, with a new `yaw`, by the shortest way in joint space."""
        path, shares = [self.simulation.state().positions], np.linspace(0, 1, 9)
        start, eased = self._kinematics.tool_pose(path[0]), (1 - np.cos(np.pi * shares[1:])) / 2
        if yaw is None:
            for share in eased:
                pose = (1 - share) * np.array(start[:3]) + share * np.array([x, y, z])
                path.append(self._kinematics.solve(ToolPose(*pose, start.yaw), path[-1]))
        else:
            end = self._kinematics.solve(*self._kinematics.facing(ToolPose(x, y, z, yaw), path[0]))
            path += [(1 - share) * path[0] + share * end for share in eased]
        speeds = np.gradient(path, shares, axis=0)
        speeds[-1] = 0
        self.simulation.follow(Trajectory(shares[1:], np.array(path[1:]), speeds[1:]))
        self.simulation.sleep(1.1)

    def grip(self, opening_m, force_n):
        self.simulation.grip(opening_m, force_n)
        self.simulation.sleep(1.0)

    def take(self, x, y, z, width_m, force_n, yaw=0.0):
        self.move(x, y, z + 0.15, yaw)
        self.move(x, y, z)
        self.grip(width_m - 0.003, force_n)
