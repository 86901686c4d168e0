"""What the doctor reports."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    level: Literal["ok", "note", "action"]
    check: str  # a stable name, for programs
    message: str
    mend: str = ""  # a command, or a sentence where it takes an editor


def fine(check: str, message: str) -> Finding:
    return Finding("ok", check, message)


def note(check: str, message: str, mend: str = "") -> Finding:
    """Worth knowing, and no reason for the doctor to fail."""
    return Finding("note", check, message, mend)


def action(check: str, message: str, mend: str) -> Finding:
    return Finding("action", check, message, mend)
