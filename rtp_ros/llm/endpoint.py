"""An OpenAI-compatible server, through the official client, with bounded retries."""

from __future__ import annotations

import ipaddress
import os
import socket
import ssl
import time
import urllib.request
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

import openai

from rtp_ros.llm.settings import LONGEST_PAUSE_S, Server
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

Reply = TypeVar("Reply")

_FIRST_PAUSE_S = 0.5
_MOST_QUOTED = 200
_MALFORMED = (openai.APIError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""The client does not check what a server sends."""
_LOCAL_DOMAINS = (".localhost", ".localdomain", ".local", ".lan", ".internal", ".home.arpa")


class Unusable(Exception):
    """Raised for a reply that cannot be used, where a retry may give a better one."""


def is_local(host: str) -> bool:
    """Returns whether an address or a name is of this machine or of a private network."""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        name = host.rstrip(".")
        return "." not in name or name.endswith(_LOCAL_DOMAINS) or name == socket.gethostname()


class Endpoint:
    """A client of one server. A local one is never reached through a proxy."""

    def __init__(self, settings: Server, section: str) -> None:
        self._settings = settings
        self._key = os.environ.get(settings.key_env, "").strip()
        if settings.key_env and not (self._key.isascii() and self._key.isprintable() and self._key):
            why = "is not set, or holds more than a key"
            raise UsageError(f"{section}.key_env: the variable that it names {why}")
        is_direct = is_local(host := urlsplit(settings.url).hostname or "")
        self._is_proxied = not is_direct and _has_proxy(urlsplit(settings.url).scheme, host)
        try:
            # Our own context, since a client that ignores the environment ignores SSL_CERT_FILE.
            direct: Any = {"trust_env": False, "verify": ssl.create_default_context()}
            connection = openai.DefaultHttpxClient(**({} if self._is_proxied else direct))
        except Exception as error:  # each kind of bad address has an exception of its own
            why = f"the proxy in {_proxy_variables()} cannot be used ({type(error).__name__})"
            remedy = f"write it as http://HOST:PORT, or add {host} to no_proxy"
            raise UsageError(f"{section}.url: {why}; {remedy}") from error
        # With no key at all, the client would send OPENAI_API_KEY to whatever server this is.
        self.client = openai.OpenAI(
            base_url=settings.url,
            api_key=self._key or "none",
            timeout=settings.timeout_s,
            max_retries=0,
            http_client=connection,
        )

    def persist(self, ask: Callable[[], Reply]) -> Reply:
        """Retries a request until its reply is usable. Raises a `TaskError` after the last try."""
        tries = 0
        while True:
            tries += 1
            code, pause_s, final = ErrorCode.MODEL_UNAVAILABLE, _FIRST_PAUSE_S * 2**tries / 2, False
            try:
                return ask()
            except Unusable as error:
                code, why, pause_s = ErrorCode.MODEL_UNUSABLE, str(error), 0.0
            except openai.APITimeoutError:
                why = f"did not answer in {self._settings.timeout_s:g} s"
            except openai.APIConnectionError:
                why = "cannot be reached"
            except openai.APIStatusError as error:
                why = f"answered {error.status_code}: {error.message}"
                final = error.status_code < 500 and error.status_code not in (408, 409, 429)
                if (wanted := error.response.headers.get("retry-after", "")).isdecimal():
                    pause_s = int(wanted[:6])
            except _MALFORMED as error:
                code, why = ErrorCode.MODEL_UNUSABLE, f"sent no completion ({error})"
            if final or tries > self._settings.retries:
                why, times = self.censored(why)[:_MOST_QUOTED], f" ({tries} tries)" * (tries > 1)
                way = f", by the proxy in {_proxy_variables()}," * self._is_proxied
                raise TaskError(code, f"the model at {self._settings.url}{way} {why}{times}")
            time.sleep(min(pause_s, LONGEST_PAUSE_S))

    def censored(self, text: str) -> str:
        """Returns the text with the API key hidden, since servers quote a key that they refuse."""
        return text.replace(self._key, "[key]") if self._key else text


def _has_proxy(scheme: str, host: str) -> bool:
    proxies = urllib.request.getproxies()
    return bool({scheme, "all"} & proxies.keys()) and not urllib.request.proxy_bypass(host)


def _proxy_variables() -> str:
    """Returns the names of the proxy variables, but not their values, which may hold a password."""
    known = ("http_proxy", "https_proxy", "all_proxy")
    return " or ".join(sorted(name for name in os.environ if name.lower() in known))
