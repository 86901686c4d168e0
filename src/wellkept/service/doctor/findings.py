"""What the doctor reports."""

from typing import Literal

from msgspec import Struct

Level = Literal["ok", "note", "action"]


class Finding(Struct, frozen=True):
    level: Level
    check: str  # a stable name, for programs
    message: str
    mend: str = ""  # how to fix it: a command, or a sentence if no command does it


def fine(check: str, message: str, **names: object) -> Finding:
    return _finding("ok", check, message, "", names)


def note(check: str, message: str, mend: str = "", **names: object) -> Finding:
    """Worth knowing, and no reason for the doctor to fail."""
    return _finding("note", check, message, mend, names)


def action(check: str, message: str, mend: str, **names: object) -> Finding:
    return _finding("action", check, message, mend, names)


def _finding(level: Level, check: str, message: str, mend: str, names: dict[str, object]) -> Finding:
    """`names` are the values of the message's placeholders."""
    return Finding(level, check, message.format(**names) if names else message, mend)
