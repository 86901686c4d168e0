"""Claude Code, for all of the user's projects."""

import sys
from typing import Any, ClassVar

from wellkept.formats import folders
from wellkept.hosts.settings.files import SettingsFile
from wellkept.hosts.settings.install import SettingsHost
from wellkept.locales import N_


class ClaudeCode(SettingsHost):
    name = "claude-code"
    servers_key = "mcpServers"
    server: ClassVar = {"type": "stdio"}
    next_steps = (N_("Restart Claude Code. It sends the memory that it is shown to its model provider."),)

    def files(self) -> tuple[SettingsFile, SettingsFile]:
        servers, hooks = folders.claude_code_state(), folders.claude_code() / "settings.json"
        return SettingsFile(servers), SettingsFile(hooks)

    def handler(self, words: list[str]) -> dict[str, Any]:
        """On Windows the shell may be Git Bash or PowerShell, so we use the form that needs none."""
        return {"command": words[0], "args": words[1:]} if sys.platform == "win32" else super().handler(words)
