"""Examines the servers of declared skills. It observes, and calls no skill."""

from __future__ import annotations

import contextlib
import difflib
from collections.abc import Iterator
from typing import Any, NamedTuple

from rclpy.action import get_action_server_names_and_types_by_node

from rtp_ros.config.schema import Config
from rtp_ros.install.model import ensure_models
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.domain import domain_named
from rtp_ros.ros.calls import wait_until
from rtp_ros.ros.client_node import ClientNode
from rtp_ros.ros.finding import Finding
from rtp_ros.ros.skills.interfaces import check_skills
from rtp_ros.ros.skills.observer import Observer
from rtp_ros.support.errors import TaskError, UsageError

_TRIGGER = "std_srvs/srv/Trigger"


class _Server(NamedTuple):
    subject: str
    name: str
    type: str


def examine_servers(config: Config, namespace: str, wait_s: float) -> Iterator[Finding]:
    """Yields a finding on each server that the config names, and one on the observation."""
    check_skills(config.skills)
    with ClientNode("doctor", namespace) as client_node:
        node = client_node.node
        with client_node.paused() as wiring:
            observer = Observer(wiring, config.observe, None)
        wanted = [s._replace(name=node.resolve_topic_name(s.name)) for s in _wanted(config)]
        wait_until(lambda: _served(node).keys() >= {server.name for server in wanted}, wait_s)
        served = _served(node)
        yield from (_check_server(server, served) for server in wanted)
        if (observe := config.observe) and (
            observe.topic or served.get(node.resolve_topic_name(observe.service)) == _TRIGGER
        ):
            yield _check_observation(observer, config.text.max_observation)


def check_model(config: Config) -> Finding:
    """Loads what the planner would."""
    try:
        ensure_models(config)
        with contextlib.closing(domain_named(config.domain).roles(config)) as roles:
            roles.policy(config.planning)
    except (UsageError, TaskError) as error:
        return Finding("model", str(error), "docs/models.md says how a model is set up.")
    return Finding("model", f"{config.model.name} loads")


def _wanted(config: Config) -> Iterator[_Server]:
    for key, source in (("observe", config.observe), ("goal_check", config.goal_check)):
        if source and source.service:
            yield _Server(key, source.service, _TRIGGER)
    for skill in config.skills:
        yield _Server(skill.say, skill.server, "/".join(skill.interface))


def _served(node: Any) -> dict[str, str]:
    """Returns each server's type. The nodes are asked, since the graph's own list has clients."""
    found = []
    for remote in node.get_node_names_and_namespaces():
        with contextlib.suppress(RuntimeError):  # it has just ended
            found += node.get_service_names_and_types_by_node(*remote)
            found += get_action_server_names_and_types_by_node(node, *remote)
    return {name: types[0] for name, types in found}


def _check_server(server: _Server, served: dict[str, str]) -> Finding:
    subject, name, kind = server
    if served.get(name) == kind:
        return Finding(subject, f"{name} is served")
    if name in served:
        return Finding(subject, f"{name} is a {served[name]}, not a {kind}", "Mend the config.")
    alike = difflib.get_close_matches(name, [n for n, other in served.items() if other == kind], 1)
    remedy = "Start its server, and check the name and ROS_DOMAIN_ID."
    hint = f" {alike[0]} has the same type." if alike else ""
    return Finding(subject, f"nothing serves {name}", remedy + hint)


def _check_observation(observer: Observer, limit: int) -> Finding:
    try:
        text = observer.text(Cancel())
    except TaskError as error:
        return Finding("observation", str(error), "Start the node that describes the world.")
    if len(text) > limit:
        cut = f"it has {len(text)} characters, and would be cut to {limit}"
        return Finding("observation", cut, "Shorten it, or raise text.max_observation.")
    return Finding("observation", f"{text!r:.200}")
