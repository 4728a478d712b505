"""Small scenes and records for the tests."""

from dataclasses import replace

from rtp_ros.domains.tabletop.monitor import PlainMonitor
from rtp_ros.domains.tabletop.state.actions import Go, Pick, parse_action
from rtp_ros.domains.tabletop.state.conditions import Condition
from rtp_ros.domains.tabletop.state.records import Situation
from rtp_ros.domains.tabletop.state.scene import (
    CUPBOARD,
    HAND,
    Compartment,
    Pose,
    Room,
    Scene,
    SceneObject,
    Size,
)
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.loop.records import Attempt, Experience, Report
from rtp_ros.support.paths import SHARE

DATA = SHARE / "test" / "data"
"""Samples of every stored format, as their release wrote them."""

DONE = Report(Outcome.SUCCEEDED)
SLIPPED = Report(Outcome.FAILED, Cause.SLIPPED, "it slipped")

SMALL_WORLD = """
format: 1
instruction: Put everything away.
cupboard:
  compartments:
    - {name: small, size: [0.06, 0.06, 0.05]}
    - {name: wide, size: [0.10, 0.10, 0.05]}
objects:
  - {colour: red, shape: box, size: [0.04, 0.04, 0.08]}
  - {colour: blue, shape: cylinder, size: [0.06, 0.06, 0.09]}
"""


def small_world(red="", small="", more=""):
    """The red box fits both compartments, and the blue cylinder only the wide one."""
    text = SMALL_WORLD.replace("0.08]}", f"0.08], {red}}}")
    return text.replace("0.06, 0.05]}", f"0.06, 0.05], {small}}}") + more


def thing(name, size, x=0.0):
    colour, shape = name.split()[:2]
    return SceneObject(name, colour, shape, Size(*size), Pose(x, 0.3))


SCENE = Scene(
    (thing("red box", (0.04, 0.04, 0.08)), thing("blue cylinder", (0.06, 0.06, 0.09), 0.2)),
    (Compartment("small", Size(0.06, 0.06, 0.05)), Compartment("wide", Size(0.1, 0.1, 0.05))),
)


def stow_all(scene=SCENE):
    return Situation(scene, tuple(Condition(item.name, CUPBOARD) for item in scene.objects))


def after(scene, action):
    return scene.moved(action.subject, HAND if isinstance(action, Pick) else action.place)


def play(*moves, scene=SCENE):
    """A trace. A move is an action's words, or those and the report of its failure."""
    trace = []
    for index, move in enumerate(moves):
        words, report = (move, DONE) if isinstance(move, str) else move
        action = parse_action(words)
        next_scene = after(scene, action) if report == DONE else scene
        trace.append(Attempt(index, stow_all(scene), action, report, next_scene))
        scene = next_scene
    return trace


def experiences(*moves, scene=SCENE, episode="episode"):
    trace = play(*moves, scene=scene)
    return [Experience(episode, a.situation, a.action, PlainMonitor().judge(a)) for a in trace]


def handled(episode, name, grip="normally", slips=False, size=(0.04, 0.04, 0.08), own_name=None):
    """The judged steps of one pick in an episode of its own."""
    item = thing(name, size)
    item = replace(item, name=own_name or name)
    scene, words = replace(SCENE, objects=(item,)), f"pick {item.name} {grip}"
    return experiences((words, SLIPPED) if slips else words, scene=scene, episode=str(episode))


HOME_FILE = SHARE / "sim_worlds" / "home.yaml"
_ROOMS = ("hall", "kitchen", "study")
_TABLES = ("hall table", "kitchen counter", "study table")
HOME = Scene(
    tuple(
        SceneObject(
            name, "red", "box", Size(0.04, 0.04, 0.08), Pose(x), _TABLES[at], room=_ROOMS[at]
        )
        for x, (name, at) in enumerate((("tea", 1), ("jam", 2), ("soap", 2)))
    ),
    (Compartment("crate", Size(0.1, 0.1, 0.05), room="hall"),),
    tuple(
        Room(name, table, tuple(other for other in _ROOMS if other != name))
        for name, table in zip(_ROOMS, _TABLES, strict=True)
    ),
    here="hall",
    searched=("hall",),
)


def goal_of(*texts):
    return tuple(map(Condition.parse, texts))


def after_all(scene, *moves):
    for move in moves:
        action = parse_action(move)
        moved = scene.entered(action.room) if isinstance(action, Go) else after(scene, action)
        scene = moved.continuing(scene)
    return scene


def play_at_home(scene, goal, *moves):
    trace = []
    for index, move in enumerate(moves):
        situation, scene = Situation(scene, goal), after_all(scene, move)
        trace.append(Attempt(index, situation, parse_action(move), DONE, scene))
    return trace
