"""An OpenAI-compatible server, through the official client, with bounded retries."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import TypeVar

import openai

from rtp_ros.llm.settings import LONGEST_PAUSE_S, Server
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

Reply = TypeVar("Reply")

_FIRST_PAUSE_S = 0.5
_MOST_QUOTED = 200


class Unusable(Exception):
    """A reply that is of no use, though another may be."""


class Endpoint:
    def __init__(self, settings: Server, section: str) -> None:
        self._settings = settings
        self._key = os.environ.get(settings.key_env, "").strip()
        if settings.key_env and not (self._key.isascii() and self._key.isprintable() and self._key):
            why = "is not set, or holds more than a key"
            raise UsageError(f"{section}.key_env: the variable that it names {why}")
        # With no key at all, the client would send OPENAI_API_KEY to whatever server this is.
        self.client = openai.OpenAI(
            base_url=settings.url,
            api_key=self._key or "none",
            timeout=settings.timeout_s,
            max_retries=0,
        )

    def persist(self, ask: Callable[[], Reply]) -> Reply:
        """Asks until the reply is of use or the retries are spent. Raises a `TaskError`."""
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
            except (openai.APIError, ValueError, LookupError, TypeError, AttributeError) as error:
                # The client does not check what a server sends.
                code, why = ErrorCode.MODEL_UNUSABLE, f"sent no completion ({error})"
            if final or tries > self._settings.retries:
                why, times = self.censored(why)[:_MOST_QUOTED], f" ({tries} tries)" * (tries > 1)
                raise TaskError(code, f"the model at {self._settings.url} {why}{times}")
            time.sleep(min(pause_s, LONGEST_PAUSE_S))

    def censored(self, text: str) -> str:
        """Servers quote a key that they refuse."""
        return text.replace(self._key, "[key]") if self._key else text
