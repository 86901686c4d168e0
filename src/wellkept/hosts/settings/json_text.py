"""Changes one value in valid JSON text and leaves every other character where it is."""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

Key = str | int

_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


class _Member(Struct, frozen=True):
    """An object's key and value, or an array's item, by position."""

    key: Key
    start: int
    value: int
    end: int


def put(text: str, path: Sequence[Key], value: Any) -> str:
    """Set a value in a container that exists. A new key, or the index after the last, goes at the end."""
    opening = _find(text, path[:-1])
    members, closing = _members(text, opening)
    if old := _named(members, path[-1]):
        return text[: old.value] + _render(text, value, _margin(text, old.start)) + text[old.end :]
    label = json.dumps(path[-1]) + ": " if isinstance(path[-1], str) else ""
    if members:
        last = members[-1]
        margin = _margin(text, last.start)
        return f"{text[: last.end]},{margin}{label}{_render(text, value, margin)}{text[last.end :]}"
    line = text[text.rfind("\n", 0, opening) + 1 : opening]
    outer = line_end(text) + line[: len(line) - len(line.lstrip())]
    margin = outer + _step(text)
    return f"{text[: opening + 1]}{margin}{label}{_render(text, value, margin)}{outer}{text[closing:]}"


def remove(text: str, path: Sequence[Key]) -> str:
    """Take out a value that exists, with the comma and the white space that `put` gave it."""
    opening = _find(text, path[:-1])
    members, closing = _members(text, opening)
    member = _named(members, path[-1])
    assert member
    if place := members.index(member):
        return text[: members[place - 1].end] + text[member.end :]
    if len(members) > 1:
        return text[: member.start] + text[members[1].start :]
    return text[: opening + 1] + text[closing:]


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    assert space
    return space.end()


def _find(text: str, path: Sequence[Key]) -> int:
    at = _skip(text, 0)
    for key in path:
        member = _named(_members(text, at)[0], key)
        assert member
        at = member.value
    return at


def _named(members: list[_Member], key: Key) -> _Member | None:
    """Of a repeated key the last, which is the one that parsers keep."""
    return next((member for member in reversed(members) if member.key == key), None)


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """What the container that opens there holds, and where it closes."""
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        start, key = at, len(members)
        if text[opening] == "{":
            key, at = _DECODER.raw_decode(text, at)
            at = _skip(text, _skip(text, at) + len(":"))
        end = _DECODER.raw_decode(text, at)[1]
        members.append(_Member(key, start, at, end))
        at = _skip(text, end)
        if text[at] == ",":
            at = _skip(text, at + 1)
    return members, at


def _margin(text: str, at: int) -> str:
    """The white space before a position."""
    return text[len(text[:at].rstrip()) : at]


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _step(text: str) -> str:
    indented = re.search(r"\n([ \t]+)\S", text)
    return indented[1] if indented else "  "


def _render(text: str, value: Any, margin: str) -> str:
    """The value laid out as its neighbours are."""
    if "\n" not in margin:
        return json.dumps(value, ensure_ascii=False)
    new_line = line_end(text) + margin.rpartition("\n")[2]
    return json.dumps(value, ensure_ascii=False, indent=_step(text)).replace("\n", new_line)
