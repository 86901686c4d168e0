"""Installs wellkept in Claude Code, for all of the user's projects."""

import sys
from pathlib import Path
from typing import Any

from wellkept.formats import folders
from wellkept.hosts.settings import install as settings
from wellkept.hosts.settings.files import SettingsFile
from wellkept.locales import _
from wellkept.rules.commands import shell_line


def install(home: Path) -> list[str]:
    """Add the MCP server and the hook. Returns lines for the person."""
    return [
        *settings.install(home, _wiring(home)),
        _("Restart Claude Code. It sends the memory that it is shown to its model provider."),
    ]


def uninstall(home: Path) -> list[str]:
    return settings.uninstall(home, _wiring(home))


def _handler(words: list[str]) -> dict[str, Any]:
    """On Windows the shell may be Git Bash or PowerShell, so we use the form that needs none."""
    return (
        {"command": words[0], "args": words[1:]}
        if sys.platform == "win32"
        else {"command": shell_line(*words)}
    )


def _wiring(home: Path) -> settings.Wiring:
    return settings.Wiring(
        host="claude-code",
        servers=SettingsFile(folders.claude_code_state()),
        servers_key="mcpServers",
        server={"type": "stdio"},
        hooks=SettingsFile(folders.claude_code() / "settings.json"),
        handler=_handler(settings.command_line(home, "hook", "session-start")),
    )
