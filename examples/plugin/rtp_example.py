"""One plug-in of each kind."""

import math

from rtp_ros import library as rtp

HEADINGS = {"forward": 0.0, "left": math.pi / 2, "back": math.pi, "right": -math.pi / 2}
RUN_UP_M, PUSH_M, HEIGHT_M = 0.05, 0.05, 0.02


class Push(rtp.Skill):
    """Slides a low thing along the table, away from a neighbour that keeps the hand from it."""

    def ways(self, item, scene):
        return HEADINGS if item.place.endswith("table") else ()

    def stroke(self, item, way):
        along = rtp.Pose(item.pose.x, item.pose.y, item.pose.z + HEIGHT_M, HEADINGS[way])
        edge = -item.size.length / 2
        return [along.carrying(rtp.Pose(x)) for x in (edge - RUN_UP_M, edge + PUSH_M)]

    def promise(self, item, way, situation):
        picks = [action for action in situation.failures if isinstance(action, rtp.Pick)]
        return 0.6 if any(pick.subject == item.name for pick in picks) else 0.02


class Greedy(rtp.Backend):
    """The local model, but it always proposes its favourites."""

    def policy(self, planning):
        return super().policy(planning.model_copy(update={"temperature": 0.01, "exploration": 0}))


def first_look(config, options):
    """How many objects the camera finds in each world."""
    found = {}
    for file in options.files:
        with rtp.simulate(file, config) as robot:
            found[file.stem] = len(robot.observe(rtp.Cancel()).objects)
    return {"summary": found}
