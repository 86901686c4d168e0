"""Codex, for all of the user's projects."""

from typing import ClassVar

from wellkept.formats import folders
from wellkept.hosts.settings.files import SettingsFile, TomlFile
from wellkept.hosts.settings.install import NAME, SettingsHost
from wellkept.locales import N_


class Codex(SettingsHost):
    name = "codex"
    servers_key = "mcp_servers"
    # A call lasts while the person reads its question, and the SDK is slow to load on a cold disk.
    server: ClassVar = {"startup_timeout_sec": 30, "tool_timeout_sec": 660}
    next_steps = (
        N_("Restart Codex and trust the hook in /hooks: until then, sessions start without memory."),
        N_("Codex sends the memory that it is shown to its model provider."),
    )

    def files(self) -> tuple[SettingsFile, SettingsFile]:
        folder = folders.codex()
        return TomlFile(folder / "config.toml", self.servers_key, NAME), SettingsFile(folder / "hooks.json")
