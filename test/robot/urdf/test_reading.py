"""Descriptions as makers ship them: xacro, packages, and a gripper in a file of its own."""

import numpy as np
import pytest
import trimesh
from arms import config_for, joint, link, sliding_fingers, solid, urdf

from rtp_ros.config.schema import load_config
from rtp_ros.robot.description import load_spec, portable_urdf
from rtp_ros.robot.fingers import Fingers
from rtp_ros.robot.urdf.reading import read_description
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE

XACRO = '<robot name="$(arg model)" xmlns:xacro="http://www.ros.org/wiki/xacro">%s</robot>'
MAIN = """<xacro:arg name="model" default="toy"/><xacro:arg name="size" default="0.1"/>
<xacro:include filename="$(find parts)/foot.xacro"/><xacro:foot size="$(arg size)"/>
<gazebo><parameters>$(find only_for_gazebo)/controllers.yaml</parameters></gazebo>"""
FOOT = """<xacro:macro name="foot" params="size"><link name="foot"><collision><geometry>
<mesh filename="file://$(find parts)/meshes/foot.stl" scale="${size} ${size} ${2 * size}"/>
</geometry></collision></link></xacro:macro>"""


def package(folder, name):
    (folder / "meshes").mkdir(parents=True)
    (folder / "package.xml").write_text(f"<package><name>{name}</name></package>")
    return folder


def with_parts(folder):
    (package(folder, "parts") / "foot.xacro").write_text(XACRO.replace("$(arg model)", "") % FOOT)
    trimesh.creation.box().export(folder / "meshes" / "foot.stl")
    return folder


@pytest.fixture
def main_file(tmp_path):
    file = package(tmp_path / "src" / "maker" / "description", "toy") / "toy.urdf.xacro"
    file.write_text(XACRO % MAIN)
    return file


@pytest.mark.parametrize("where", ["src/maker/a", "src/another-clone", "src/another/a"])
def test_xacro_finds_a_package_beside_its_own(main_file, tmp_path, where):
    parts = with_parts(tmp_path / where)
    robot = read_description(str(main_file), {"size": "0.25"})
    assert robot.get("name") == "toy"
    expected = {"filename": str(parts / "meshes" / "foot.stl"), "scale": "0.25 0.25 0.5"}
    assert robot.find(".//mesh").attrib == expected


def test_a_package_elsewhere_must_be_named_or_sourced(main_file, tmp_path, monkeypatch):
    with_parts(tmp_path / "opt" / "share" / "parts")
    (main_file.parent / "foot.xacro").write_text("another part's file of the same name")
    with pytest.raises(UsageError, match=r"needs the package parts; .* arm.package_path"):
        read_description(str(main_file), {})
    assert (
        read_description(
            "package://toy/toy.urdf.xacro", {}, [str(tmp_path / "src"), str(tmp_path / "opt")]
        ).find("link")
        is not None
    )
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "opt"))
    assert read_description(str(main_file), {}).find("link").get("name") == "foot"


@pytest.mark.parametrize(
    "address",
    [
        "../meshes/foot.stl",
        "meshes/foot.stl",
        "package://a_package_that_is_not_in_the_clone/clone/meshes/foot.stl",
        "file:///home/somebody/install/share/toy/meshes/foot.stl",
    ],
)
def test_meshes_are_found_in_a_clone_that_is_no_package(tmp_path, address):
    for folder in ("meshes", "urdf"):
        (tmp_path / "clone" / folder).mkdir(parents=True)
    (mesh := tmp_path / "clone" / "meshes" / "foot.stl").touch()
    text = urdf().replace('<box size=".1 .1 .04"/>', f'<mesh filename="{address}"/>')
    assert f'"file://{mesh}"' in portable_urdf(config_for(tmp_path / "clone" / "urdf", text).arm)


def test_another_machines_installed_path_is_found_in_its_package(main_file, tmp_path):
    mesh = with_parts(tmp_path / "src" / "parts") / "meshes" / "foot.stl"
    there = '<mesh filename="file:///ws/install/parts/share/parts/meshes/foot.stl"/>'
    text = urdf().replace('<box size=".1 .1 .04"/>', there)
    assert f'"file://{mesh}"' in portable_urdf(config_for(main_file.parent, text).arm)


def test_a_gripper_is_mounted_unless_the_arm_has_it(tmp_path):
    palm = link("world") + link("base") + joint("j1", "fixed", "world", "base")
    (tmp_path / "hand.urdf").write_text(f"<robot>{palm}{sliding_fingers('base')}</robot>")
    gripper = {"urdf": str(tmp_path / "hand.urdf"), "mount": "hand", "mount_offset": [0, 0, 0.02]}
    for text, tip_m in ((urdf(fingers=""), 0.029), (urdf(), 0.009)):
        fingers = Fingers(config_for(tmp_path, text, gripper=gripper).arm)
        assert np.allclose((fingers.widest_m, fingers.shape.tip_m), (0.08, tip_m))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("solid cube", "it is not XML"),
        ("<mujoco/>", "it starts with <mujoco>"),
        (
            XACRO % '<xacro:arg name="model" default="a"/><xacro:macro name="m"/>',
            "only defines mac",
        ),
        (XACRO % "<xacro:nothing/>", "Undefined substitution argument model"),
        (urdf().replace('xyz="0 0 0.35"', 'xyz="0 0 0,35"'), 'j3: xyz="0 0 0,35" should be numb'),
        (urdf(more=link("stray")), "one root, and have base, stray"),
        (urdf(more=joint("loop", "fixed", "left", "right")), "right has two parents"),
        (urdf(more=joint("a", "fixed", "base", "nowhere")), "'nowhere', which is no link"),
        (urdf().replace("</joint>", '<mimic joint="j1"/></joint>', 2), "j2 mimics j1|in a circle"),
        (urdf().replace('"j4" type="revolute"', '"j4" type="fixed"'), "j4 does not move hand"),
        (
            urdf(
                more=link("a", solid('<mesh filename="gone.stl"/>'))
                + joint("a", "fixed", "base", "a")
            ),
            r"the link a: cannot read the mesh .*gone.stl: No such file or directory$",
        ),
    ],
    ids=range(11),
)
def test_a_description_that_cannot_be_used_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        load_spec(config_for(tmp_path, text).arm, visuals=False)


@pytest.mark.parametrize(
    "file", sorted((SHARE / "config" / "arms").glob("*.yaml")), ids=lambda f: f.stem
)
def test_a_shipped_profile_loads_or_names_the_package_that_it_needs(file, write, monkeypatch):
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    monkeypatch.delenv("ROS_PACKAGE_PATH", raising=False)
    arm = load_config(write(f"format: 1\narm: {{profile: {file.stem}}}")).arm
    if (package := arm.urdf.split("/")[2]) == "rtp_ros":
        assert 0.08 <= Fingers(arm).widest_m < 0.086
    else:
        with pytest.raises(UsageError, match=f"needs the package {package};"):
            Fingers(arm)
