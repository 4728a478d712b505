"""Delivers an outbox to the learner in the background: in order, and one parcel at a time."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable

from rtp_ros.learning.fleet.messages import Parcel
from rtp_ros.learning.fleet.outbox import Outbox
from rtp_ros.loop.cancel import Cancel
from rtp_ros.loop.records import Update
from rtp_ros.support.errors import ErrorCode, TaskError, UsageError

_POLL_S, _CANCEL_POLL_S, _LONGEST_PAUSE_S = 0.25, 0.02, 30.0


class Courier:
    """A thread that sends an outbox's parcels to the learner, and retries when that fails.

    A parcel leaves the outbox only when the learner has answered that it has it.
    """

    def __init__(
        self,
        outbox: Outbox,
        send: Callable[[Parcel, Cancel], Update | None],
        obstacle: Callable[[], str],
    ) -> None:
        """Starts the thread.

        `send` raises if it fails. `obstacle` says why nothing can be sent now, or is empty.
        """
        self._outbox, self._send, self._obstacle = outbox, send, obstacle
        self.refusal = ""
        """Why the last attempt failed, if it did."""
        self._delivered = self._failures = 0
        self._update: Update | None = None
        self._progress, self._woken = threading.Condition(), threading.Event()
        self._ending, self._is_closed = Cancel(), False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def post(self, steps: str, new_episode: bool = False) -> None:
        """Queues steps for delivery, and returns once they are in the outbox."""
        with self._progress:
            self._outbox.put(steps, new_episode)
        self._woken.set()

    def flush(self, seconds: float, cancel: Cancel) -> Update | None:
        """Waits until all that was posted is delivered, and returns the last parcel's update.

        It raises a `TaskError` as soon as the learner is away or refuses a parcel.
        """
        deadline = time.monotonic() + seconds
        with self._progress:
            wanted, failures = self._delivered + len(self._outbox), self._failures
            self._woken.set()
            while self._delivered < wanted and len(self._outbox):
                cancel.check()
                why = self._obstacle() or (self.refusal if self._failures > failures else "")
                if not why and time.monotonic() > deadline:
                    why = f"the learner has not caught up in {seconds:.0f} s"
                if why:
                    raise TaskError(ErrorCode.NODE_UNAVAILABLE, why)
                self._progress.wait(_CANCEL_POLL_S)
            return self._update

    def close(self) -> None:
        """Stops delivering. A parcel that is under way stays in the outbox."""
        self._is_closed = True
        self._ending.request(ErrorCode.NODE_UNAVAILABLE, "the stack is ending")
        self._woken.set()
        self._thread.join()

    def _run(self) -> None:
        pause_s = _POLL_S
        while not self._is_closed:
            self._woken.wait(pause_s)
            self._woken.clear()
            try:
                self._deliver_all()
                pause_s = _POLL_S
            except Exception as error:  # whatever it is, this thread must live to try again
                self._note_failure(error)
                pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)

    def _deliver_all(self) -> None:
        while len(self._outbox) and not self._is_closed and not self._obstacle():
            if (parcel := self._outbox.first()) is None:
                return
            update = self._send(parcel, self._ending)
            with self._progress:
                self._outbox.remove_first()
                self._delivered, self._update, self.refusal = self._delivered + 1, update, ""
                self._progress.notify_all()

    def _note_failure(self, error: Exception) -> None:
        why = str(error) if isinstance(error, TaskError | UsageError) else repr(error)
        if why != self.refusal and not self._is_closed:
            logging.getLogger(__name__).warning("judged steps wait in the outbox: %s", why)
        with self._progress:
            self._failures, self.refusal = self._failures + 1, why
            self._progress.notify_all()
