"""Jobs on two Ray nodes on loopback, which have their own copy of rtp_ros and their own folder."""

import contextlib
import json
import os
import secrets
import shutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from commands import RTP, background, eventually, run

from rtp_ros.support.paths import SHARE

pytest.importorskip("ray")
pytestmark = pytest.mark.long

JOBS = """
import os, pathlib, signal, time
from rtp_ros.support.errors import UsageError

def read(relative, absolute):
    return [relative.read_text(), open(absolute).read(), os.getcwd()]

def wait_for_the_test(folder, number):
    '''Says where it runs, in a folder that the test watches.'''
    pathlib.Path(folder, f"{number} {os.environ['NODE']} {os.getpid()}").touch()
    while not pathlib.Path(folder, "go").exists():
        time.sleep(0.1)
    return number ** 2

def refuse():
    raise UsageError("world.yaml: no such key")

def listeners():
    import psutil
    driver = psutil.Process(int(os.environ["DRIVER"]))
    sockets = (s for p in (driver, *driver.children(True)) for s in p.net_connections())
    return [sorted({s.laddr.ip for s in sockets if s.status == "LISTEN"}), os.environ["HOME"]]
"""
DRIVER = """
import json, os, sys
from functools import partial
from pathlib import Path
import jobs
from rtp_ros.support.errors import UsageError
from rtp_ros.support.workers import run_all

os.environ["DRIVER"] = str(os.getpid())
try:
    print(json.dumps(sorted(run_all({jobs}, 1, sys.argv[1], [Path(jobs.__file__)]))))
except UsageError as error:
    sys.exit(str(error))
"""
NODES = """
import os, sys
from ray.cluster_utils import Cluster

cluster, nodes = Cluster(), {}
for name in map(str.strip, sys.stdin):
    os.environ["NODE"] = name
    if name in nodes:
        cluster.remove_node(nodes.pop(name), allow_graceful=False)
    else:
        nodes[name] = cluster.add_node(num_cpus=1, include_dashboard=False, no_monitor=True)
    print("address", cluster.address, flush=True)
cluster.shutdown()
"""
SEEDS = ["bench", "perception", "--seeds", "0-2", "--workers", "1"]


class Cluster:
    """A head and a second node, of one CPU each. They want a token, and call nobody."""

    def __init__(self, folder):
        self.folder, self.nodes = folder, set()
        self.copy = shutil.copytree(SHARE, folder / "copy", ignore=shutil.ignore_patterns(".*"))
        (folder / "ray_bootstrap_config.yaml").write_text("{}")
        self.environment = os.environ | {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_TMPDIR": str(folder),
            "RTP_CACHE": str(folder / "cache"),
            "PYTHONPATH": str(SHARE),
        }
        own = {"PYTHONPATH": self.copy, "HOME": folder, "PYTHONUSERBASE": site.getuserbase()}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(
            [sys.executable, "-c", NODES], cwd=folder, env=self.environment | own, **pipes
        )

    def toggle(self, name):
        """Starts a node, or kills it if it runs."""
        print(name, file=self.process.stdin, flush=True)
        self.address = next(x.split()[1] for x in self.process.stdout if x.startswith("address "))
        self.nodes ^= {name}


@pytest.fixture(scope="module")
def started():
    # The names of Ray's sockets would be too long under pytest's own folder.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        cluster = Cluster(Path(folder))
        yield cluster
        cluster.process.communicate(timeout=120)


@pytest.fixture
def cluster(started):
    for name in ("head", "second"):
        if name not in started.nodes:
            started.toggle(name)
    return started


@pytest.fixture
def driver(tmp_path):
    """Gives the command that runs some jobs, in the working folder `tmp_path / "work"`."""
    (work := tmp_path / "work").mkdir()
    (work / "jobs.py").write_text(JOBS)
    return lambda jobs, address: [sys.executable, "-c", DRIVER.format(jobs=jobs), address]


@pytest.fixture(scope="module")
def without_ray(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    environment = os.environ | {"RTP_CACHE": str(folder)}
    done = run([*RTP, *SEEDS, "--json", folder / "out.json"], env=environment)
    assert done.returncode == 0, done.stderr
    return json.loads((folder / "out.json").read_text())


def test_an_interrupted_benchmark_resumes_to_the_results_without_ray(
    cluster, without_ray, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for name, value in cluster.environment.items():
        monkeypatch.setenv(name, value)
    command = [*RTP, *SEEDS, "--ray", cluster.address, "--json", "out.json"]
    with background(command, tmp_path / "log", until="is done") as interrupted:
        pass
    assert interrupted.returncode == 130, (tmp_path / "log").read_text()
    done = run(command)
    assert (done.returncode, "Resuming" in done.stderr) == (0, True), done.stderr
    assert json.loads((tmp_path / "out.json").read_text()) == without_ray


def test_a_worker_reads_its_own_copy_of_the_working_folder(cluster, driver, tmp_path):
    (work := tmp_path / "work").joinpath("world.yaml").write_text("a table")
    jobs = "[partial(jobs.read, Path('world.yaml'), os.path.abspath('world.yaml'))]"
    done = run(driver(jobs, cluster.address), cwd=work, env=cluster.environment)
    assert done.returncode == 0, done.stderr
    ((_, (*texts, folder)),) = json.loads(done.stdout)
    assert texts == ["a table"] * 2
    assert Path(folder).is_relative_to(cluster.folder)

    (work / ".gitignore").write_text("world.yaml")
    done = run(driver(jobs, cluster.address), cwd=work, env=cluster.environment)
    assert "world.yaml is missing" in done.stderr


def test_a_node_with_other_code_is_refused_unless_the_checkout_is_sent(cluster, driver, tmp_path):
    (added := cluster.copy / "rtp_ros" / "added.py").write_text("NEW = 1")
    command = driver("[jobs.refuse]", cluster.address)
    done = run(command, cwd=tmp_path / "work", env=cluster.environment)
    one_seed = [*RTP, "bench", "perception", "--seeds", "0", "--ray", cluster.address]
    in_checkout = run(one_seed, cwd=SHARE, env=cluster.environment)
    added.unlink()
    assert in_checkout.returncode == 0, in_checkout.stderr
    assert f"{cluster.copy}/rtp_ros differs" in done.stderr


def test_a_killed_worker_and_a_killed_node_lose_no_job(cluster, driver, tmp_path):
    def starts(node):
        return [int(file.name.split()[2]) for file in tmp_path.glob(f"* {node} *")]

    jobs = f"[partial(jobs.wait_for_the_test, {str(tmp_path)!r}, n) for n in range(4)]"
    options = {"cwd": tmp_path / "work", "env": cluster.environment, "stdout": subprocess.PIPE}
    with subprocess.Popen(driver(jobs, cluster.address), **options) as process:
        try:
            eventually(lambda: (starts("head") and starts("second")) or process.poll(), 300)
            os.kill(starts("head")[0], signal.SIGKILL)
            cluster.toggle("second")
            with contextlib.suppress(ProcessLookupError):  # a worker outlives its node for a while
                os.kill(starts("second")[0], signal.SIGKILL)
            (tmp_path / "go").touch()
            output, _ = process.communicate(timeout=300)
        finally:
            process.kill()
    assert json.loads(output.splitlines()[-1]) == [[number, number**2] for number in range(4)]
    assert len(starts("*")) >= 6


def test_a_local_cluster_listens_on_loopback_alone(driver, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(SHARE)}
    done = run(driver("[jobs.listeners]", "local"), cwd=tmp_path / "work", env=environment)
    assert done.returncode == 0, done.stderr
    ((_, (hosts, home)),) = json.loads(done.stdout)
    assert {host.removeprefix("::ffff:") for host in hosts} == {"127.0.0.1"}
    assert home == str(Path.home())


def test_the_error_of_a_job_is_raised_as_it_was(cluster, driver, tmp_path):
    command = driver("[jobs.refuse]", cluster.address)
    done = run(command, cwd=tmp_path / "work", env=cluster.environment)
    assert done.stderr.splitlines()[-1] == "world.yaml: no such key"


def test_what_cannot_run_on_ray_is_named(driver, tmp_path):
    work = tmp_path / "work"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        environment = os.environ | {"PYTHONPATH": str(SHARE)}
        command = driver("[jobs.refuse]", address)
        assert "no cluster answers" in run(command, cwd=work, env=environment).stderr
        at_home = run(command, cwd=work, env=environment | {"HOME": str(work)})
        assert "would send all of" in at_home.stderr
    assert "is not local, or" in run([*RTP, *SEEDS, "--ray", "head"]).stderr
    assert "no use for --ray" in run([*RTP, "bench", "speed", "--ray", "local"]).stderr
