"""A past session in the form that all hosts' readers produce, and the helpers that they share."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from wellkept.rules.messages import LEFT_OUT, without_pasted
from wellkept.rules.secrets import find_secret
from wellkept.rules.text import folded
from wellkept.rules.times import parse_time

TASK_MARK = "[wellkept task]"  # every task that wellkept gives a model starts with this
_OUR_SKILL = "$wellkept-"  # how a person asks for such a task in Codex
MAX_MESSAGE = 20_000  # characters that are kept of a message; a longer one is mostly pasted text
_TAIL_BYTES = 65_536

T = TypeVar("T")


class Header(Struct, frozen=True, kw_only=True):
    """What can be known of a session without reading all of it."""

    host: str
    id: str
    path: Path
    folder: str  # where it started
    updated: int


class Message(Struct, frozen=True):
    """What the person typed or the model answered.

    Tool calls and their results are left out, because they may hold refused or purged memory.
    """

    text: str
    typed: bool
    at: int
    searched: bytes  # case-folded, in UTF-8, since one emoji makes a `str` four times as large


class Transcript(Struct):
    header: Header
    preset: str = ""  # as the host names it
    title: str = ""  # if the host has given it one
    messages: list[Message] = []
    changed: dict[str, None] = {}  # the files that its agent edited, in order
    _is_on_our_task: bool = False

    def add(self, text: str, *, typed: bool, at: int) -> None:
        text = text.strip()
        if typed:
            self._is_on_our_task = text.startswith((TASK_MARK, _OUR_SKILL))
        is_skill_with_words = typed and text.startswith(_OUR_SKILL) and " " in text
        if self._is_on_our_task and not is_skill_with_words:
            return
        if len(text) > MAX_MESSAGE:
            text = _shortened(text)
        if text:
            self.messages.append(Message(text, typed, at, folded(text).encode()))

    def injected(self, text: str) -> None:
        """Note a text that the host added. If it is our task, the model's replies to it are left out."""
        self._is_on_our_task |= text.startswith(TASK_MARK)


def _shortened(text: str) -> str:
    """Secrets and pasted text are removed first, since a cut could hide the marks that identify them."""
    if find_secret(text):
        return ""
    text, half = without_pasted(text), MAX_MESSAGE // 2
    return text if len(text) <= MAX_MESSAGE else f"{text[:half]} {LEFT_OUT} {text[-half:]}"


class Block(Struct, frozen=True):
    """One part of a message's content."""

    type: str = ""
    text: str = ""


def text_of(blocks: Iterable[Block]) -> str:
    return "\n".join(block.text for block in blocks if block.type.lower() == "text")


def rows(lines: Iterable[bytes], shape: type[T]) -> Iterator[T]:
    """The lines that decode as `shape`. Others may be half written, or of a newer kind."""
    decoder = msgspec.json.Decoder(shape)
    for line in lines:
        with suppress(ValueError, RecursionError):
            try:
                row = decoder.decode(line)
            except ValueError:
                # JavaScript can cut a text inside a surrogate pair, and an editor can add a byte-order mark.
                row = decoder.decode(
                    re.sub(r"\\u[dD][89a-fA-F]\w\w", "", line.decode("utf-8-sig", "replace"))
                )
            yield row


def time_of(text: str) -> int:
    with suppress(ValueError):
        return parse_time(text) if text else 0
    return 0


class _Stamped(Struct, frozen=True):
    timestamp: str


def last_time(path: Path) -> int:
    """The time of the last row. A copy or a backup changes the file's own time."""
    status = path.stat()
    with path.open("rb") as file:
        file.seek(max(0, status.st_size - _TAIL_BYTES))
        stamp = max((row.timestamp for row in rows(file, _Stamped)), default="")
    return time_of(stamp) or status.st_mtime_ns // 1_000_000
