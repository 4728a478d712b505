"""A user's meshes and MJCF bodies, as objects of a world."""

import argparse
import re
import subprocess

import numpy as np
import pytest
import trimesh
from PIL import Image
from scripted import failing, shape, world_of

from rtp_ros.cli import check
from rtp_ros.loop.cancel import Cancel
from rtp_ros.sim import model_limits
from rtp_ros.sim.cell import SimulatedCell
from rtp_ros.sim.simulation import Simulation
from rtp_ros.sim.truth import is_upright, true_scene
from rtp_ros.support.errors import UsageError

BRICK = (0.04, 0.06, 0.08)
TETRAHEDRON = "v 0 0 0\nv .05 0 0\nv 0 .05 0\nv 0 0 .05\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def brick(sides=BRICK, colour=(20, 160, 40)):
    """Far from its origin. It uses only the top half of its texture, whose bottom is red."""
    mesh = trimesh.creation.box(sides)
    mesh.apply_translation((1, -2, 3))
    image = Image.new("RGB", (8, 8), (220, 20, 20))
    image.paste(colour, (0, 0, 8, 4))
    uv = np.random.default_rng(0).uniform(0.65, 0.85, (8, 2))
    mesh.visual = trimesh.visual.TextureVisuals(uv, image=image)
    mesh.visual.material.diffuse = np.full(4, 255, np.uint8)
    return mesh


def collada(unit, axis, sides):
    text = trimesh.exchange.dae.export_collada(trimesh.creation.box(sides)).decode()
    stated = f'<unit meter="{unit}"/><up_axis>{axis}</up_axis>'
    return re.sub(r"<up_axis>\w+</up_axis>", stated, text)


def test_each_format_stands_upright_at_rest_and_is_named_by_the_camera(config, tmp_path):
    brick().export(tmp_path / "a.obj")
    brick((0.04, 0.08, 0.06), (30, 60, 220)).export(tmp_path / "b.glb")
    trimesh.creation.box(1000 * np.array(BRICK)).export(tmp_path / "c.STL", "stl")
    (tmp_path / "d.dae").write_text(collada(0.01, "Y_UP", (4, 8, 6)))
    painted = trimesh.creation.box((0.04, 0.08, 0.06))
    painted.visual.vertex_colors = (130, 40, 190)
    painted.export(tmp_path / "e.gltf")
    (tmp_path / "f.xml").write_text(
        '<mujoco><option gravity="0 0 0"/><default><geom rgba="1 .5 .1 1"/></default><worldbody>'
        '<geom type="plane" size="1 1 1"/><body pos="0 0 2"><freejoint/>'
        '<geom type="box" size=".02 .03 .04" mass=".25"/></body></worldbody></mujoco>'
    )
    world = world_of(
        tmp_path,
        {"name": "soap", "model": "a.obj"},
        {"name": "tea", "model": "b.glb", "mass": 0.3},
        {"name": "butter", "model": "c.STL", "scale": 0.001, "colour": "yellow"},
        {"name": "salt", "model": "d.dae", "colour": "black"},
        {"name": "jam", "model": "e.gltf"},
        {"name": "juice", "model": "f.xml"},
    )
    colours = {"soap": "green", "tea": "blue", "butter": "yellow", "salt": "black"}
    with SimulatedCell(world, config) as cell:
        cell.simulation.sleep(0.3)
        seen, truth = cell.observe(Cancel()), true_scene(cell.simulation)
    assert {o.name: o.colour for o in seen.objects} == colours | {
        "jam": "purple",
        "juice": "orange",
    }
    for item in truth.objects:
        assert (item.place, item.size) == ("table", pytest.approx(BRICK, abs=1e-4))
        assert item.pose == pytest.approx(world.scene.find(item.name).pose, abs=5e-4)
        assert seen.find(item.name).pose[:2] == pytest.approx(item.pose[:2], abs=0.004)
    masses = [cell.simulation.model.body(f"object/{n}").mass[0] for n in ("soap", "tea", "juice")]
    assert masses == pytest.approx([0.1, 0.3, 0.25])
    names = world.measured(config.changed(perception={"learned": True})).perception.own_names
    assert set(names) == {item.name for item in truth.objects}


def test_a_mesh_that_could_not_stand_as_it_is_drawn_starts_toppled(config, tmp_path):
    cone = trimesh.creation.cone(0.025, 0.08, sections=12)
    cone.apply_transform(trimesh.transformations.rotation_matrix(3.0, (1, 0, 0)))
    cone.export(tmp_path / "cone.stl")
    simulation = Simulation(world_of(tmp_path, {"name": "cone", "model": "cone.stl"}), config.arm)
    simulation.sleep(0.5)
    (item,) = true_scene(simulation).objects
    assert item.place == "table" and item.size.z < 0.05 and is_upright(simulation, item)


@pytest.mark.long
def test_a_concave_mesh_holds_things_and_is_split_only_once(config, tmp_path, monkeypatch):
    monkeypatch.setenv("RTP_CACHE", str(tmp_path / "cache"))
    profile = [(0, 0), (0.06, 0), (0.08, 0.05), (0.07, 0.05), (0.052, 0.01), (0, 0.01)]
    for name in ("dish.stl", "copy.stl"):
        trimesh.creation.revolve(profile, sections=6).export(tmp_path / name)
    ball = shape("ball", "sphere", (0.03,) * 3, inside="dish")
    world = world_of(tmp_path, {"name": "dish", "model": "dish.stl"}, ball, goal=["ball in dish"])
    simulation = Simulation(world, config.arm)
    simulation.sleep(1.0)
    assert not failing(simulation)
    assert true_scene(simulation).find("ball").pose.z == pytest.approx(0.01, abs=0.005)
    monkeypatch.setattr(subprocess, "run", None)
    again = world_of(tmp_path, {"name": "dish", "model": "copy.stl"})
    assert len(again.bodies["dish"].model.solids) == len(world.bodies["dish"].model.solids) > 1
    monkeypatch.undo()
    monkeypatch.setenv("RTP_CACHE", str(tmp_path / "cache"))
    (tmp_path / "dish.mjcf").write_text(
        '<mujoco><asset><mesh file="dish.stl"/></asset>'
        '<worldbody><body><geom type="mesh" mesh="dish"/></body></worldbody></mujoco>'
    )
    wrapped = world_of(tmp_path, {"name": "dish", "model": "dish.mjcf"})
    assert len(wrapped.bodies["dish"].model.solids) > 1


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"other.obj": "", "m.obj": None}, "m.obj: the file does not exist"),
        ({"m.obj": ""}, "the file is empty"),
        ({"m.fbx": "x"}, "expected a file that ends in .obj"),
        ({"m.obj": "v 0 0 0\n"}, "it has no faces"),
        ({"m.obj": TETRAHEDRON + "f 1 2 9\n"}, "damaged"),
        ({"m.obj": TETRAHEDRON.replace(".05 0 0", "nan 0 0")}, "not finite"),
        ({"m.glb": "glTF, but no more"}, "is no glTF file"),
        ({"m.gltf": '{"asset": {},}'}, "is no glTF file"),
        ({"m.dae": "<COLLADA"}, "is no COLLADA file"),
        ({"m.obj": TETRAHEDRON.replace(".05", "80")}, "in millimetres, give `scale: 0.001`"),
        ({"m.obj": TETRAHEDRON.replace(".05", ".0005")}, "the least is 0.01 m"),
        ({"m.obj": TETRAHEDRON.replace(".05", ".4")}, "m tall, and the limit is 0.28"),
        ({"m.obj": TETRAHEDRON.replace("0 0 .05", ".05 .05 0")}, "it is flat"),
        ({"m.obj": TETRAHEDRON + "f 1 2 3\n" * 20}, "24 faces, and the limit is 20"),
        ({"m.obj": TETRAHEDRON + "#" * 1000}, "bytes, and the limit is 1,000"),
        ({"m.obj": "mtllib a.mtl\n" + TETRAHEDRON}, "a.mtl does not exist"),
        (
            {"a.mtl": "newmtl a\nmap_Kd t.png\n", "m.obj": "mtllib a.mtl\n" + TETRAHEDRON},
            r"its texture \S+t.png does not exist",
        ),
        (
            {
                "t.png": "x",
                "a.mtl": "newmtl a\nmap_Kd t.png",
                "m.obj": "mtllib a.mtl\n" + TETRAHEDRON,
            },
            "t.png is not a readable image",
        ),
        ({"m.xml": "<mujoco><worldbody>"}, "MuJoCo cannot load it"),
        ({"m.xml": "<mujoco/>"}, "no body with a geom"),
        ({"m.xml": '<mujoco><asset><mesh file="gone.stl"/></asset></mujoco>'}, "gone.stl"),
    ],
)
def test_check_says_what_is_wrong_with_a_model(write, monkeypatch, files, words):
    monkeypatch.setattr(model_limits, "MOST_FACES", 20)
    monkeypatch.setattr(model_limits, "MOST_BYTES", 1000)
    for name, text in files.items():
        if text is not None:
            write(text, name)
    world = write(f"format: 1\ngoal: [it on table]\nobjects: [{{name: it, model: {name}}}]")
    with pytest.raises(UsageError, match=rf"objects\[0\].model: .*{words}"):
        check.run(argparse.Namespace(files=[world]))


def test_an_obj_from_windows_is_read(tmp_path):
    (tmp_path / "maps").mkdir()
    Image.new("RGB", (4, 4), (20, 160, 40)).save(tmp_path / "maps" / "my skin.png")
    (tmp_path / "a.mtl").write_bytes(b"newmtl a\r\nmap_Kd maps\\my skin.png\r\n")
    faces = re.sub(r" ([1-4])\b", r" \1/1", TETRAHEDRON)
    text = "# Würfel\nmtllib a.mtl\nusemtl a\nvt .5 .5\n" + faces
    (tmp_path / "maps" / ".." / "m.obj").write_bytes(text.replace("\n", "\r\n").encode("cp1252"))
    world = world_of(tmp_path, {"name": "it", "model": ".\\m.obj"})
    assert world.scene.find("it").colour == "green"
