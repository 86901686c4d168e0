"""Writes that stop to ask the person behind an MCP client.

A write runs on a thread of its own and waits inside the service's gate, so an answer can only ever
apply to the plan that was shown. Whatever ends the wait without an answer sends that plan to the inbox.
"""

import asyncio
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue
from typing import Any

from mcp_types import ElicitRequestFormParams, ElicitResult

from wellkept.locales import _
from wellkept.model import Answer, Approver, Request
from wellkept.tools import Result

PATIENCE = 600  # seconds that a question stays open
MAX_OPEN = 32  # further writes go to the inbox unasked
FIELD = "decision"
# Codex highlights the first, and a stray Enter must not be consent.
_CHOICES: dict[str, Answer] = {"later": "unavailable", "save": "allowed-once", "reject": "rejected"}

Run = Callable[[Approver | None], Result]


class _WouldAsk(BaseException):
    """Leaves the gate before anything is logged or queued. An Exception would count as no answer."""


def _interrupt(_request: Request) -> Answer:
    raise _WouldAsk


def form(request: Request) -> ElicitRequestFormParams:
    """The choice is required and has no default, because Codex accepts an empty form unseen."""
    choice = {
        "type": "string",
        "title": _("Change memory?"),
        # Claude Code shows only the first lines of a message, and one line of this.
        "description": _("Unsure, or cut short? Choose later; `wellkept review` shows it all."),
        "enum": list(_CHOICES),
    }
    schema = {"type": "object", "properties": {FIELD: choice}, "required": [FIELD]}
    return ElicitRequestFormParams(message=request.text, requested_schema=schema)


def answer_in(reply: object) -> Answer:
    """Some clients decline without showing anything, so only a chosen `reject` is a person's no."""
    if isinstance(reply, ElicitResult) and reply.action == "accept":
        return _CHOICES.get(str((reply.content or {}).get(FIELD)), "unavailable")
    return "unavailable"


class Write:
    """One tool call that may ask one question."""

    def __init__(self, call: Any, run: Run, threads: ThreadPoolExecutor) -> None:
        self.call = call
        self.token = secrets.token_urlsafe(24)
        self._loop = asyncio.get_running_loop()
        self._answers: SimpleQueue[Answer] = SimpleQueue()
        self._asked: asyncio.Future[Request | None] = self._loop.create_future()
        self.done = self._loop.run_in_executor(threads, run, self._ask)
        self.done.add_done_callback(lambda _done: self._announce(None))

    def _ask(self, request: Request) -> Answer:
        self._loop.call_soon_threadsafe(self._announce, request)
        try:
            return self._answers.get(timeout=PATIENCE)
        except Empty:
            return "unavailable"

    def _announce(self, request: Request | None) -> None:
        if not self._asked.done():
            self._asked.set_result(request)

    async def question(self) -> Request | None:
        """What the gate asks, or None if the call ended without asking."""
        try:
            return await self._asked
        except asyncio.CancelledError:
            self.answer("unavailable")
            raise

    def answer(self, answer: Answer) -> None:
        """Only the first answer counts."""
        self._answers.put(answer)

    async def result(self) -> Result:
        return await asyncio.shield(self.done)


class Writes:
    """The writes under way. A token is random and kept only here, so a client cannot make or alter one."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(MAX_OPEN, thread_name_prefix="wellkept-write")
        self._open: dict[str, Write] = {}
        self._ended: dict[str, Write] = {}
        self._has_asked = False

    def at_once(self, run: Run) -> Result | None:
        """The result of a write that can do without a thread, which would add a fifth to its time."""
        if len(self._open) >= MAX_OPEN:
            return run(None)
        if not self._has_asked:
            try:
                return run(_interrupt)
            except _WouldAsk:
                self._has_asked = True  # so will later writes, most likely, and each would be planned twice
        return None

    def start(self, call: Any, run: Run) -> Write:
        write = Write(call, run, self._threads)
        self._open[write.token] = write
        write.done.add_done_callback(lambda _done: self._retire(write))
        return write

    def _retire(self, write: Write) -> None:
        """A late answer is told where its change went, and is not asked for again."""
        if self._open.pop(write.token, None):
            self._ended[write.token] = write
            if len(self._ended) > MAX_OPEN:
                del self._ended[next(iter(self._ended))]

    def resume(self, token: str, call: Any) -> Write | None:
        """The write that a token was given for, once, and only for the very same call."""
        write = self._open.pop(token, None) or self._ended.pop(token, None)
        if write and write.call != call:
            write.answer("unavailable")
            return None
        return write

    def close(self) -> None:
        """Send what is unanswered to the inbox, and wait until it is there."""
        for write in self._open.values():
            write.answer("unavailable")
        self._threads.shutdown()
