"""Who has started this process, and what confines them.

A person at a terminal reaches everything. A host sets variables for its agent's commands, and such an agent
keeps to its session's workspace and preset.
"""

import io
import os
import sys
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, TextIO

from msgspec.structs import replace

from wellkept.config import Config, expand_home, find_home, load_config
from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Caller, Progress

if TYPE_CHECKING:
    from wellkept.service.memory import Memory

# For each host: the variable with the session's id, and those that only its agent's commands get.
_MARKERS = {
    "dsh": ("DSH_SESSION_ID", ["DSH_SHELL"]),
    "claude-code": ("CLAUDE_CODE_SESSION_ID", ["CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"]),
    "codex": ("CODEX_THREAD_ID", ["CODEX_THREAD_ID", "CODEX_SANDBOX_NETWORK_DISABLED"]),
}
# The person has these too, in DSH's Terminal tab and in an IDE. They count only where there is no terminal.
_SHARED_MARKERS = {"dsh": "DSH_SESSION_ID", "claude-code": "CLAUDECODE"}


def install_record(home: Path, host: str) -> Path:
    """The file that exists while wellkept is installed in Claude Code or Codex."""
    return home / "wellkept" / "hosts" / f"{host}.json"


def owner(workspace: object, source: str) -> Caller:
    """The person as a caller. They may see every workspace, so their output must not go to a model."""
    folder = None if workspace is None else str(workspace)
    return Caller(kind="person", workspace=folder, source=source, roams=True)


def is_terminal(stream: TextIO | None) -> bool:
    """Windows calls NUL a terminal too. Python opens that as a file, and a console as something else."""
    if not (stream and stream.isatty()):
        return False
    return sys.platform != "win32" or not isinstance(getattr(stream.buffer, "raw", stream.buffer), io.FileIO)


def _marking_hosts() -> list[str]:
    """The hosts that have marked this process as their agent's."""
    hosts = [host for host, (_session, own) in _MARKERS.items() if any(map(os.environ.get, own))]
    if not any(map(is_terminal, (sys.stdin, sys.stdout, sys.stderr))):
        hosts += [host for host, marker in _SHARED_MARKERS.items() if os.environ.get(marker)]
    return hosts


class Invoker:
    """Whoever ran the command. It owns the store that it opens for them."""

    def __init__(
        self, home: str | None = None, workspace: str | None = None, progress: Progress | None = None
    ) -> None:
        self.home = find_home(home)
        self.named_workspace = workspace
        self.read_only = False  # set it before `memory` is first used, and nothing is created or changed
        self.defers_scans = False  # set it early too; it suits a process that serves a few entries and ends
        self.opened: Memory | None = None
        self._progress = progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if not self.opened:
            return
        self.opened.close()
        if self.opened.claim_deferred_scan():
            from wellkept.hosts import catch_up

            catch_up.start(self.home)

    @cached_property
    def config(self) -> Config:
        return load_config(self.home)

    @property
    def language(self) -> str:
        try:
            return self.config.language
        except WellkeptError:  # a command that needs the settings will say what is wrong with them
            return "en"

    @cached_property
    def workspace(self) -> Path:
        """`--workspace`, else the current folder."""
        folder = Path(os.path.abspath(expand_home(self.named_workspace or ".")))  # noqa: PTH100
        if not folder.is_dir():
            raise WellkeptError("INVALID_INPUT", _("There is no folder {path}.").format(path=folder))
        return folder

    @cached_property
    def shell_of(self) -> tuple[str, str] | None:
        """The host and its session, if this is an agent's shell. Only DSH counts before an install."""
        for host in _marking_hosts():
            if host == "dsh" or install_record(self.home, host).exists():
                return host, os.environ.get(_MARKERS[host][0]) or host
        return None

    def is_host(self, source: str) -> bool:
        """Whether a host runs this as its `hook` or its `mcp` server, and not an agent as its command."""
        match self.shell_of:
            case None:
                return True
            case ("dsh", _session):  # it runs neither
                return False
            case ("claude-code", _session) if not os.environ.get("CLAUDE_CODE_CHILD_SESSION"):
                return True  # its servers get the session's variables too, all but this one
        return source == "hook"

    def require_person(self, *, in_any_host: bool = False) -> None:
        """With `in_any_host`, the shell of a host in which wellkept is not installed is refused too."""
        if self.shell_of or (in_any_host and _marking_hosts()):
            message = _(
                "Only the owner may do this, and this is an agent's shell, even for a command typed after "
                "`!`. The owner can run it in a terminal of their own, such as a new window."
            )
            raise WellkeptError("OWNER_ONLY", message)

    @cached_property
    def memory(self) -> "Memory":
        """The store, opened on first use: as the person, or as the agent whose shell this is."""
        if not self.shell_of:
            return self._open(owner(self.workspace, "cli"))
        # A shell cannot know its session's approval policy. It assumes `never`, so its writes are proposed.
        return self._confined(
            Caller(source="cli", host=self.shell_of[0], session=self.shell_of[1], never=True)
        )

    def hosted_memory(self, source: str, session: str | None, host: str = "") -> "Memory":
        """For a host's hook or server. An agent that starts one from its shell keeps its own limits."""
        if not self.is_host(source):
            return self.memory
        caller = Caller(workspace=str(self.workspace), source=source, host=host, session=session)
        # A hook's variables cannot be told from a command's, so it may be an agent that runs it.
        return self._confined(caller) if self.shell_of and source == "hook" else self._open(caller)

    def _confined(self, caller: Caller) -> "Memory":
        """Whatever an agent's shell runs is kept to its session's workspace and preset."""
        assert self.shell_of
        memory = self._open(replace(caller, workspace=str(self.workspace)))
        known = memory.session_caller(self.shell_of[1])
        started_in = os.environ.get("CLAUDE_PROJECT_DIR") if self.shell_of[0] == "claude-code" else None
        own = (known and known.workspace) or started_in or str(Path.cwd())
        here, root = self.workspace.resolve(), Path(own).resolve()
        is_named = self.named_workspace and caller.source == "cli"
        if here != root and (is_named or not here.is_relative_to(root)) and not memory.shares_with(own):
            message = _("This agent's session belongs to {path}. Other workspaces are closed to it.")
            raise WellkeptError("OWNER_ONLY", message.format(path=own))
        memory = memory.acting_as(replace(caller, workspace=own, preset=(known or caller).preset))
        if not known and caller.source == "cli" and self.shell_of[1] != self.shell_of[0]:
            memory.snapshot_left_out()  # this ties the session to the folder where it was first seen
        return memory

    def _open(self, caller: Caller) -> "Memory":
        from wellkept.service.memory import Memory

        # A hook would end before the model for search by meaning has loaded.
        config = {"semantic": {"enabled": False}} if caller.source == "hook" else None
        self.opened = self.opened or Memory(
            self.home,
            config=config,
            caller=caller,
            progress=self._progress,
            read_only=self.read_only,
            defer_scans=self.defers_scans,
        )
        return self.opened
