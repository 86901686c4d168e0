"""Puts our MCP server and SessionStart hook into a host's settings, and takes exactly those out again."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from wellkept.config import Config
from wellkept.errors import WellkeptError
from wellkept.hosts.caller import install_record
from wellkept.hosts.host import Consent
from wellkept.hosts.settings.files import SettingsFile
from wellkept.locales import _
from wellkept.rules.commands import own_command, shell_line
from wellkept.service.doctor.findings import Finding, action, fine
from wellkept.service.host_files import rewrite

NAME = "wellkept"
HOOK_SECONDS = 60  # the first start on a large vault reads every file
_EVENT = ["hooks", "SessionStart"]
_SERVER_WORDS = "-m wellkept mcp --home"
_HOOK_WORDS = "-m wellkept hook session-start --home"

Container = tuple[SettingsFile, list[str], type]  # where a dict or a list is


class SettingsHost(ABC):
    """A host that is told of servers and hooks in two settings files."""

    name: str
    servers_key: str
    server: ClassVar[dict[str, Any]]  # what it wants beside `command` and `args`
    next_steps: tuple[str, ...]

    @abstractmethod
    def files(self) -> tuple[SettingsFile, SettingsFile]:
        """The one with the servers, and the one with the hooks."""

    def handler(self, words: list[str]) -> dict[str, Any]:
        """How it runs a command as a hook."""
        return {"command": shell_line(*words)}

    def install(self, home: Path, names: Sequence[str] = (), may_disable: Consent | None = None) -> list[str]:
        servers, hooks = files = self.files()
        # The files and containers that we add are noted, so that uninstalling leaves no empty ones behind.
        made = self._made(home) | {str(file.path) for file in files if not file.existed}
        for file, keys, kind in self._containers(servers, hooks):
            if file.get(keys, kind) is None:
                file.get(keys[:-1], dict)[keys[-1]] = kind()
                made.add(".".join(keys))
        lines = []
        # A second run follows a moved interpreter or home, and keeps what the user has added to our entries.
        program, *arguments = own_command("mcp", "--home", str(home))
        wanted = {"command": program, "args": arguments}
        server = servers.data[self.servers_key].setdefault(NAME, wanted | self.server)
        if _is_ours(server, _SERVER_WORDS):
            server.update(wanted)
        else:
            sentence = _("{path} has a server named wellkept that you wrote. It stays.")
            lines.append(sentence.format(path=servers.path))
        handler = self.handler(own_command("hook", "session-start", "--home", str(home)))
        for _group, ours in _our_hooks(hooks):
            ours.update(handler)
        if not _our_hooks(hooks):
            hook = {"type": "command", **handler, "timeout": HOOK_SECONDS}
            hooks.get(_EVENT, list).append({"hooks": [hook]})
        for file in files:  # only the first can still be refused, so neither is changed alone
            sentence = _("Added wellkept to {path}.") if file.save() else _("Nothing to change in {path}.")
            lines.append(sentence.format(path=file.path))
            rewrite(install_record(home, self.name), msgspec.json.encode(sorted(made)))
        if not find_spec("mcp_types"):
            lines.append(_("The tools will not start until you install wellkept with the extra `[mcp]`."))
        return [*lines, *map(_, self.next_steps)]

    def uninstall(self, home: Path, names: Sequence[str] = ()) -> list[str]:
        servers, hooks = files = self.files()
        if _is_ours(self._server_in(servers), _SERVER_WORDS):
            del servers.data[self.servers_key][NAME]
        for group, ours in _our_hooks(hooks):
            group["hooks"].remove(ours)
            if not group["hooks"]:
                hooks.get(_EVENT, list).remove(group)
        made, lines = self._made(home), []
        for file, keys, kind in reversed(self._containers(servers, hooks)):
            if ".".join(keys) in made and file.get(keys, kind) == kind():
                del file.get(keys[:-1], dict)[keys[-1]]
        for file in files:
            if file.save():
                lines.append(_("Removed wellkept from {path}.").format(path=file.path))
                if str(file.path) in made and file.path.read_bytes().strip() in (b"", b"{}"):
                    file.path.unlink()
        install_record(home, self.name).unlink(missing_ok=True)
        return [*lines, _("Your memory is kept.")] if lines else [_("wellkept was not installed there.")]

    def check(self, home: Path, config: Config | None) -> Iterator[Finding]:
        if not install_record(home, self.name).exists():
            return
        mend = shell_line("wellkept", "install", self.name)
        try:
            servers, hooks = self.files()
            server, hooked = self._server_in(servers), _our_hooks(hooks)
        except WellkeptError as error:
            yield action(self.name, error.message, mend)
            return
        name = self.name
        if not (server and hooked):
            yield action(name, _("The settings of {host} lack wellkept's server or hook."), mend, host=name)
        elif _is_ours(server, _SERVER_WORDS) and not shutil.which(program := str(server["command"])):
            yield action(name, _("{host} would run {path}, which is gone."), mend, host=name, path=program)
        else:
            yield fine(name, _("The settings of {host} have wellkept's server and hook."), host=name)

    def _containers(self, servers: SettingsFile, hooks: SettingsFile) -> list[Container]:
        return [(servers, [self.servers_key], dict), (hooks, _EVENT[:1], dict), (hooks, _EVENT, list)]

    def _server_in(self, servers: SettingsFile) -> Any:
        return (servers.get([self.servers_key], dict) or {}).get(NAME)

    def _made(self, home: Path) -> set[str]:
        try:
            return msgspec.json.decode(install_record(home, self.name).read_bytes(), type=set[str])
        except (FileNotFoundError, msgspec.DecodeError):
            return set()


def _is_ours(entry: Any, words: str) -> bool:
    if not isinstance(entry, dict):
        return False
    arguments = entry.get("args")
    line = [entry.get("command"), *(arguments if isinstance(arguments, list) else [])]
    return words in " ".join(map(str, line))


def _our_hooks(file: SettingsFile) -> list[tuple[Any, Any]]:
    """Each of our handlers, with its group."""
    return [
        (group, handler)
        for group in file.get(_EVENT, list) or []
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for handler in group["hooks"]
        if _is_ours(handler, _HOOK_WORDS)
    ]
