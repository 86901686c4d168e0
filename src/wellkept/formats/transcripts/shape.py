"""A past session, in the one shape that every host's reader gives it."""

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

TASK_MARK = "[wellkept task]"  # starts each text in which wellkept sets a model to work
_OUR_SKILL = "$wellkept-"  # how a person asks for such a text in Codex
MAX_MESSAGE = 20_000  # characters that are kept of one; the rest of it is pasted text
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
    """What the person typed or the model answered. Tool calls and results hold refused and purged memory."""

    text: str
    typed: bool
    at: int
    searched: bytes  # folded; as UTF-8, since one emoji makes a whole string four times as large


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
        is_said = not self._is_on_our_task or (typed and text.startswith(_OUR_SKILL) and " " in text)
        if is_said and (text := text if len(text) <= MAX_MESSAGE else _shortened(text)):
            self.messages.append(Message(text, typed, at, folded(text).encode()))

    def injected(self, text: str) -> None:
        """What a model says to one of our tasks is no answer to the person."""
        self._is_on_our_task |= text.startswith(TASK_MARK)


def _shortened(text: str) -> str:
    """A cut could part a credential from its label, or pasted text from its fence, so those go first."""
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
    """The lines that have this shape. Others may be torn, or of a kind that came later."""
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
    """By the rows' own stamps, because a copy or a backup changes the file's."""
    status = path.stat()
    with path.open("rb") as file:
        file.seek(max(0, status.st_size - _TAIL_BYTES))
        stamp = max((row.timestamp for row in rows(file, _Stamped)), default="")
    return time_of(stamp) or status.st_mtime_ns // 1_000_000
