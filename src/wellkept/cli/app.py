"""Finds a command and runs it. Exit status: 0 done, 1 refused or failed, 2 usage."""

import os
import sys
from argparse import SUPPRESS
from collections.abc import Collection, Iterator, Sequence
from importlib import import_module
from typing import Any

from wellkept.cli.commands import COMMANDS, FOR_MACHINES, GROUPS, QUICK
from wellkept.cli.parsing import Command, Parser, UsageError, Version, named_command
from wellkept.cli.terminal import Terminal, use_utf8
from wellkept.errors import WellkeptError, is_broken_pipe
from wellkept.locales import _, sentences, speaking


def run(words: list[str]) -> int:
    use_utf8()
    terminal = Terminal(json="--json" in words)
    with speaking(terminal.language):
        try:
            status = _dispatch(terminal, words)
            sys.stdout.flush()
        except OSError as error:
            if not is_broken_pipe(error):
                raise
            # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except KeyboardInterrupt:
            terminal.note("\n" + _("Interrupted."))
            return 130
    return status


def _dispatch(terminal: Terminal, words: list[str]) -> int:
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    name = named_command(words)
    parser = build_parser([name] if name in COMMANDS else [])
    try:
        if name and name not in COMMANDS:
            raise _unknown(name)
        args = parser.parse_args(words)
        if args.command is None and terminal.shell_of:
            parser.print_help(sys.stderr)
            raise UsageError(_("Name a command."))
        if args.command is None:
            args.declared = import_module("wellkept.cli.commands.status").overview
    except UsageError as error:
        terminal.fail(error)
        return 2
    except SystemExit:  # --help or --version has been printed
        return 0
    terminal.json = getattr(args, "json", False)
    terminal.named_workspace = getattr(args, "workspace", None)
    terminal.defers_scans = name in QUICK
    with terminal:
        try:
            status: int = args.declared.run(terminal, args) or 0
        except WellkeptError as error:
            terminal.fail(error)
            status = 2 if isinstance(error, UsageError) else 1
        except OSError as error:
            if is_broken_pipe(error):
                raise
            terminal.fail(WellkeptError("STORE_UNAVAILABLE", str(error)))
            status = 1
        if not args.declared.bare:
            terminal.remind(inbox_shown=name in ("inbox", "review", ""))
    return status


def _unknown(name: str) -> UsageError:
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), COMMANDS, n=1)
    advice = _("Did you mean `{command}`?").format(command=close[0]) if close else _("See `wellkept --help`.")
    return UsageError(sentences(_("There is no command `{name}`.").format(name=name[:40]), advice))


def build_parser(names: Collection[str]) -> Parser:
    """A parser for the named commands. With none, it lists them all and imports nothing."""
    about = _("Long-term memory for coding agents that changes only with your consent.")
    parser = Parser(
        prog="wellkept",
        usage="wellkept [COMMAND] [--help] [--json] [--workspace DIR]",
        description=about if names else "\n\n".join([about, *_groups()]),
        epilog=_examples(['wellkept add "Prefers pnpm to npm"', "wellkept search pnpm", "wellkept review"]),
    )
    parser.add_argument("--version", action=Version, nargs=0, help=_("show the version"))
    commands = parser.add_subparsers(
        dest="command", metavar="COMMAND", prog="wellkept", help=None if names else SUPPRESS
    )
    for name in names:
        module, summary = COMMANDS[name]
        listed: dict[str, Any] = {} if name in FOR_MACHINES else {"help": _(summary)}
        own = commands.add_parser(name, description=_(summary), **listed)
        _declare(own, getattr(import_module(f"wellkept.cli.commands.{module}"), f"{name}_command"))
    return parser


def _groups() -> Iterator[str]:
    for heading, group in GROUPS.items():
        yield "\n".join(
            [_(heading), *(f"  {name:12} {_(summary)}" for name, (_module, summary) in group.items())]
        )


def _declare(parser: Parser, declared: Command) -> None:
    for add in declared.arguments:
        add(parser)
    if declared.details:
        parser.description = f"{parser.description}\n\n{_(declared.details)}"
    parser.epilog = _examples(declared.examples) if declared.examples else None
    parser.set_defaults(declared=declared, build_parser=build_parser)


def _examples(lines: Sequence[str]) -> str:
    return "\n  ".join([_("examples:"), *lines])
