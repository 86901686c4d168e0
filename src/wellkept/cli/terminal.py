"""What a command works with: its caller, the open memory and the three standard streams."""

import io
import os
import re
import stat
import sys
from collections.abc import Iterable
from typing import Any

import msgspec

from wellkept.cli.progress import ProgressBar
from wellkept.errors import WellkeptError
from wellkept.hosts.caller import Invoker, is_terminal
from wellkept.rules.lines import Line, Span, plain
from wellkept.rules.text import visible

_COLOURS = {
    "heading": "1",
    "quiet": "2",
    "field": "2",
    "quotation": "3",
    "warning": "33",
    "id": "36",
    "match": "1;35",
    "removed": "31",
    "removed-word": "1;4;31",
    "added": "32",
    "added-word": "1;4;32",
}
_SHORTEST_PART = 24  # a span is never cut to fewer columns than this


def use_utf8() -> None:
    """Write UTF-8 to the standard streams, whatever the locale or code page says."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


class Terminal(Invoker):
    """One run of a command. Results go to standard output; all else goes to standard error."""

    def __init__(self, *, json: bool = False) -> None:
        self.json = json
        self.progress = ProgressBar()  # the store reports its own slow work here too
        super().__init__(progress=self.progress)

    def __exit__(self, *error: object) -> None:
        self.progress.stop()
        super().__exit__(*error)

    def result(self, value: Any, text: str | Iterable[Line], *, is_list: bool = False) -> None:
        """Print the outcome: `value` under `--json`, else `text`."""
        if self.json:
            self.print_json(value)
        elif is_list and not isinstance(text, str):
            self.say_list(text)
        else:
            self.say(text)

    def print_json(self, value: Any) -> None:
        import json

        self.progress.stop()
        print(json.dumps(msgspec.to_builtins(value, enc_hook=str), ensure_ascii=_may_be_garbled(), indent=2))

    def print_document(self, text: str) -> None:
        """Print JSON or Markdown that is meant to be redirected to a file."""
        import json

        if sys.stdout.isatty():
            text = visible(text)
        elif text.startswith("{"):  # JSON is escaped on every system, as it may reach PowerShell by ssh
            text = re.sub(r"[^\0-\x7f]+", lambda found: json.dumps(found[0])[1:-1], text)
        elif _may_be_garbled() and not text.isascii():
            text = "\ufeff" + text
        sys.stdout.write(text)

    def say(self, text: str | Iterable[Line]) -> None:
        """Print text with hidden characters spelt out. Under `--json` it goes to standard error."""
        self._write(sys.stderr if self.json else sys.stdout, text)

    def say_list(self, lines: Iterable[Line]) -> None:
        """Like `say`, but on a screen each line is shortened to fit on one row."""
        self.say(map(_one_row, lines) if is_terminal(sys.stdout) else lines)

    def note(self, text: str | Iterable[Line]) -> None:
        """Like `say`, but always on standard error, because it is not part of the result."""
        sys.stdout.flush()
        self._write(sys.stderr, text)

    def _write(self, stream: Any, text: str | Iterable[Line]) -> None:
        self.progress.stop()
        lines = [[Span(text)]] if isinstance(text, str) else text
        render = _coloured if shows_colour(stream) else plain
        stream.write("".join(render(line) + "\n" for line in lines))

    def fail(self, error: WellkeptError) -> None:
        if self.json:
            self.print_json({"error": error.as_json()})
        self.note(f"wellkept: {error.message}")

    @property
    def interactive(self) -> bool:
        """Whether a person can answer questions."""
        return is_terminal(sys.stdin)

    def ask(self, question: str) -> str | None:
        """Read a one-line answer. Returns None at the end of the input."""
        self.progress.stop()
        sys.stdout.flush()
        print(visible(question), end=" ", file=sys.stderr, flush=True)
        answer = sys.stdin.buffer.readline() if sys.stdin else b""
        return answer.decode("utf-8-sig", "replace").strip() if answer else None

    def confirm(self, question: str) -> bool:
        """Ask a yes-or-no question. Anything but an explicit yes from a terminal counts as no."""
        return self.interactive and (self.ask(f"{question} [y/N]") or "").lower() in ("y", "yes", "是")

    def remind(self, *, inbox_shown: bool) -> None:
        """Print what needs the person's attention, if the command has opened the store."""
        if self.opened and not self.shell_of and not self.read_only:
            from wellkept.views.reminders import reminders

            self.note([Span(each, "warning")] for each in reminders(self.opened, inbox_shown=inbox_shown))


def _one_row(line: Line) -> Line:
    """Cut the longest spans first, until the line fits the terminal's width."""
    from rich.cells import cell_len, set_cell_size

    spans = [Span(visible(span.text), span.style) for span in line]
    widths = [cell_len(span.text) for span in spans]
    over = sum(widths) + 1 - (os.get_terminal_size(sys.stdout.fileno()).columns or 80)
    for at in sorted(range(len(spans)), key=lambda at: -widths[at]):
        if (cut := min(over, widths[at] - _SHORTEST_PART)) > 0:
            spans[at] = Span(set_cell_size(spans[at].text, widths[at] - cut - 1) + "…", spans[at].style)
            over -= cut
    return spans


def _may_be_garbled() -> bool:
    """PowerShell 5.1 reads a pipe in the console's code page, unless a byte-order mark says otherwise."""
    return sys.platform == "win32" and stat.S_ISFIFO(os.fstat(1).st_mode)


def shows_colour(stream: Any) -> bool:
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":
        from rich.console import detect_legacy_windows

        return not detect_legacy_windows()
    return True


def _coloured(line: Line) -> str:
    shown = ((visible(span.text), span.style) for span in line)
    return "".join(f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if style else text for text, style in shown)
