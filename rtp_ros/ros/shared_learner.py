"""Decides whether a stack starts a learner, and examines the shared one that it would use."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from rtp_ros.config.schema import Config
from rtp_ros.learning.fleet.messages import Announcement, Basis
from rtp_ros.learning.fleet.outbox import waiting_in
from rtp_ros.loop.domain import domain_named
from rtp_ros.ros.finding import Finding
from rtp_ros.ros.stack import absolute_namespace
from rtp_ros.support.errors import TaskError, UsageError
from rtp_ros.support.paths import home_folder


def apart_from_fleet(config: Config, simulated: bool) -> Config:
    """Returns the config, without its shared learner if it simulates a measured robot.

    What happens in a simulation of a real robot must not be taught to the real ones.
    """
    return config.changed(learning={"shared": ""}) if simulated and config.has_places else config


def nodes_to_start(config: Config, names: Sequence[str], namespace: str) -> tuple[str, ...]:
    """Returns the names, without the learner if the config shares another stack's."""
    if not (shared := config.learning.shared):
        return tuple(names)
    if shared == absolute_namespace(namespace):
        raise UsageError(
            f"learning.shared: {shared} is this stack's own namespace; give this stack another "
            "namespace, or leave the key out if it is the one that has the learner"
        )
    if not (others := tuple(name for name in names if name != "learner")):
        raise UsageError(f"learning.shared: this config uses the learner in {shared}, and has none")
    return others


def examine_shared_learner(config: Config, wait_s: float) -> Finding:
    """Returns the doctor's finding on the learner that `learning.shared` names."""
    subject, shared = "shared learner", config.learning.shared
    waiting = f"steps in the outbox: {waiting_in(home_folder() / config.deployment)}"
    try:
        heard = _listen(shared, wait_s)
    except ValueError:
        remedy = "Give both the same release."
        return Finding(subject, f"the one in {shared} cannot be understood; {waiting}", remedy)
    if heard is None:
        remedy = "Start it, and check learning.shared and ROS_DOMAIN_ID. Goals run without it."
        return Finding(subject, f"none answers in {shared}; {waiting}", remedy)
    domain, origin = domain_named(config.domain), heard.basis.origin
    # A model that does not load has a finding of its own.
    with (
        contextlib.suppress(UsageError, TaskError),
        contextlib.closing(domain.roles(config)) as roles,
    ):
        origin = roles.origin
    basis = Basis(domain=domain.name, model=config.model.name, origin=origin)
    if why := basis.mismatch(heard.basis):
        remedy = "Give both the same domain, model section and release."
        return Finding(subject, f"{why}; {waiting}", remedy)
    state = f"version {heard.version}{', frozen' if heard.frozen else ''}"
    return Finding(subject, f"{shared} on {heard.host} is at {state}; {waiting}")


def _listen(namespace: str, wait_s: float) -> Announcement | None:
    # Commands import this module before ROS is set up.
    from std_msgs.msg import String

    from rtp_ros.ros.adapter_topics import ANNOUNCED
    from rtp_ros.ros.calls import wait_until
    from rtp_ros.ros.client_node import ClientNode
    from rtp_ros.ros.wiring import latched

    heard: list[String] = []
    with ClientNode("doctor", namespace) as client_node:
        with client_node.paused() as wiring:
            wiring.subscribe(String, ANNOUNCED, heard.append, latched())
        wait_until(lambda: heard, wait_s)
    return Announcement.model_validate_json(heard[-1].data) if heard else None
