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
    enter_ros()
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
    enter_ros()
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
    """Needs only the node that serves it, and not a whole stack."""
    discovery.limit_discovery(namespace)
    enter_ros()
    from std_srvs.srv import Trigger

    from rtp_ros.client import Client

    with Client(namespace) as client:
        if name == "stop":  # it must not wait, and it harms no stack that it reaches by mistake
            response = client.call(Trigger, name)
            introduce(client, namespace, refusing=False)
        else:
            introduce(client, namespace)
            response = client.call(Trigger, name)
    if not response.success:
        raise UsageError(response.message)
    return str(response.message)


def introduce(client: Client, namespace: str, refusing: bool = True) -> None:
    """Says who answers. While a simulation runs here, it refuses any other stack."""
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
    response = client.call(kind, name, _ANSWER_S, **fields)
    if not response.success:
        raise UsageError(response.message)
    return response
