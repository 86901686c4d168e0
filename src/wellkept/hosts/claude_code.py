"""Claude Code, for all of the user's projects."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import ClassVar

from wellkept.errors import WellkeptError
from wellkept.formats import claude_memory
from wellkept.hosts.caller import owner
from wellkept.hosts.hooks.events import PARTS, STARTS
from wellkept.hosts.host import ConfirmImport, Option
from wellkept.hosts.settings.files import SettingsFile
from wellkept.hosts.settings.install import NAME, Entry, SettingsHost
from wellkept.hosts.settings.record import Record
from wellkept.locales import N_, _
from wellkept.rules.commands import shell_line
from wellkept.service.doctor.findings import Finding, note
from wellkept.service.memory import Memory
from wellkept.service.transfer.importing import import_memory
from wellkept.views.transfer import outcome

_ALLOWED = ["permissions", "allow"]
_RULE = f"mcp__{NAME}"
_AUTO_MEMORY = "autoMemoryEnabled"
_NO_AUTO_MEMORY = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"


class ClaudeCode(SettingsHost):
    name = "claude-code"
    program = "claude"
    variable, usual_folder = "CLAUDE_CONFIG_DIR", ".claude"
    signs = ("settings.json", "projects")
    servers_key = "mcpServers"
    server: ClassVar = {"type": "stdio", "alwaysLoad": True}  # the first request waits for such a server
    file_tools = "Read|Edit|MultiEdit|Write|NotebookEdit|Grep|Bash|PowerShell"
    next_steps = (N_("Restart Claude Code. It sends the memory that it is shown to its model provider."),)

    def files(self) -> tuple[SettingsFile, SettingsFile]:
        """The list of servers is beside the usual folder, but inside a moved one."""
        return SettingsFile(Path(self.moved or Path.home(), ".claude.json")), self._settings()

    def _settings(self) -> SettingsFile:
        return SettingsFile(self.folder() / "settings.json")

    def handlers(self, event: str, words: list[str]) -> list[Entry]:
        """Claude Code limits each handler's output, so a long snapshot comes through several."""
        calls = [[*words, "--part", str(part + 1)] for part in range(PARTS)] if event in STARTS else [words]
        if sys.platform == "win32":  # the shell may be Git Bash or PowerShell, and this form needs none
            return [{"command": call[0], "args": call[1:]} for call in calls]
        return [{"command": shell_line(*call)} for call in calls]

    def advice(self, servers: SettingsFile, hooks: SettingsFile) -> Iterator[Finding]:
        if hooks.data.get("disableAllHooks") is True:
            yield self.hooks_are_off(hooks, "disableAllHooks")
        if _has_auto_memory(hooks):
            message = _("Claude Code's auto memory runs beside wellkept, and saves without asking you.")
            yield note(self.name, message, self.install_line("--replace-auto-memory"))

    def options(self, home: Path, workspace: Path) -> Iterator[Option]:
        servers, settings = self.files()
        if not {_RULE, f"{_RULE}__*"} & set(map(str, settings.get(_ALLOWED, list) or [])):
            question = _("Allow wellkept's tools in Claude Code, so that only wellkept asks before a save?")
            yield Option("allow-tools", question, partial(self._allow_tools, home))
        if _has_auto_memory(settings):
            found = claude_memory.all_folders(
                self.folder(), [str(workspace), *(servers.get(["projects"], dict) or {})]
            )
            if isinstance(moved := settings.data.get("autoMemoryDirectory"), str):
                found[Path(os.path.expanduser(moved))] = None  # noqa: PTH111 (it never raises)
            question = _(
                "Claude Code's auto memory saves without asking you. Import it (folders: {count}) "
                "and switch it off until wellkept is uninstalled?"
            )
            if not found:
                question = _(
                    "Claude Code's auto memory saves without asking you. "
                    "Switch it off until wellkept is uninstalled?"
                )
            accept = partial(self._replace_auto_memory, home, found)
            yield Option("replace-auto-memory", question.format(count=len(found)), accept, tuple(found))

    def take_back_options(self, hooks: SettingsFile, record: Record) -> None:
        record.put_back(hooks, [_AUTO_MEMORY], False)
        record.take_out(hooks, _ALLOWED, _RULE)
        record.put_back(hooks, _ALLOWED, [])
        record.put_back(hooks, _ALLOWED[:1], {})

    def _allow_tools(self, home: Path, _confirm: ConfirmImport) -> list[str]:
        settings, record = self._settings(), self.record(home)
        record.put_default(settings, _ALLOWED[:1], {})
        record.put_default(settings, _ALLOWED, [])
        record.append(settings, _ALLOWED, _RULE)
        record.save(settings)
        return [_("Allowed {rule} in {path}.").format(rule=_RULE, path=settings.path)]

    def _replace_auto_memory(
        self, home: Path, found: dict[Path, str | None], confirm: ConfirmImport
    ) -> list[str]:
        lines = []
        for folder, project in found.items():
            try:
                lines.append(f"{folder}: {_import(home, folder, project, confirm)}")
            except WellkeptError as error:
                # With auto memory off too, nothing would give Claude those memories.
                return [*lines, f"{folder}: {error.message}", _("Claude Code's auto memory stays on.")]
        settings, record = self._settings(), self.record(home)
        record.put(settings, [_AUTO_MEMORY], False)
        record.save(settings)
        return [*lines, _("Switched Claude Code's auto memory off. Its files stay where they are.")]


def _has_auto_memory(settings: SettingsFile) -> bool:
    variable = (settings.get(["env"], dict) or {}).get(_NO_AUTO_MEMORY, os.environ.get(_NO_AUTO_MEMORY))
    return settings.data.get(_AUTO_MEMORY) is not False and str(variable).lower() not in ("1", "true")


def _import(home: Path, folder: Path, project: str | None, confirm: ConfirmImport) -> str:
    if project is None:
        sentence = _("Its project was not found. To import it, run this there: {command}")
        return sentence.format(command=shell_line("wellkept", "import", folder))
    with Memory(home, caller=owner(project, "cli")) as memory:
        report = import_memory(memory, folder, format=claude_memory.SOURCE, confirm=confirm)
    return outcome(report, "wellkept undo --all-workspaces")
