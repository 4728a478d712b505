"""Reaches a running stack from the command line."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rtp_ros.install.interfaces import enter_ros
from rtp_ros.ros import discovery
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

if TYPE_CHECKING:
    from rtp_ros.client import Client

_DISCOVERY_S = 15.0
_ANSWER_S = 600.0
"""The learner answers only after the update that is under way, or that a request causes."""


@contextlib.contextmanager
def connected(namespace: str, wait_s: float = _DISCOVERY_S) -> Iterator[Client]:
    """Yields a client of a stack that is ready, after saying which stack that is."""
    discovery.limit_discovery(namespace)
    enter_ros(needed=())
    from rtp_ros.client import Client

    with Client(namespace) as client:
        if not client.wait_until_ready(wait_s):
            why = f"no stack is active in {namespace}; start one with: rtp up sim"
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, why)
        introduce(client, namespace)
        yield client


@contextlib.contextmanager
def learner_of(folder: Path, namespace: str) -> Iterator[Client]:
    """Yields a client of the learner that holds a deployment. It needs no other node.

    The folder is checked, lest a command for one deployment reach another's stack.
    """
    discovery.limit_discovery(namespace)
    enter_ros(needed=())
    from std_srvs.srv import Trigger

    from rtp_ros.client import Client

    remedy = "name the right one with --namespace"
    with Client(namespace) as client:
        try:
            theirs = client.call(Trigger, "learner/folder", _DISCOVERY_S)
        except TaskError as error:
            why = f"{folder} is in use, but no learner answers in {namespace}; {remedy}"
            raise TaskError(error.code, why) from error
        introduce(client, namespace)
        if not theirs.success:
            raise UsageError(theirs.message)
        if Path(theirs.message) != folder:
            why = f"{folder} is in use, but the stack that answers learns in {theirs.message}"
            raise UsageError(f"{why}; {remedy}")
        yield client


def trigger(namespace: str, name: str) -> str:
    """Calls a `Trigger` service and returns its message. Only the serving node need be running."""
    discovery.limit_discovery(namespace)
    enter_ros(needed=())
    from std_srvs.srv import Trigger

    from rtp_ros.client import Client

    with Client(namespace) as client:
        if name == "stop":  # a stop must not wait, and does no harm if it reaches the wrong stack
            response = client.call(Trigger, name)
            introduce(client, namespace, refusing=False)
        else:
            introduce(client, namespace)
            response = client.call(Trigger, name)
    if not response.success:
        raise UsageError(response.message)
    return str(response.message)


def introduce(client: Client, namespace: str, refusing: bool = True) -> None:
    """Prints whether the stack is a robot or a simulation.

    With `refusing`, it raises a `UsageError` if a simulation runs on this machine and another stack
    answers in the same namespace.
    """
    heard = client._identities()
    strangers = [one for one in heard if one != discovery.identity(simulated=True)]
    if refusing and strangers and discovery.simulation_runs_here(namespace):
        raise UsageError(
            f"a simulation runs here in {namespace}, but {strangers[0]} answers too; "
            "end the simulation, or give it another --namespace"
        )
    who = " and ".join(heard) or "unknown: no executor has said whether it is a robot"
    print(f"{namespace} is {who}.", file=sys.stderr)


def ask(client: Client, kind: Any, name: str, **fields: Any) -> Any:
    """Calls a service and returns its response, or raises a `UsageError` if it reports failure."""
    response = client.call(kind, name, _ANSWER_S, **fields)
    if not response.success:
        raise UsageError(response.message)
    return response
