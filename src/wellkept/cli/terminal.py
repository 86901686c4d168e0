"""What a command works with: its caller, the open memory and the three standard streams."""

import io
import os
import sys
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from wellkept.cli.progress import ProgressBar
from wellkept.config import Config, find_home, load_config
from wellkept.errors import WellkeptError
from wellkept.locales import _
from wellkept.model import Caller
from wellkept.rules.text import visible
from wellkept.views.lines import Line, Span, plain

if TYPE_CHECKING:
    from wellkept.service.memory import Memory

_COLOURS = {"heading": "1", "quiet": "2", "removed": "31", "added": "32", "warning": "33", "id": "36"}
_COLOURS |= {"match": "1;35", "removed-word": "1;4;31", "added-word": "1;4;32"}


def use_utf8() -> None:
    """Whatever the locale or code page says."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


class Terminal:
    """One run of a command. Results go to standard output; all else goes to standard error."""

    def __init__(self, *, json: bool = False) -> None:
        self.json = json
        self.named_workspace: str | None = None
        self.read_only = False  # set it before `memory` is first used, and nothing is created or changed
        self.home = find_home()
        self.progress = ProgressBar()  # a `model.Progress`; `memory` already reports to it
        self._opened: Memory | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.progress.stop()
        if self._opened:
            self._opened.close()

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
        folder = Path(os.path.abspath(Path(self.named_workspace or ".").expanduser()))  # noqa: PTH100
        if not folder.is_dir():
            raise WellkeptError("INVALID_INPUT", _("There is no folder {path}.").format(path=folder))
        return folder

    @cached_property
    def agent_session(self) -> str | None:
        """The host's session, if this is an agent's shell."""
        from wellkept.hosts.caller import agent_session

        return agent_session(os.environ, self.home)

    def require_person(self) -> None:
        """Refuse in an agent's shell."""
        if self.agent_session is not None:
            message = _("Only the owner may do this, and this is an agent's shell. Ask them to run it.")
            raise WellkeptError("OWNER_ONLY", message)

    @cached_property
    def memory(self) -> "Memory":
        """The store, opened on first use: as the person, or as the agent whose shell this is."""
        from wellkept.service.memory import Memory

        folder, session = str(self.workspace), self.agent_session
        if session is None:
            caller = Caller(kind="person", workspace=folder, source="cli", roams=True)
        else:
            # A shell cannot tell its session's stance, so it assumes the one under which writes are proposed.
            caller = Caller(kind="agent", workspace=folder, source="cli", session=session, never=True)
        self._opened = Memory(self.home, caller=caller, progress=self.progress, read_only=self.read_only)
        return self._opened if session is None else self._in_own_workspace(self._opened, session)

    def _in_own_workspace(self, memory: "Memory", session: str) -> "Memory":
        known = memory.session_caller(session)
        own = known.workspace if known and known.workspace else str(Path.cwd())
        here, root = self.workspace.resolve(), Path(own).resolve()
        if here != root and (self.named_workspace or not here.is_relative_to(root)):
            message = _("This agent's session belongs to {path}. Other workspaces are closed to it.")
            raise WellkeptError("OWNER_ONLY", message.format(path=own))
        preset = (known or memory.caller).preset
        return memory.acting_as(msgspec.structs.replace(memory.caller, workspace=own, preset=preset))

    def result(self, value: Any, text: str | Iterable[Line]) -> None:
        """Print the outcome: `value` under `--json`, else `text`."""
        if self.json:
            self.print_json(value)
        else:
            self.say(text)

    def print_json(self, value: Any) -> None:
        import json

        self.progress.stop()
        print(json.dumps(msgspec.to_builtins(value, enc_hook=str), ensure_ascii=False, indent=2))

    def say(self, text: str | Iterable[Line]) -> None:
        """Text for a person, with hidden characters spelt out. Under `--json` it goes to standard error."""
        self._write(sys.stderr if self.json else sys.stdout, text)

    def note(self, text: str | Iterable[Line]) -> None:
        """Like `say`, but never part of the result."""
        sys.stdout.flush()
        self._write(sys.stderr, text)

    def _write(self, stream: Any, text: str | Iterable[Line]) -> None:
        self.progress.stop()
        lines = [[Span(text)]] if isinstance(text, str) else text
        render = _coloured if _shows_colour(stream) else plain
        stream.write("".join(render(line) + "\n" for line in lines))

    def fail(self, error: WellkeptError) -> None:
        if self.json:
            self.print_json({"error": error.as_json()})
        self.note(f"wellkept: {error.message}")

    @property
    def interactive(self) -> bool:
        """Whether a person can answer questions."""
        return sys.stdin is not None and sys.stdin.isatty()

    def ask(self, question: str) -> str | None:
        """One line of answer; None once the input has ended."""
        self.progress.stop()
        sys.stdout.flush()
        print(visible(question), end=" ", file=sys.stderr, flush=True)
        answer = sys.stdin.buffer.readline() if sys.stdin else b""
        return answer.decode("utf-8-sig", "replace").strip() if answer else None

    def confirm(self, question: str) -> bool:
        """Only an explicit yes, from a terminal, is yes."""
        return self.interactive and (self.ask(f"{question} [y/N]") or "").lower() in ("y", "yes", "是")

    def remind(self, *, waiting: bool) -> None:
        """Tell the person what needs them, if the command opened the store."""
        if self._opened and self._opened.caller.kind == "person" and not self.read_only:
            from wellkept.views.reminders import reminders

            self.note([Span(sentence, "warning")] for sentence in reminders(self._opened, waiting=waiting))


def _shows_colour(stream: Any) -> bool:
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":
        from rich.console import detect_legacy_windows

        return not detect_legacy_windows()
    return True


def _coloured(line: Line) -> str:
    shown = ((visible(span.text), span.style) for span in line)
    return "".join(f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if style else text for text, style in shown)
