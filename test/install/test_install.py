"""`rtp_ros.msg` and the shipped data, away from the checkout: in a wheel and in a workspace.

And models, once there is no network.
"""

import os
import shutil
import sys
import zipfile
from types import SimpleNamespace

import pytest
from commands import run

from rtp_ros.llm import download
from rtp_ros.support.paths import SHARE

PROGRAM = """
import rtp_ros.client, rtp_ros.msg, rtp_ros.support.paths, rtp_ros.support.plugins
from rtp_ros.sim.world import DEFAULT_WORLD, load_world
assert rtp_ros.msg.Step(index=3).index == 3 and load_world(DEFAULT_WORLD)
assert (rtp_ros.support.paths.PACKAGE / "report/page.css").is_file()
assert (rtp_ros.support.paths.PACKAGE / "report/page.js").is_file()
assert "vllm" in rtp_ros.support.plugins.names(rtp_ros.support.plugins.BACKENDS)
assert (rtp_ros.support.paths.SHARE / "assets/adapters/manifest.json").is_file()
assert (rtp_ros.support.paths.SHARE / "assets/reader/parser.safetensors").is_file()
print(rtp_ros.client.__file__, rtp_ros.support.paths.SHARE, rtp_ros.msg.__file__, sep="\\n")
"""


@pytest.fixture
def source(tmp_path):
    """A copy, since builds leave files behind."""
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info")
    return shutil.copytree(SHARE, tmp_path / "src" / "rtp_ros", ignore=unwanted)


@pytest.fixture
def environment():
    """Without the checkout and its generated interfaces."""

    def is_ours(entry):
        return entry == str(SHARE) or "/interfaces/rtp_ros-" in entry

    return {
        name: os.pathsep.join(entry for entry in value.split(os.pathsep) if not is_ours(entry))
        for name, value in os.environ.items()
    }


def succeed(command, **options):
    done = run(command, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


@pytest.mark.long
def test_a_wheel(source, environment, tmp_path):
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", tmp_path]
    succeed([sys.executable, "-m", "pip", "wheel", *options, source], env=environment)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    environment["PYTHONPATH"] = f"{site}{os.pathsep}{environment['PYTHONPATH']}"
    command = [sys.executable, "-m", "rtp_ros.cli", "exec", sys.executable, "-c", PROGRAM]
    code, share, _ = succeed(command, env=environment, cwd=tmp_path)
    assert (code, share) == (f"{site}/rtp_ros/client.py", f"{site}/rtp_ros/share")


@pytest.mark.long
def test_a_colcon_workspace(source, environment, tmp_path):
    build = [sys.executable, "-m", "colcon", "build", "--merge-install", "--cmake-args"]
    succeed([*build, f"-DPython3_EXECUTABLE={sys.executable}"], env=environment, cwd=tmp_path)
    sourced = ["bash", "-c", 'source install/local_setup.bash && "$@"', "-", sys.executable]
    found = succeed([*sourced, "-c", PROGRAM], env=environment, cwd=tmp_path)
    assert [path.startswith(f"{tmp_path}/install/") for path in found] == [True] * 3
    usage = run([*sourced, "install/lib/rtp_ros/node"], env=environment, cwd=tmp_path)
    assert "name a node: mujoco_bridge" in usage.stderr


@pytest.mark.long
def test_a_model_that_was_fetched_loads_without_the_network(pretrained):
    program = """
import os, socket
socket.getaddrinfo = lambda host, *_, **__: print("looked up", host, flush=True) or os._exit(1)
from rtp_ros import library
from rtp_ros.ros import prepare
prepare.ensure_models(library.load_config())
library.Reflection().close()
"""
    succeed([sys.executable, "-c", program])


def test_a_command_in_the_ros_environment_is_not_restarted_after_importing_opencv():
    program = """
import os, cv2
from rtp_ros.install.interfaces import ros_environment
assert ros_environment() == dict(os.environ)
"""
    succeed([sys.executable, "-m", "rtp_ros.cli", "exec", sys.executable, "-c", program])


def test_the_stop_command_imports_no_slow_library():
    program = "import sys, rtp_ros.cli.stop; print(*{'cv2', 'mujoco', 'torch'} & set(sys.modules))"
    assert succeed([sys.executable, "-c", program]) == [""]


def test_only_what_loading_needs_is_fetched_and_the_weights_last(monkeypatch):
    listed = ["model.safetensors", "config.json", "onnx/config.json", "README.md"]
    info, fetched = SimpleNamespace(siblings=[SimpleNamespace(rfilename=f) for f in listed]), []
    monkeypatch.setattr("huggingface_hub.resolve_revision", lambda name: "main")
    monkeypatch.setattr("huggingface_hub.model_info", lambda name: info)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, f, **__: fetched.append(f))
    download.ensure_model("maker/mirrored")
    assert fetched == ["config.json", "model.safetensors"]


def test_a_model_in_shards_is_fetched_again_only_while_one_is_missing(tmp_path, monkeypatch):
    fetched = []
    monkeypatch.setattr(download, "cached_folder", lambda name: tmp_path)
    monkeypatch.setattr(download, "_download", fetched.append)
    (tmp_path / "model.safetensors.index.json").write_text('{"weight_map": {"w": "1", "b": "2"}}')
    for shard in "12":
        (tmp_path / shard).touch()
        download.ensure_model(f"maker/with-{shard}")
    assert fetched == ["maker/with-1"]
