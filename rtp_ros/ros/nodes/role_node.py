"""A node that plays one of the domain's roles."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rtp_ros.loop.domain import domain_named
from rtp_ros.ros.nodes.base import StackNode


class RoleNode(StackNode):
    """The base of nodes whose requests and responses hold the domain's records as JSON."""

    def load(self) -> None:
        """Makes the domain's roles and its codec."""
        domain = domain_named(self.config.domain)
        self.roles, self.codec = domain.roles(self.config), domain.codec
        self.wiring.callback(self.roles.close)

    def serve_role(self, kind: Any, name: str, handle: Callable[[Any], Any]) -> None:
        """Serves requests, and adds to each response the prompts and replies that it took."""

        def answer(request: Any) -> Any:
            self.roles.take_transcript()  # discards a failed request's transcript
            response = handle(request)
            response.transcript = self.codec.transcript.dump(list(self.roles.take_transcript()))
            return response

        self.serve(kind, name, answer)
