"""The `wellkept` command. Exit status: 0 done, 1 refused or failed, 2 usage.

To add a command, name it in `COMMANDS` and define `<name>_command` in its module (see `parsing.command`).
A module is imported only when one of its commands runs.
"""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from wellkept.cli.parsing import Table, UsageError, build_parser, named_command
from wellkept.cli.terminal import Terminal, use_utf8
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _, speaking

COMMANDS: Table = {
    "add": ("writing", N_("Remember a short fact, which is always in the prompt")),
    "save": ("writing", N_("Save a note, which is found by title and by search")),
    "edit": ("editing", N_("Change an entry in your editor")),
    "pin": ("writing", N_("Turn a note into a fact")),
    "unpin": ("writing", N_("Turn a fact into a note")),
    "consolidate": ("writing", N_("Merge several facts into one")),
    "forget": ("writing", N_("Move an entry to the archive")),
    "restore": ("writing", N_("Bring an entry back from the archive")),
    "list": ("reading", N_("List entries, newest first")),
    "search": ("reading", N_("Find entries by their words, best first")),
    "query": ("reading", N_("Find entries that hold an exact piece of text")),
    "get": ("reading", N_("Show one entry in full")),
    "budgets": ("reading", N_("Show how much room is left for facts")),
    "snapshot": ("reading", N_("Show what a new session would be told")),
    "inbox": ("inbox", N_("List the changes that wait for your approval")),
    "review": ("review", N_("Go through the waiting changes one by one")),
    "approve": ("inbox", N_("Approve waiting changes")),
    "dismiss": ("inbox", N_("Dismiss waiting changes, so that they are not asked again")),
    "log": ("history", N_("Show what changed, who asked and who approved")),
    "undo": ("history", N_("Revert a change")),
    "purge": ("history", N_("Erase an entry and its history for good")),
    "verify": ("history", N_("Check the history against the files")),
    "doctor": ("doctor", N_("Check the set-up and the health of your memory")),
    "config": ("settings", N_("Show the settings and where things are kept")),
    "import": ("transfer", N_("Bring in memory from a file or another tool")),
    "export": ("transfer", N_("Write memory to standard output")),
    "workspace": ("workspace", N_("List workspaces, or link a moved one")),
    "sync": ("sync", N_("Exchange memory with a git remote")),
    "semantic": ("semantic", N_("Set up search by meaning")),
    "install": ("install", N_("Connect wellkept to an agent host")),
    "uninstall": ("install", N_("Disconnect a host and keep all memory")),
    "demo": ("demo", N_("Watch it work in a throw-away home")),
    "completion": ("settings", N_("Print the script that completes commands in your shell")),
    "mcp": ("serve", N_("Serve the memory tools to an MCP host")),
    "hook": ("serve", N_("Answer a host's hook")),
    "bridge": ("bridge", N_("Serve the DeepSeek Harness plugin")),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if argv is None and sys.getfilesystemencoding() == "ascii":
        # Under a bare C locale no argument or path outside ASCII would survive.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if argv is None:
        gc.set_threshold(50_000)  # a start makes many lasting objects and next to no garbage
        atexit.register(gc.freeze)  # nor is any worth collecting on the way out
    words = list(sys.argv[1:] if argv is None else argv)
    use_utf8()
    terminal = Terminal(json="--json" in words)
    with speaking(terminal.language):
        try:
            status = _run(terminal, words)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except KeyboardInterrupt:
            terminal.note("\n" + _("Interrupted."))
            return 130
    return status


def _run(terminal: Terminal, words: list[str]) -> int:
    name = named_command(words)
    parser = build_parser(COMMANDS, [name] if name in COMMANDS else [])
    try:
        if name and name not in COMMANDS:
            raise _unknown(name)
        args = parser.parse_args(words)
        if args.command is None:
            parser.print_help(sys.stderr)
            raise UsageError(_("Name a command."))
    except UsageError as error:
        terminal.fail(error)
        return 2
    except SystemExit:  # --help or --version has been printed
        return 0
    terminal.json = getattr(args, "json", False)
    terminal.named_workspace = getattr(args, "workspace", None)
    with terminal:
        try:
            status: int = args.declared.run(terminal, args) or 0
        except WellkeptError as error:
            terminal.fail(error)
            status = 2 if isinstance(error, UsageError) else 1
        except BrokenPipeError:
            raise
        except OSError as error:
            terminal.fail(WellkeptError("STORE_UNAVAILABLE", str(error)))
            status = 1
        if not args.declared.bare:
            terminal.remind(waiting=name not in ("inbox", "review"))
    return status


def _unknown(name: str) -> UsageError:
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), COMMANDS, n=1)
    advice = _("Did you mean `{command}`?").format(command=close[0]) if close else _("See `wellkept --help`.")
    return UsageError(_("There is no command `{name}`.").format(name=name[:40]) + " " + advice)
