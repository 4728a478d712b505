"""Reaches a running stack from the command line."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rtp_ros.core.errors import ErrorCode, TaskError, UsageError
from rtp_ros.install.interfaces import enter_ros
from rtp_ros.stack import LOCAL_DISCOVERY

if TYPE_CHECKING:
    from rtp_ros.client import Client

_ANSWER_S = 600.0
"""The learner answers only after the update that is under way, or that a request causes."""


@contextlib.contextmanager
def connected(namespace: str, wait_s: float = 15.0) -> Iterator[Client]:
    os.environ.update(LOCAL_DISCOVERY | dict(os.environ))
    enter_ros()
    from rtp_ros.client import Client

    with Client(namespace) as client:
        if not client.wait_until_ready(wait_s):
            why = f"no stack is active in {namespace}; start one with: rtp up sim"
            raise TaskError(ErrorCode.NODE_UNAVAILABLE, why)
        yield client


def trigger(namespace: str, name: str) -> str:
    """Needs only the node that serves it, and not a whole stack."""
    os.environ.update(LOCAL_DISCOVERY | dict(os.environ))
    enter_ros()
    from std_srvs.srv import Trigger

    from rtp_ros.client import Client

    with Client(namespace) as client:
        response = client.call(Trigger, name)
    if not response.success:
        raise UsageError(response.message)
    return str(response.message)


def ask(client: Client, kind: Any, name: str, **fields: Any) -> Any:
    response = client.call(kind, name, _ANSWER_S, **fields)
    if not response.success:
        raise UsageError(response.message)
    return response


def check_learns_in(client: Client, folder: Path) -> None:
    """Lest a command for one deployment reach another's stack."""
    from std_srvs.srv import Trigger

    theirs = ask(client, Trigger, "learner/folder").message
    if Path(theirs) != folder:
        raise UsageError(
            f"{folder} is in use, but the stack that answers learns in {theirs}; "
            "name the right one with --namespace"
        )
