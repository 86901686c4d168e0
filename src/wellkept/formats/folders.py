"""Where other agents keep their files."""

import os
from pathlib import Path


def claude_code() -> Path:
    return moved("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


def codex() -> Path:
    return moved("CODEX_HOME") or Path.home() / ".codex"


def as_installed(home: Path, host: str) -> Path:
    """The folder of Claude Code or Codex.

    A host may not pass on the variable that moves its folder, so `install` writes the folder down.
    """
    variable, usual = ("CODEX_HOME", codex) if host == "codex" else ("CLAUDE_CONFIG_DIR", claude_code)
    return moved(variable) or noted(home, host) or usual()


def noted(home: Path, host: str) -> Path | None:
    note = note_of(home, host)
    return Path(os.fsdecode(note.read_bytes())) if note.is_file() else None


def note_of(home: Path, host: str) -> Path:
    return home / "wellkept" / "hosts" / f"{host}.folder"


def gemini() -> Path:
    return Path.home() / ".gemini"


def hermes() -> Path:
    return moved("HERMES_HOME") or Path.home() / ".hermes"


def moved(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser() if value else None
