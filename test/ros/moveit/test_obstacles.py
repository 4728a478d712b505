"""A planning scene's shapes as obstacles. Plain objects stand in for its messages."""

import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation
from trimesh import creation

from rtp_ros.config.schema import Safety
from rtp_ros.domains.tabletop.state.actions import Grip, Pick, Place
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.outcomes import Cause, Outcome
from rtp_ros.perception.frame import SAME_PLACE, Mount
from rtp_ros.ros.moveit.obstacles import obstacles_of
from rtp_ros.sim.cell import SimulatedCell

BOX, SPHERE, CYLINDER, CONE = 1, 2, 3, 4
LEVEL = Rotation.identity()


def point(at):
    return Fields(**dict(zip("xyz", at, strict=True)))


def pose(at=(0, 0, 0), turn=LEVEL):
    quaternion = dict(zip("xyzw", turn.as_quat(), strict=True))
    return Fields(position=point(at), orientation=Fields(**quaternion))


def boxes_of(shape, at=(0, 0, 0), turn=LEVEL, frame=SAME_PLACE, table_z=0.0):
    """A shape is a mesh, a plane's four numbers, or a primitive's type and dimensions."""
    lists = ("primitives", "primitive_poses", "meshes", "mesh_poses", "planes", "plane_poses")
    thing = Fields(id="thing", pose=pose(at), **{name: [] for name in lists})
    if isinstance(shape, trimesh.Trimesh):
        faces = [Fields(vertex_indices=face) for face in shape.faces]
        thing.meshes = [Fields(vertices=list(map(point, shape.vertices)), triangles=faces)]
        thing.mesh_poses = [pose(turn=turn)]
    elif len(shape) == 4:
        thing.planes, thing.plane_poses = [Fields(coef=shape)], [pose(turn=turn)]
    else:
        thing.primitives = [Fields(type=shape[0], dimensions=shape[1])]
        thing.primitive_poses = [pose(turn=turn)]
    return obstacles_of(thing, frame, table_z, Safety().workspace)


def distances(points, boxes):
    """From each point to the nearest box."""
    each = []
    for box in boxes:
        local = Rotation.from_euler("z", -box.pose.yaw).apply(np.subtract(points, box.pose[:3]))
        outside = np.abs(local - (0, 0, box.size.z / 2)) - np.array(box.size) / 2
        each.append(np.linalg.norm(outside.clip(0), axis=-1))
    return np.min(each, axis=0)


def test_an_upright_box_is_itself_in_the_base_frame():
    frame = Mount((0.1, 0.0, -0.5), tuple(Rotation.from_euler("z", math.pi / 2).as_quat()))
    lying = Rotation.from_euler("xz", [math.pi / 2, 0.3])
    (box,) = boxes_of((BOX, [0.4, 0.2, 0.1]), (0.3, -0.4, 0.7), lying, frame)
    assert (*box.pose[:3], box.size.z) == pytest.approx((0.5, 0.3, 0.1, 0.2), abs=1e-5)
    assert sorted(box.size[:2]) == pytest.approx([0.1, 0.4], abs=1e-5)
    assert math.remainder(box.pose.yaw - 0.3, math.pi / 2) == pytest.approx(0, abs=1e-5)
    assert box.name == "MoveIt's 'thing'"


SHAPES = {
    "a plank": ((BOX, [1.0, 0.2, 0.02]), creation.box([1.0, 0.2, 0.02])),
    "a ball": ((SPHERE, [0.15]), creation.icosphere(3, 0.15)),
    "a pole": ((CYLINDER, [1.0, 0.03]), creation.cylinder(0.03, 1.0)),
    "a cone": ((CONE, [0.3, 0.1]), creation.cone(0.1, 0.3).apply_translation((0, 0, -0.15))),
    "a ring": (creation.torus(0.3, 0.03), creation.torus(0.3, 0.03)),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_tilted_shape_is_covered_whole_and_closely(name):
    (shape, truth), at, turn = SHAPES[name], (0.5, 0.1, 0.7), Rotation.from_rotvec([0.3, 0.7, 0.4])
    boxes = boxes_of(shape, at, turn)
    surface, faces = trimesh.sample.sample_surface(truth, 3000, seed=0)
    assert distances(turn.apply(surface) + at, boxes).max() < 0.005
    clear = turn.apply(surface + 0.1 * truth.face_normals[faces]) + at
    assert distances(clear, boxes).min() > 0


def test_a_mesh_of_a_shelf_stays_open():
    boards = [([0.3, 0.8, 0.02], (0, 0, z)) for z in (0.1, 0.35, 0.6)]
    boards += [([0.3, 0.02, 0.6], (0, y, 0.32)) for y in (-0.4, 0.4)]
    boards += [([0.02, 0.8, 0.6], (0.15, 0, 0.32))]
    shelf = trimesh.util.concatenate([creation.box(s).apply_translation(p) for s, p in boards])
    turn, at = Rotation.from_euler("z", 0.5), np.array([0.7, 0, 0])
    probes = turn.apply([(0, 0, 0.38), (0, 0.37, 0.2), (0, 0, 0.36)]) + at
    assert distances(probes, boxes_of(shelf, at, turn)) == pytest.approx([0.02, 0.02, 0], abs=0.01)


def test_a_wall_is_avoided_and_their_table_and_floor_are_ours():
    (wall,) = boxes_of([0, 2, 0, -1])
    assert distances([(1.5, 0.5, 1.5), (0, 0.4, 0.3)], [wall]) == pytest.approx([0, 0.1], abs=0.002)
    table = (BOX, [2.0, 2.0, 0.1])
    assert boxes_of([0, 0, 1, 0.7]) == boxes_of(table, (0, 0, -0.04)) == []
    (raised,) = boxes_of(table, (1.3, 0, 0.26), table_z=0.3)
    assert 0.29 < raised.pose.z + raised.size.z < 0.3


@pytest.mark.parametrize("shape", [(9, [0.1]), (BOX, [0.1]), (SPHERE, [math.nan]), [0, 0, 0, 1]])
def test_a_shape_that_cannot_be_avoided_is_never_skipped(shape):
    with pytest.raises(ValueError, match=r"^it"):
        boxes_of(shape)


def test_the_executor_names_an_unseen_obstacle_and_blames_it_on_no_thing(config, world):
    with SimulatedCell(world(), config) as cell:
        scene, checker = cell.observe(Cancel()), cell.executor.planner.checker
        assert cell.execute(Pick("red box", Grip.NORMAL), scene, Cancel()).outcome == "succeeded"
        scene, place = cell.observe(Cancel()), Place("red box", "wide")
        x, y, *_ = scene.compartment("wide").pose
        checker.avoid(boxes_of((BOX, [0.2, 0.2, 0.01]), (x, y, 0.07)))
        report = cell.execute(place, scene, Cancel())
        assert (report.outcome, report.cause) == (Outcome.REFUSED, Cause.OBSTRUCTED)
        assert "MoveIt's 'thing'" in report.detail
        checker.avoid([])
        assert cell.execute(place, scene, Cancel()).outcome == Outcome.SUCCEEDED
