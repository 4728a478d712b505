"""Scenes with poses, for the tests of relations and of the verbs that bring them about."""

from rtp_ros.domains.tabletop.state.scene import Compartment, Pose, Scene, SceneObject, Size


def block(name, x, y, z=0.0, size=(0.04, 0.04, 0.04), place="table"):
    colour, shape = name.split()[:2]
    return SceneObject(name, colour, shape, Size(*size), Pose(x, y, z), place)


def container(name, x, y, width, height):
    """A round one, as perception lists it: both as an object and as a compartment."""
    outer, floor = Size(width, width, height), Size(0.75 * width, 0.75 * width, height - 0.004)
    space = Compartment(name, floor, Pose(x, y, 0.004), several=True, outer=outer, is_round=True)
    return SceneObject(name, "white", "cylinder", outer, Pose(x, y)), space


def scene_of(*things):
    flat = [x for thing in things for x in (thing if isinstance(thing, tuple) else (thing,))]
    objects = tuple(x for x in flat if isinstance(x, SceneObject))
    return Scene(objects, tuple(x for x in flat if isinstance(x, Compartment)))


BOWL, PLATE = container("bowl", 0.45, 0.25, 0.14, 0.06), container("plate", 0.6, -0.3, 0.15, 0.02)
BIN = Compartment("bin", Size(0.1, 0.1, 0.05), Pose(0.3, -0.45))
