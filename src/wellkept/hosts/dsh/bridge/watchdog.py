"""Ends a bridge that is stuck in a call. The plugin starts another at its next call.

A thread cannot be stopped from outside, and a stuck one holds the store, so the whole process must exit.
"""

import faulthandler
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

SPIN_SECONDS = 10  # of processor time with no progress
STALL_SECONDS = 70  # with no progress; a wait for another process's lock ends by itself before that
# These calls get more seconds for both limits: one may commit a whole import, or render many long diffs.
LONG_CALLS = {"command": 120, "open": 120, "panel": 70}


class Watchdog:
    """Only the oldest call is timed, because the others may just be waiting for it."""

    def __init__(self) -> None:
        self._calls: dict[int, str] = {}  # the method that each thread is running, oldest first
        self._guard = threading.Lock()
        self._leaving = False
        self.progress()
        threading.Thread(target=self._watch, name="wellkept-watchdog", daemon=True).start()

    @contextmanager
    def watching(self, method: str | None) -> Iterator[None]:
        """Time this thread's call within the block. None pauses the timing, for a wait on the host."""
        before = self._enter(method)
        try:
            yield
        finally:
            self._enter(before)

    def progress(self, *_report: object) -> None:
        # Seconds are counted and not read from a clock, so time that the machine slept does not count.
        self._seconds, self._processor_time = 0, time.process_time()

    def exit_within(self, seconds: float) -> None:
        with self._guard:
            self._leaving = True
            faulthandler.dump_traceback_later(seconds, exit=True)

    def _enter(self, method: str | None) -> str | None:
        thread = threading.get_ident()
        with self._guard:
            if next(iter(self._calls), thread) == thread:
                self.progress()
            before = self._calls.pop(thread, None)
            if method:
                self._calls[thread] = method
            self._restart_timer()
        return before

    def _restart_timer(self) -> None:
        """Restart faulthandler's timer. It fires even if a regex holds the GIL and `_watch` cannot run."""
        if self._calls and not self._leaving:
            faulthandler.dump_traceback_later(SPIN_SECONDS, exit=True)
        elif not self._leaving:
            faulthandler.cancel_dump_traceback_later()

    def _watch(self) -> None:
        while True:
            time.sleep(1)
            with self._guard:
                self._restart_timer()
                self._seconds += 1
                method = next(iter(self._calls.values()), None)
                spin, stall = (LONG_CALLS.get(method or "", usual) for usual in (SPIN_SECONDS, STALL_SECONDS))
                if method and (time.process_time() - self._processor_time > spin or self._seconds > stall):
                    with suppress(OSError):  # the plugin quotes this as the cause, if it is still there
                        os.write(2, f"{method}: ETIMEDOUT".encode())
                    os._exit(1)
