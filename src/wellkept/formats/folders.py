"""Where other agents keep their files."""

import os
from pathlib import Path


def claude_code() -> Path:
    return _moved("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


def claude_code_state() -> Path:
    """The file that lists Claude Code's MCP servers. It is beside the usual folder, but in a moved one."""
    return (_moved("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


def codex() -> Path:
    return _moved("CODEX_HOME") or Path.home() / ".codex"


def as_installed(home: Path, host: str) -> Path:
    """The folder of Claude Code or Codex.

    A host may not pass on the variable that moves its folder, so `install` writes the folder down.
    """
    variable, usual = ("CODEX_HOME", codex) if host == "codex" else ("CLAUDE_CONFIG_DIR", claude_code)
    noted = note_of(home, host)
    return usual() if _moved(variable) or not noted.is_file() else Path(os.fsdecode(noted.read_bytes()))


def note_of(home: Path, host: str) -> Path:
    return home / "wellkept" / "hosts" / f"{host}.folder"


def gemini() -> Path:
    return Path.home() / ".gemini"


def hermes() -> Path:
    return _moved("HERMES_HOME") or Path.home() / ".hermes"


def _moved(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser() if value else None
