"""What rviz and MoveIt accept in a URDF, and MuJoCo would not."""

import numpy as np
import pytest
import trimesh
from arms import INERTIA, LOOK, box, config_for, joint, link, solid, urdf

from rtp_ros.robot.collision import CollisionChecker
from rtp_ros.robot.description import load_spec, position_limits, velocity_limits
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.kinematics import Kinematics
from rtp_ros.robot.urdf.meshes import convex_solids, drawn_surface, read_triangles
from rtp_ros.support.errors import UsageError

FOOT, SAME = '<box size=".1 .1 .04"/>', np.ones(3)
COLLADA = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.001"/><up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="12">0 0 0 10 0 0 0 20 0 0 0 30</float_array><technique_common>
<accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles count="4">
<input semantic="VERTEX" source="#v" offset="0"/><p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles></mesh>
</geometry></library_geometries><library_visual_scenes><visual_scene id="s"><node id="n">
<translate>100 0 0</translate><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RTP_CACHE", str(tmp_path / "cache"))


def collisions(config, positions=LOOK):
    return CollisionChecker(config, Fingers(config.arm)).collisions(np.array(positions), 0.08)


def test_collada_keeps_its_unit_and_its_nodes_but_not_its_up_axis(tmp_path):
    (tmp_path / "foot.DAE").write_text(COLLADA)
    (hull,) = convex_solids(tmp_path / "foot.DAE", np.array([1, -1, 1]))
    assert np.allclose(trimesh.load(hull).bounds, [[0.1, -0.02, 0], [0.11, 0, 0.03]], atol=1e-6)


@pytest.mark.parametrize("name", ["foot.dae", "foot.stl", "flat.obj"])
def test_any_mesh_serves_as_a_solid_and_as_a_visual(tmp_path, name):
    (tmp_path / "foot.dae").write_text(COLLADA)
    trimesh.creation.box((0.1, 0.1, 0.04)).export(tmp_path / "foot.stl", "stl_ascii")
    (tmp_path / "flat.obj").write_text("v 0 0 0\nv .1 0 0\nv 0 .1 0\nv .1 .1 0\nf 1 2 3\nf 2 4 3")
    mesh = f'<mesh filename="{name}"/>'
    text = urdf().replace(box(".1 .1 .04", "0 0 .02"), solid(mesh) + solid(mesh, tag="visual"))
    assert load_spec(config_for(tmp_path, text).arm, visuals=True).compile().nmesh == 2


def test_a_fine_mesh_is_made_small_and_keeps_its_shape(tmp_path):
    trimesh.creation.icosphere(5, 0.05).export(file := tmp_path / "ball.stl")
    for made in (*convex_solids(file, SAME), drawn_surface(file, SAME)):
        triangles = read_triangles(made, SAME)
        assert len(triangles) <= 3000
        assert np.linalg.norm(triangles.mean(axis=1), axis=1) == pytest.approx(0.05, abs=6e-4)


def test_a_link_is_drawn_by_its_solids_and_is_solid_by_its_visuals(tmp_path):
    missing = solid('<mesh filename="package://absent/a.dae"/>', tag="visual")
    camera = link("camera", solid('<box size=".02 .02 .02"/>', ".05 0 0", "visual"))
    text = urdf(more=camera + joint("bracket", "fixed", "hand", "camera"))
    text = text.replace('<link name="base">', f'<link name="base">{missing}')
    model = load_spec(config_for(tmp_path, text).arm, visuals=True).compile()
    for name in ("base", "camera"):
        assert sorted(model.geom_contype[model.geom_bodyid == model.body(name).id]) == [0, 1]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (INERTIA, INERTIA.replace('ixy="0"', 'ixy="0.005"')),
        (INERTIA, INERTIA.replace("0.001", "0")),
        (INERTIA, ""),
        ('<mass value="0.2"/>', '<mass value="0"/>'),
        (FOOT, '<box size="0 0 0"/>'),
        (FOOT, ""),
        ("<collision>", '<collision name="the same">'),
        ("</robot>", '<mujoco><compiler meshdir="gone"/></mujoco></robot>'),
        ("<robot", '\n<?xml version="1.0"?><robot'),
    ],
    ids=range(9),
)
def test_what_only_a_physics_engine_would_mind_is_mended(tmp_path, old, new):
    assert old in urdf()
    config = config_for(tmp_path, urdf().replace(old, new))
    assert Kinematics(config.arm).tool_pose(np.array(LOOK)).z == pytest.approx(0.457, abs=1e-3)
    assert load_spec(config.arm, visuals=True).compile().nq == 8


def test_joints_outside_the_arm_are_held_still(tmp_path):
    wheel = link("fork") + link("wheel", solid('<sphere radius="0.02"/>')) + link("floor")
    wheel += joint("swivel", "continuous", "base", "fork") + joint(
        "axle", "continuous", "fork", "wheel"
    )
    text = urdf(more=wheel + joint("lift", "prismatic", "floor", "base", span=(0.1, 0.5)))
    for held, z in (({}, 0.557), ({"lift": 0.3}, 0.757)):
        config = config_for(tmp_path, text, base_frame="floor", held_joints=held)
        assert Kinematics(config.arm).tool_pose(np.array(LOOK)).z == pytest.approx(z, abs=1e-3)
        assert load_spec(config.arm, visuals=False).compile().nq == 8
        assert not collisions(config)


def test_links_that_always_overlap_do_not_collide_and_others_still_do(tmp_path):
    ball = solid('<sphere radius="0.07"/>', "0 0 .05")
    config = config_for(
        tmp_path, urdf().replace('<link name="link4">', f'<link name="link4">{ball}')
    )
    assert not collisions(config)
    assert {hit.obstacle for hit in collisions(config, [0, 0, 2.95, 0, 0.5, 0])} == {
        "the arm itself"
    }


def test_zeros_for_limits_are_no_limits(tmp_path):
    text = urdf().replace(
        'lower="-3" upper="3" velocity="2"', 'lower="0" upper="0" velocity="0"', 1
    )
    assert velocity_limits(config_for(tmp_path, text).arm).tolist() == [1, 2, 2, 2, 2, 2]
    given = config_for(tmp_path, text, max_velocity={"j1": 3, "j2": 3, "j3": 0.5}).arm
    assert velocity_limits(given).tolist() == [3, 2, 0.5, 2, 2, 2]
    with pytest.raises(UsageError, match=r"gives j1 no lower and upper .* arm.joint_limits"):
        position_limits(given)
    given = config_for(tmp_path, text, joint_limits={"j1": [-2, 1]}).arm
    assert position_limits(given)[:, 0].tolist() == [-2, 1]
