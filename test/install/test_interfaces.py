"""A command imports only the interfaces that are built for it."""

import importlib.util
import sys

import pytest
from commands import run

from rtp_ros.install.interfaces import stack_interfaces
from rtp_ros.ros.stack import NODES

STACK = [f"ros.nodes.{node}" for node in NODES] + ["ros.tabletop.environment", "ros.processes"]
STACK += ["ros.live.workcell"] if importlib.util.find_spec("rerun") else []
CLIENT = ["client", "cli.send", "cli.confirm", "cli.learned", "cli.correct", "cli.stop"]


@pytest.mark.long
@pytest.mark.parametrize(
    ("modules", "built"), [(STACK, stack_interfaces(False, False)), (CLIENT, [])]
)
def test_no_module_imports_a_package_that_is_left_unbuilt(modules, built):
    unbuilt = set(stack_interfaces(True, True)) - set(built)
    assert "nav2_msgs" in unbuilt
    program = f"import sys; sys.modules.update(dict.fromkeys({unbuilt}))"
    program += "".join(f"; import rtp_ros.{module}" for module in modules)
    done = run([sys.executable, "-c", program])
    assert done.returncode == 0, done.stderr
