"""Standard input and output for the SDK's stdio transport.

Its own streams cross to a worker thread and back three times a call, and cannot be ended by a signal.
"""

import asyncio
import os
import signal
import sys
from contextlib import suppress
from threading import Thread
from typing import Self


def _take_over(descriptor: int, stand_in: int) -> int:
    """A private copy of a standard stream, so that neither a library nor a child can touch the protocol."""
    private = os.dup(descriptor)
    os.dup2(stand_in, descriptor)
    return private


class Input:
    """The client's lines. A request to terminate reads as their end, so that shutdown is orderly."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        Thread(target=self._read, args=[_take_over(0, os.open(os.devnull, os.O_RDONLY))], daemon=True).start()
        endings = [signal.SIGINT, signal.SIGTERM]
        if sys.platform != "win32":
            endings.append(signal.SIGHUP)
        for ending in endings:
            signal.signal(ending, lambda _number, _frame: self._put(""))

    def _read(self, descriptor: int) -> None:
        try:
            with open(descriptor, encoding="utf-8-sig", errors="replace") as stream:
                for line in stream:
                    self._put(line)
        finally:
            self._put("")

    def _put(self, line: str) -> None:
        with suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(self._lines.put_nowait, line)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        if line := await self._lines.get():
            return line
        raise StopAsyncIteration


class Output:
    """Writes at once. Input is read meanwhile, so a client that is itself writing cannot deadlock us."""

    def __init__(self) -> None:
        self._descriptor = _take_over(1, 2)

    async def write(self, text: str) -> None:
        data = memoryview(text.encode("utf-8"))
        with suppress(OSError):  # the client has gone, and the end of its input follows
            while data:
                data = data[os.write(self._descriptor, data) :]

    async def flush(self) -> None:
        """Nothing is buffered."""
