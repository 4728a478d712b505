"""`./rtp` refuses a ROS that cannot work, before it makes or fetches anything."""

import os
import sys
from types import SimpleNamespace

import pytest
from commands import run

from rtp_ros.install.distribution import check_distribution
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE


@pytest.mark.parametrize("name", ["humble", "lyrical"])
def test_nothing_is_set_up_for_another_distribution(name, tmp_path):
    # pip has no index, so that nothing would be fetched even if the check were lost.
    sourced = {"ROS_DISTRO": name, "RTP_CACHE": str(tmp_path / "cache"), "PIP_NO_INDEX": "1"}
    done = run([sys.executable, SHARE / "rtp", "--version"], env=os.environ | sourced)
    assert (done.returncode, (tmp_path / "cache").exists()) == (1, False)
    assert f"Jazzy or Kilted is needed, and '{name}' is sourced" in done.stderr


def test_a_ros_that_is_built_for_another_python_is_refused(monkeypatch):
    found = SimpleNamespace(origin="/opt/ros/jazzy/lib/python3.9/site-packages/rclpy/__init__.py")
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    monkeypatch.setattr("importlib.util.find_spec", lambda name: found)
    with pytest.raises(UsageError, match=r"built for Python 3\.9"):
        check_distribution()


def test_an_untried_distribution_needs_the_owners_word(monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "rolling")
    with pytest.raises(UsageError, match="RTP_ANY_ROS=1"):
        check_distribution()
    monkeypatch.setenv("RTP_ANY_ROS", "1")
    check_distribution()
