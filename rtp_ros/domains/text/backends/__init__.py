"""Where the text domain's models run: one file a back end."""

from __future__ import annotations

from rtp_ros.config.schema import Config
from rtp_ros.domains.text.backends.chat import ChatBackend
from rtp_ros.domains.text.backends.local import TextBackend
from rtp_ros.domains.text.backends.vllm import VllmBackend
from rtp_ros.support.errors import UsageError

__all__ = ["TextBackend", "backend_for"]

_BACKENDS = {"local": TextBackend, "vllm": VllmBackend, "chat": ChatBackend}


def backend_for(config: Config) -> TextBackend:
    """Returns the back end that `model.backend` names."""
    if (name := config.model.backend) not in _BACKENDS:
        known = ", ".join(_BACKENDS)
        raise UsageError(f"model.backend: {name!r} serves only the table-top; use one of {known}")
    return _BACKENDS[name](config)
