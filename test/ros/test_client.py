"""The client on its own. With a stack, it is tested in test_stack.py."""

import sys
import time

import pytest
from commands import run
from rcl_interfaces.srv import ListParameters
from rclpy.node import Node

from rtp_ros.client import Client
from rtp_ros.ros.client_node import ClientNode


@pytest.mark.real_time
def test_a_client_that_is_held_up_while_it_is_made_still_works(monkeypatch):
    add_waitable = Node.add_waitable

    def slowly(node, waitable):
        add_waitable(node, waitable)
        time.sleep(0.1)

    with ClientNode("other", "/held_up") as other:
        monkeypatch.setattr(Node, "add_waitable", slowly)
        with Client("/held_up") as client:
            answer = client.call(ListParameters, f"{other.node.get_name()}/list_parameters")
    assert "use_sim_time" in answer.result.names


def test_a_client_that_is_never_closed_is_closed_before_python_ends():
    program = """
import atexit, threading
atexit.register(lambda: print(threading.active_count()))
from rtp_ros.client import Client
client = Client("/forgotten")
with Client("/forgotten") as closed_twice:
    closed_twice.close()
"""
    done = run([sys.executable, "-c", program])
    assert (done.returncode, done.stdout) == (0, "1\n"), done.stderr
