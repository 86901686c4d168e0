"""JSON-RPC 2.0 in both directions, with each message on one line of UTF-8."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase
from itertools import count
from queue import SimpleQueue
from typing import Any

import msgspec
from msgspec import Raw, Struct

from wellkept.errors import WellkeptError
from wellkept.hosts.dsh.bridge.watchdog import Watchdog
from wellkept.locales import _

MAX_LINE = 2**25
_EXIT_GRACE_SECONDS = 4  # how long running calls get after the input ends; a second later we exit anyway
_PARSE_ERROR, _INTERNAL_ERROR, _REFUSED = -32700, -32603, -32000


class HostError(Exception):
    """The host could not do what it was asked, or has gone."""


class _Fault(Struct, frozen=True):
    message: str = ""


class _Message(Struct, frozen=True):
    id: int | str | None = None
    method: str | None = None
    params: Raw = Raw(b"{}")
    result: Any = None
    error: _Fault | None = None


class Call(Struct, frozen=True):
    """A request from the host. While it runs, the host can be asked things on its behalf."""

    peer: "Peer"
    id: int | str | None
    method: str
    params: Raw

    def ask(self, method: str, value: object = None) -> Any:
        return self.peer.ask(method, {"call": self.id, "value": value})


class Peer:
    """Each request runs in a thread of its own, so that one waiting for a person holds up no other."""

    def __init__(self, reader: BufferedIOBase, writer: BufferedIOBase) -> None:
        self._reader = reader
        self._writer = writer
        self._writing = threading.Lock()
        self._ids = count(1)
        self._asked: dict[object, SimpleQueue[_Message]] = {}
        self._ended = False
        self.watchdog = Watchdog()

    @classmethod
    def on_stdio(cls) -> "Peer":
        """Move stdin and stdout to private descriptors, so that no print or child process disturbs them."""
        reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        return cls(reader, writer)

    def serve(self, handle: Callable[[Call], object]) -> None:
        """Answer until the input ends, then let the requests in progress finish."""
        running: list[threading.Thread] = []
        while line := self._reader.readline(MAX_LINE):
            if call := self._receive(line):
                running = [thread for thread in running if thread.is_alive()]
                running.append(threading.Thread(target=self._answer, args=(handle, call), daemon=True))
                running[-1].start()
        self._ended = True
        self.watchdog.exit_within(_EXIT_GRACE_SECONDS + 1)
        for waiting in list(self._asked.values()):
            waiting.put(_Message(error=_Fault("EOF")))
        deadline = time.monotonic() + _EXIT_GRACE_SECONDS
        for thread in running:
            thread.join(max(0, deadline - time.monotonic()))
        with self._writing, suppress(OSError):
            self._reader.close()
            self._writer.close()

    def ask(self, method: str, params: object) -> Any:
        """Wait for the host's answer, for as long as the host lives."""
        number = next(self._ids)
        waiting = self._asked[number] = SimpleQueue()
        try:
            if self._ended:
                raise HostError("EOF")
            self._send({"id": number, "method": method, "params": params})
            with self.watchdog.watching(None):
                reply = waiting.get()
        finally:
            del self._asked[number]
        if reply.error:
            raise HostError(reply.error.message)
        return reply.result

    def notify(self, method: str, params: object) -> None:
        self._send({"method": method, "params": params})

    def _receive(self, line: bytes) -> Call | None:
        if line.isspace():
            return None
        try:
            message = self._decode(line)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            self._send({"id": None, "error": {"code": _PARSE_ERROR, "message": str(error)}})
            return None
        if message.method == "ping":
            self._send({"id": message.id, "result": None})
        elif message.method is not None:
            return Call(self, message.id, message.method, message.params)
        elif waiting := self._asked.get(message.id):
            waiting.put(message)
        return None

    def _decode(self, line: bytes) -> _Message:
        if len(line) < MAX_LINE:
            return msgspec.json.decode(line, type=_Message)
        while line and not line.endswith(b"\n"):
            line = self._reader.readline(MAX_LINE)
        raise ValueError(_("A message must be shorter than {limit} bytes.").format(limit=MAX_LINE))

    def _answer(self, handle: Callable[[Call], object], call: Call) -> None:
        reply: dict[str, object]
        try:
            with self.watchdog.watching(call.method):
                reply = {"result": Raw(msgspec.json.encode(handle(call)))}
        except WellkeptError as error:
            reply = {"error": _fault(_REFUSED, error)}
        except Exception as error:  # a bug should fail only this call, and not end the bridge
            cause = WellkeptError("STORE_UNAVAILABLE", f"{type(error).__name__}: {error}")
            reply = {"error": _fault(_INTERNAL_ERROR, cause)}
        if call.id is not None:
            self._send({"id": call.id, **reply})

    def _send(self, message: dict[str, object]) -> None:
        line = msgspec.json.encode({"jsonrpc": "2.0", **message}, enc_hook=str) + b"\n"
        # JSON allows these two in a string, but the readline of DSH's Node ends a line at them.
        line = line.replace("\u2028".encode(), rb"\u2028").replace("\u2029".encode(), rb"\u2029")
        with self._writing, suppress(OSError, ValueError):  # if the host has gone, `serve` is about to end
            self._writer.write(line)
            self._writer.flush()


def _fault(number: int, error: WellkeptError) -> dict[str, object]:
    # A file's name need not be valid Unicode.
    message = error.message.encode("utf-8", "backslashreplace").decode("utf-8")
    return {"code": number, "message": message, "data": {"code": error.code, "details": error.details}}
