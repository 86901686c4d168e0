"""Codex, for all of the user's projects."""

from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from wellkept.hosts.hooks.events import EVENTS, STARTS
from wellkept.hosts.settings.files import SettingsFile, TomlFile
from wellkept.hosts.settings.install import NAME, Entry, SettingsHost, our_hooks
from wellkept.locales import N_, _
from wellkept.rules.commands import shell_line
from wellkept.rules.markdown import front_matter
from wellkept.service.doctor.findings import Finding, note
from wellkept.tools.records import TASKS


class Codex(SettingsHost):
    name = program = "codex"
    variable, usual_folder = "CODEX_HOME", ".codex"
    signs = ("config.toml", "auth.json", "sessions")
    servers_key = "mcp_servers"
    server: ClassVar = {
        # The SDK is slow to load on a cold disk, and a call lasts while the person reads its question.
        "startup_timeout_sec": 30,
        "tool_timeout_sec": 660,
        "omit_tools_from": ["deferred"],
        # Codex would ask before each write, as our form does, and `codex exec` would cancel them all.
        "default_tools_approval_mode": "approve",
    }
    # The first request waits this long for servers. `required` would stop Codex whenever ours is broken.
    beside_servers: ClassVar = {"mcp_optional_startup_grace_ms": 10_000}
    file_tools = "Bash|apply_patch"
    next_steps = (
        N_("Codex leaves it to wellkept to ask before memory changes (`default_tools_approval_mode`)."),
        N_("Restart Codex and trust the hooks in /hooks: until then, sessions start without memory."),
        N_("Codex sends the memory that it is shown to its model provider."),
    )

    def files(self) -> tuple[SettingsFile, SettingsFile]:
        folder = self.folder()
        return TomlFile(folder / "config.toml", self.servers_key, NAME), SettingsFile(folder / "hooks.json")

    def own_files(self) -> dict[Path, bytes]:
        """Codex does not offer an MCP server's prompts, so each task is installed as a skill."""
        files = {}
        for name, about in TASKS.items():
            fields = {
                "name": f"{NAME}-{name}",
                "description": _("{task}. Use it only when asked.").format(task=_(about)),
            }
            order = _("Call wellkept's `memory` tool with the action `{name}`, and do what its result says.")
            skill = front_matter.compose(fields, order.format(name=name))
            files[self.folder() / "skills" / fields["name"] / "SKILL.md"] = skill.encode()
        return files

    def handlers(self, event: str, words: list[str]) -> list[Entry]:
        """0 lifts Codex's limit on the snapshot, which our budgets bound already."""
        return [{"command": shell_line(*words)} | ({"additionalContextLimit": 0} if event in STARTS else {})]

    def advice(self, servers: SettingsFile, hooks: SettingsFile) -> Iterator[Finding]:
        if (servers.get(["features"], dict) or {}).get("hooks") is False:
            yield self.hooks_are_off(servers, "features.hooks")
        states = servers.get(["hooks", "state"], dict) or {}
        if not all(_is_trusted(states.get(key)) for key in _state_keys(hooks)):
            message = _("Some of wellkept's hooks are not trusted in Codex, so it skips them.")
            yield note(self.name, message, _("Open /hooks in Codex."))


def _state_keys(hooks: SettingsFile) -> Iterator[str]:
    for event, name in EVENTS.items():
        for group, handler in our_hooks(hooks, event):
            place = f"{hooks.data['hooks'][name].index(group)}:{group['hooks'].index(handler)}"
            yield f"{hooks.path}:{event.replace('-', '_')}:{place}"


def _is_trusted(state: object) -> bool:
    return isinstance(state, dict) and "trusted_hash" in state and state.get("enabled") is not False
