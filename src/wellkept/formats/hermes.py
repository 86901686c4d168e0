"""Hermes: MEMORY.md (the agent's notes) and USER.md (the person), with `§` lines between entries."""

import re
from pathlib import Path

from msgspec.structs import replace

from wellkept.formats import folders, instructions
from wellkept.formats.reading import Reading
from wellkept.formats.sections import Section
from wellkept.formats.source import MAX_MARKDOWN_BYTES, check_size
from wellkept.locales import _
from wellkept.model import Draft, Track
from wellkept.rules.entry_files import Unreadable

FILES = ("memory.md", "user.md")
_DELIMITER = r"(?m)^[ \t]{0,8}§[ \t]{0,8}$"


def usual_folder() -> Path:
    return folders.hermes() / "memories"


def recognises(path: Path, text: str) -> bool:
    at_home = path.parent == usual_folder().resolve() or path.with_name("USER.md").exists()
    name = path.name.lower()
    if re.search(_DELIMITER, text):
        return True
    return (name == "user.md" and not text.startswith("---")) or (name == "memory.md" and at_home)


def read(reading: Reading) -> None:
    if not reading.is_folder:
        _read_file(reading, reading.path)
        return
    nested = reading.path / "memories"
    folder = nested if nested.is_dir() and not nested.is_symlink() else reading.path
    paths = sorted(path for path in folder.iterdir() if path.name.lower() in FILES)
    if not paths:
        raise Unreadable(_("It holds neither MEMORY.md nor USER.md."))
    for path in paths:
        with reading.record(reading.place(path)):
            _read_file(reading, path)


def _is_hermes_own(reading: Reading, path: Path) -> bool:
    """Only Hermes' own files are global. Projects and plugins borrow its format and its file names."""
    if reading.inline is not None or path.parent == usual_folder().resolve() or ".hermes" in path.parts:
        return True
    is_copy = path.parent.name == "memories" or path.name.lower() not in FILES
    return is_copy and not reading.within_workspace(path) and path.parent.parent.name != "projects"


def _read_file(reading: Reading, path: Path) -> None:
    text = instructions.unwrapped(path, reading.text_of(path))
    check_size(len(text), MAX_MARKDOWN_BYTES)
    track: Track = "user" if "user" in path.name.lower() else "agent"
    scope = reading.scope("user-global" if _is_hermes_own(reading, path) else "workspace")
    template = Draft(text="", pinned=True, track=track, scope=scope, source="hermes")
    parts = [text] if instructions.is_export(text) else re.split(_DELIMITER, text)
    if len(parts) == 1 and re.search(r"(?m)^(#+|[-*]) ", text):  # written by hand, or by dsh-memento
        instructions.add_document(reading, path, text, template, Section(1))
        return
    line = 1
    for part in parts:
        if part.strip():
            first = line + part[: len(part) - len(part.lstrip())].count("\n")
            place = reading.place(path, first, first + part.strip().count("\n"))
            with reading.record(place):
                reading.add(replace(template, text=part), place)
        line += part.count("\n")
