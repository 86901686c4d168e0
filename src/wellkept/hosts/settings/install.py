"""Puts our MCP server and hooks into a host's settings, and takes exactly those out again."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Self

from wellkept.config import Config
from wellkept.errors import WellkeptError
from wellkept.formats import folders
from wellkept.hosts.hooks.events import EVENTS, STARTS
from wellkept.hosts.host import Consent, Option
from wellkept.hosts.settings import trial
from wellkept.hosts.settings.files import SettingsFile
from wellkept.hosts.settings.record import Record
from wellkept.locales import _
from wellkept.rules.commands import find_program, own_command, shell_line
from wellkept.service.doctor.findings import Finding, action, fine
from wellkept.service.host_files import rewrite

NAME = "wellkept"
# A hook gives up by itself well before these, unless Python itself is slow to start.
START_TIMEOUT = 30
TURN_TIMEOUT = 5
_SERVER_WORDS = "-m wellkept mcp --home"

Entry = dict[str, Any]  # a server, a hook's handler or a group of handlers


class SettingsHost(ABC):
    """A host that is told of servers and hooks in two settings files."""

    name: str
    program: str  # its command
    variable: str  # moves its folder
    usual_folder: str  # in the user's home
    signs: tuple[str, ...]  # what the host itself puts in its folder
    servers_key: str
    server: ClassVar[Entry]  # the server's keys beside `command` and `args`
    beside_servers: ClassVar[Entry] = {}  # top-level settings, for a user who has not set them
    file_tools: str  # matches the tools that read or edit files
    next_steps: tuple[str, ...]

    def __init__(self, moved: str | None = None) -> None:
        """`moved` stands in for the host's variable, and "" means the usual folder."""
        self._moved = moved

    @property
    def moved(self) -> str:
        return self._moved_here() if self._moved is None else self._moved

    def _moved_here(self) -> str:
        folder = folders.moved(self.variable)
        return str(folder.resolve()) if folder else ""

    @abstractmethod
    def files(self) -> tuple[SettingsFile, SettingsFile]:
        """The one with the servers, and the one with the hooks."""

    @abstractmethod
    def handlers(self, event: str, words: list[str]) -> list[Entry]:
        """How it runs our command for an event."""

    @abstractmethod
    def advice(self, servers: SettingsFile, hooks: SettingsFile) -> Iterable[Finding]:
        """Findings about the host's own settings that keep wellkept from working well."""

    def folder(self) -> Path:
        """Where it keeps its transcripts, among other things."""
        return Path(self.moved) if self.moved else Path.home() / self.usual_folder

    def record(self, home: Path) -> Record:
        noted = folders.noted(home, self.name)
        usual = Path.home() / self.usual_folder
        likeliest = "" if noted == usual else str(noted or self._moved_here())
        return Record(home, self.name, self.moved, likeliest)

    def install_line(self, *flags: str) -> str:
        env = {self.variable: self.moved} if self.moved or self._moved_here() else {}
        return shell_line("wellkept", "install", self.name, *flags, env=env)

    def own_files(self) -> dict[Path, bytes]:
        """The files in its folder that are wholly ours, each in a subfolder of its own."""
        return {}

    def options(self, home: Path, workspace: Path) -> Iterable[Option]:
        return ()

    def take_back_options(self, hooks: SettingsFile, record: Record) -> None:
        return

    def hooks_are_off(self, file: SettingsFile, key: str) -> Finding:
        message = _("{path} switches hooks off, so sessions start without memory.")
        return action(self.name, message, _("Remove `{key}`.").format(key=key), path=file.path)

    def is_present(self, home: Path) -> bool:
        """An editor's extension brings no command, but it fills the folder."""
        return find_program(self.program) is not None or any(
            (self.folder() / sign).exists() for sign in self.signs
        )

    def is_connected(self, home: Path) -> bool:
        return self.moved in self.record(home).folders

    def connections(self, home: Path) -> list[Self]:
        return [type(self)(moved) for moved in self.record(home).folders]

    def places(self, home: Path, profiles: Sequence[str]) -> list[Path]:
        servers, hooks = self.files()
        self._add(home, servers, hooks, self.record(home))  # a rehearsal, since nothing is saved
        servers.render()
        return [servers.path, hooks.path, *self.own_files()]

    def install(
        self, home: Path, profiles: Sequence[str] = (), may_disable: Consent | None = None
    ) -> list[str]:
        servers, hooks = files = self.files()
        record, lines = self.record(home), []
        self._add(home, servers, hooks, record)
        if not _is_ours(self._server_in(servers), _SERVER_WORDS):
            sentence = _("{path} has a server named wellkept that you wrote. It stays.")
            lines.append(sentence.format(path=servers.path))
        # Only the first file can still be refused, so neither is changed alone.
        changed = [file for file in files if record.save(file)]
        lines += [_("Added wellkept to {path}.").format(path=file.path) for file in changed]
        for path, content in self.own_files().items():
            rewrite(path, content)
        rewrite(folders.note_of(home, self.name), os.fsencode(self.folder()))
        return [*lines, *map(_, self.next_steps)] if changed else [*lines, _("Already installed.")]

    def uninstall(self, home: Path, profiles: Sequence[str] = ()) -> list[str]:
        servers, hooks = files = self.files()
        record, lines = self.record(home), []
        if _is_ours(self._server_in(servers), _SERVER_WORDS):
            del servers.data[self.servers_key][NAME]
        for event in EVENTS:
            _remove(hooks, event, our_hooks(hooks, event))
        self.take_back_options(hooks, record)
        for file, keys, value in reversed(self._defaults(servers, hooks)):
            record.put_back(file, keys, value)
        for file in files:
            if file.save():
                lines.append(_("Removed wellkept from {path}.").format(path=file.path))
                if record.has_made(file) and file.path.read_bytes().strip() in (b"", b"{}"):
                    file.path.unlink()
        if lines or not record.is_guess:  # otherwise it may be for a folder that still needs it
            record.drop()
        if not record.folders:
            folders.note_of(home, self.name).unlink(missing_ok=True)
        for path in self.own_files():
            path.unlink(missing_ok=True)
            with suppress(OSError):  # a folder that holds more by now stays
                path.parent.rmdir()
                path.parent.parent.rmdir()
        return [*lines, _("Your memory is kept.")] if lines else [_("wellkept was not installed there.")]

    def check(self, home: Path, config: Config | None) -> Iterator[Finding]:
        if not self.is_connected(home):
            return
        try:
            servers, hooks = self.files()
            fault = self._fault(home, servers, hooks, config)
            yield from self.advice(servers, hooks)
        except WellkeptError as error:
            fault = error.message
        if fault:
            yield action(self.name, fault, self.install_line())
        else:
            host = f"{self.name} ({self.moved})" if self.moved else self.name
            yield fine(self.name, _("{host} has wellkept's server and hooks, and they run."), host=host)

    def _fault(
        self, home: Path, servers: SettingsFile, hooks: SettingsFile, config: Config | None
    ) -> str | None:
        server = self._server_in(servers)
        handlers = [handler for event in EVENTS for _group, handler in our_hooks(hooks, event)]
        if not (isinstance(server, dict) and handlers):
            return _("The settings of {host} lack wellkept's server or hook.").format(host=self.name)
        # The server cannot start while our settings are broken, and the doctor reports those already.
        if failure := trial.first_failure(server if config else None, handlers):
            return _("{host} would run {command}, which fails: {cause}").format(host=self.name, **failure)
        is_current = all(
            len(found := our_hooks(hooks, event)) == len(wanted := self._wanted(home, event))
            and all(_same_call(ours, new) for (_group, ours), new in zip(found, wanted, strict=True))
            for event in EVENTS
        )
        if not is_current:
            message = _("The hooks in {path} are incomplete, or for another version or home of wellkept.")
            return message.format(path=hooks.path)
        return None

    def _add(self, home: Path, servers: SettingsFile, hooks: SettingsFile, record: Record) -> None:
        """A second run follows a moved interpreter or home, and keeps what the user has set in ours."""
        for file, keys, value in self._defaults(servers, hooks):
            record.put_default(file, keys, value)
        program, *arguments = own_command("mcp", "--home", str(home))
        wanted = {"command": program, "args": arguments}
        server = servers.data[self.servers_key].setdefault(NAME, wanted)
        if _is_ours(server, _SERVER_WORDS):
            _update(server, wanted | self.server)
        for event in EVENTS:
            # Ours keep their places, because Codex remembers by place which hooks are trusted.
            found, handlers = our_hooks(hooks, event), self._wanted(home, event)
            for (_group, ours), handler in zip(found, handlers, strict=False):
                _update(ours, handler)
            _remove(hooks, event, found[len(handlers) :])
            if missing := handlers[len(found) :]:
                matcher = {"matcher": self.file_tools} if event == "post-tool-use" else {}
                hooks.get(_keys(event), list).append({**matcher, "hooks": missing})

    def _wanted(self, home: Path, event: str) -> list[Entry]:
        words = own_command("hook", event, "--home", str(home), "--host", self.name)
        timeout = START_TIMEOUT if event in STARTS else TURN_TIMEOUT
        return [{"type": "command", **each, "timeout": timeout} for each in self.handlers(event, words)]

    def _defaults(
        self, servers: SettingsFile, hooks: SettingsFile
    ) -> list[tuple[SettingsFile, list[str], Any]]:
        """The settings that are added if they are missing, each container before what it holds."""
        return [
            *((servers, [key], value) for key, value in self.beside_servers.items()),
            (servers, [self.servers_key], {}),
            (hooks, ["hooks"], {}),
            *((hooks, _keys(event), []) for event in EVENTS),
        ]

    def _server_in(self, servers: SettingsFile) -> Any:
        return (servers.get([self.servers_key], dict) or {}).get(NAME)


def our_hooks(file: SettingsFile, event: str) -> list[tuple[Entry, Entry]]:
    """Each of our handlers for an event, with its group."""
    return [
        (group, handler)
        for group in file.get(_keys(event), list) or []
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for handler in group["hooks"]
        if _is_ours(handler, f"-m wellkept hook {event} --home")
    ]


def _keys(event: str) -> list[str]:
    return ["hooks", EVENTS[event]]


def _is_ours(entry: Any, words: str) -> bool:
    return isinstance(entry, dict) and words in " ".join(trial.words_of(entry))


def _same_call(found: Entry, wanted: Entry) -> bool:
    """Another Python may run it, and the user may have put something around it."""
    return " ".join(trial.words_of(wanted)).partition(" -m ")[2] in " ".join(trial.words_of(found))


def _update(entry: Entry, wanted: Entry) -> None:
    entry.update({key: new for key, new in wanted.items() if key in ("command", "args") or key not in entry})


def _remove(file: SettingsFile, event: str, handlers: list[tuple[Entry, Entry]]) -> None:
    for group, handler in handlers:
        group["hooks"].remove(handler)
        if not group["hooks"]:
            file.get(_keys(event), list).remove(group)
