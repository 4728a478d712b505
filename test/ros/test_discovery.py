"""Commands stay with a simulation on this machine, and say who answered. No ROS graph runs."""

import os
import socket
import types
import uuid

import pytest

from rtp_ros.cli.services import introduce
from rtp_ros.ros import discovery
from rtp_ros.support.errors import UsageError

NETWORK = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET", "ROS_STATIC_PEERS": "192.0.2.1"}


@pytest.fixture
def namespace():
    return f"/test_{uuid.uuid4().hex}"


def test_the_network_is_left_only_while_a_simulation_runs_in_the_namespace(namespace, monkeypatch):
    def limited(asked, **more):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", dict(os.environ) | NETWORK | more)
            discovery.limit_discovery(asked)
            return [os.environ[name] for name in NETWORK] == ["LOCALHOST", ""]

    with discovery.announce_simulation(namespace):
        assert (limited(namespace.strip("/")), limited(None)) == (True, True)
        assert (limited(f"{namespace}_2"), limited(namespace, ROS_DOMAIN_ID="201")) == (False,) * 2
    assert not limited(namespace)


def test_a_command_says_who_answered_and_refuses_a_robot_beside_a_simulation(namespace, capsys):
    robot = types.SimpleNamespace(_identities=lambda: ["a robot on cell-pc"])
    simulation = types.SimpleNamespace(_identities=lambda: [discovery.identity(simulated=True)])
    introduce(robot, namespace)
    with discovery.announce_simulation(namespace):
        introduce(simulation, namespace)
        introduce(robot, namespace, refusing=False)
        with pytest.raises(UsageError, match="a robot on cell-pc answers too"):
            introduce(robot, namespace)
    said = [line.removeprefix(f"{namespace} is ") for line in capsys.readouterr().err.splitlines()]
    assert said[:2] == ["a robot on cell-pc.", f"a simulation on {socket.gethostname()}."]


def test_a_real_driver_under_a_name_with_sim_in_it_is_a_robot(namespace):
    assert discovery.is_simulated("sim/arm/follow")
    assert not discovery.is_simulated(f"{namespace}/sim/arm/follow")
    with discovery.announce_simulation(namespace):
        assert discovery.is_simulated(f"{namespace}/sim/arm/follow")
