"""Installs wellkept in Codex, for all of the user's projects."""

from pathlib import Path

from wellkept.formats import folders
from wellkept.hosts.settings import install as settings
from wellkept.hosts.settings.files import SettingsFile, TomlFile
from wellkept.locales import _
from wellkept.rules.commands import shell_line

# A call lasts while the person reads its question, and the SDK is slow to load on a cold disk.
_TIMEOUTS = {"startup_timeout_sec": 30, "tool_timeout_sec": 660}


def install(home: Path) -> list[str]:
    """Add the MCP server and the hook. Returns lines for the person."""
    return [
        *settings.install(home, _wiring(home)),
        _("Restart Codex and trust the hook in /hooks: until then, sessions start without memory."),
        _("Codex sends the memory that it is shown to its model provider."),
    ]


def uninstall(home: Path) -> list[str]:
    return settings.uninstall(home, _wiring(home))


def _wiring(home: Path) -> settings.Wiring:
    folder = folders.codex()
    return settings.Wiring(
        host="codex",
        servers=TomlFile(folder / "config.toml"),
        servers_key="mcp_servers",
        server=_TIMEOUTS,
        hooks=SettingsFile(folder / "hooks.json"),
        handler={"command": shell_line(*settings.command_line(home, "hook", "session-start"))},
    )
