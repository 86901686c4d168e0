"""Arguments that several commands take."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wellkept.cli.parsing import Args, Argument, argument
from wellkept.cli.terminal import Terminal
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _
from wellkept.model import TRACKS, Scope
from wellkept.rules.wording import SCOPE_NAMES

if TYPE_CHECKING:
    from wellkept.service.memory import Memory

ENTRY = argument("id", metavar="ID", help=N_("the entry's id, or any unique start of it"))
ENTRIES = argument("ids", nargs="+", metavar="ID", help=N_("an entry's id, or any unique start of it"))
ALL_WORKSPACES = argument("--all-workspaces", action="store_true", help=N_("include every workspace"))


def _scope_named(name: str) -> str:
    return SCOPE_NAMES.get(name, name)  # argparse refuses an unknown name, by `choices`


def scope(help: str, default: Scope | None = None, *aliases: str) -> Argument:
    names, choices = (*aliases, "--scope"), list(SCOPE_NAMES)
    return argument(
        *names, dest="scope", type=_scope_named, choices=choices, default=default, metavar="S", help=help
    )


def track(help: str, default: str | None = None) -> Argument:
    return argument("--track", choices=TRACKS, default=default, metavar="T", help=help)


SCOPE_FILTER = scope(N_("only this workspace's entries (workspace), or only global ones (global)"))
TRACK_FILTER = track(N_("only entries about you (user), or only those about the work (agent)"))


def selected_memory(terminal: Terminal, args: Args) -> "Memory":
    """The memory of this workspace, or with `--all-workspaces` of them all."""
    return terminal.memory.everywhere() if args.all_workspaces else terminal.memory


def one_or_all(records: list[Any], ids: list[str]) -> Any:
    """The JSON output is one record if one id was given, and a list if several were."""
    return records[0] if len(ids) == 1 else records


def given_text(terminal: Terminal, words: list[str], file: str | None = None) -> str:
    """Join the words into one text. If they are just `-`, read `file`, or standard input if there is none."""
    if words != ["-"]:
        return " ".join(words)
    limit = 2 * terminal.config.max_file_bytes  # CRLF line ends take up to twice the stored size
    with Path(file).open("rb") if file else nullcontext(sys.stdin.buffer if sys.stdin else None) as source:
        data = source.read(limit + 1) if source else b""
    if len(data) > limit:
        message = _("The input is larger than `maxFileBytes` ({limit} bytes). Nothing was changed.")
        raise WellkeptError("INVALID_INPUT", message.format(limit=terminal.config.max_file_bytes))
    return decoded(data)


def decoded(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        message = _("The text is not UTF-8 (byte {offset}). Save it as UTF-8 and try again.")
        raise WellkeptError("INVALID_INPUT", message.format(offset=error.start)) from None
