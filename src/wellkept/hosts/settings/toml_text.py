"""Changes one table in valid TOML text and leaves every other line where it is.

The standard parser finds where each statement ends, so a header inside a long string is only text.
"""

import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from wellkept.hosts.settings.json_text import line_end


class _Statement(Struct, frozen=True):
    """A header, a key with its value, a comment or an empty line."""

    text: str
    table: tuple[str, ...]
    parsed: dict[str, Any]


def add_table(text: str, path: Sequence[str], values: Mapping[str, Any]) -> str:
    """At the very end, where it cannot capture anybody's keys."""
    lines = [f"[{'.'.join(path)}]", *(_assignment(key, value) for key, value in values.items()), ""]
    return line_end(text).join([text, *lines] if text else lines)


def set_key(text: str, path: Sequence[str], value: Any) -> str:
    """Replace the value of a key that is written under its table's header."""
    return "".join(
        _assignment(path[-1], value) + line_end(text)
        if statement.table == tuple(path[:-1]) and path[-1] in statement.parsed
        else statement.text
        for statement in _statements(text)
    )


def remove_table(text: str, path: Sequence[str]) -> str:
    """Take out a table and those below it. Comments stay, for they are the user's."""
    before, after, found = "", "", False
    for statement in _statements(text):
        if statement.parsed and statement.table[: len(path)] == tuple(path):
            found = True
        elif found:
            after += statement.text
        else:
            before += statement.text
    # `add_table` put a line end before the header. It goes too, unless it now parts two lines.
    trimmed = before.removesuffix(line_end(text)) if found else before
    return trimmed + after if trimmed.endswith("\n") or not after else before + after


def _statements(text: str) -> Iterator[_Statement]:
    table: tuple[str, ...] = ()
    pending = ""
    *lines, last = text.split("\n")
    for line in [*(line + "\n" for line in lines), *([last] if last else [])]:
        pending += line
        try:
            parsed = tomllib.loads(pending)
        except tomllib.TOMLDecodeError:
            continue
        if pending.lstrip().startswith("["):
            table = _header(parsed)
        yield _Statement(pending, table, parsed)
        pending = ""


def _header(parsed: Any) -> tuple[str, ...]:
    if not isinstance(parsed, dict) or not parsed:
        return ()
    [(key, inner)] = parsed.items()
    return (key, *_header(inner))


def _assignment(key: str, value: Any) -> str:
    """JSON's strings, integers and arrays are TOML's too."""
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"
