"""`./rtp` refuses a ROS that cannot work, before it makes or fetches anything."""

import os
import sys

import pytest
from commands import run

from rtp_ros.install.distribution import check_distribution
from rtp_ros.support.errors import UsageError
from rtp_ros.support.paths import SHARE


@pytest.mark.parametrize(
    ("name", "python", "complaint"),
    [
        ("humble", "3.10", "Jazzy or Kilted is needed, and 'humble' is sourced"),
        ("lyrical", "3.14", "'lyrical' is sourced"),
        ("jazzy", "3.9", "built for Python 3.9"),
    ],
)
def test_nothing_is_set_up_for_it(name, python, complaint, tmp_path):
    site = tmp_path / f"ros/lib/python{python}/site-packages"
    site.mkdir(parents=True)
    (site / "rclpy.py").touch()  # only its place is looked at
    sourced = {"ROS_DISTRO": name, "PYTHONPATH": str(site), "RTP_CACHE": str(tmp_path / "cache")}
    done = run([sys.executable, SHARE / "rtp", "--version"], env=os.environ | sourced)
    assert (done.returncode, (tmp_path / "cache").exists()) == (1, False)
    assert complaint in done.stderr


def test_an_untried_distribution_needs_the_owners_word(monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "rolling")
    with pytest.raises(UsageError, match="RTP_ANY_ROS=1"):
        check_distribution()
    monkeypatch.setenv("RTP_ANY_ROS", "1")
    check_distribution()
