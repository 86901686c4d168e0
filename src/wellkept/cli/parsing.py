"""How commands are declared, and the argument parser that is built from them."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from msgspec import Struct

from wellkept.cli.terminal import Terminal
from wellkept.config import expand_home
from wellkept.errors import WellkeptError
from wellkept.locales import N_, _

Args = argparse.Namespace
Run = Callable[[Terminal, Args], int | None]
Argument = Callable[[argparse.ArgumentParser], object]

# argparse looks its own words up in the system's catalogues, and has no setting to use another.
vars(argparse)["_"] = _
_ARGPARSE_WORDS = (
    N_("positional arguments"),
    N_("options"),
    N_("argument %(argument_name)s: %(message)s"),
    N_("unrecognized arguments: %s"),
    N_("the following arguments are required: %s"),
    N_("not allowed with argument %s"),
    N_("ignored explicit argument %r"),
    N_("expected one argument"),
    N_("invalid choice: %(value)r (choose from %(choices)s)"),
)


class UsageError(WellkeptError):
    """The command line makes no sense: exit status 2."""

    def __init__(self, message: str) -> None:
        super().__init__("INVALID_INPUT", message)


class Command(Struct, frozen=True):
    run: Run
    arguments: tuple[Argument, ...]
    examples: Sequence[str]
    details: str
    bare: bool


def command(
    *arguments: Argument, examples: Sequence[str] = (), details: str = "", bare: bool = False
) -> Callable[[Run], Command]:
    """Declare a command. Its summary is in `COMMANDS`; `details` (an `N_` text) follows it in `--help`.

        @command(
            argument("id", metavar="ID", help=N_("the entry")),
            examples=["wellkept forget 3f2a9c1e"],
        )
        def forget_command(terminal: Terminal, args: Args) -> None:
            entry = terminal.memory.forget(args.id)
            terminal.result(terminal.memory.record(entry), _("Archived {id}.").format(id=entry.short_id))

    Return nothing, or an exit status. Raise `WellkeptError` to fail with 1, `UsageError` with 2.
    An argument is any function of the parser, so it may add groups or sub-commands; each takes `--json`
    and `--workspace`. The store is opened only by `terminal.memory`. A `bare` command prints no reminders.
    """
    return lambda run: Command(run, arguments, examples, details, bare)


def argument(*names: str, help: str, complete: str = "", **options: Any) -> Argument:
    """`add_argument`, with `help` an `N_` text. `complete` is "file" or "directory" for a path."""

    def add(parser: argparse.ArgumentParser) -> None:
        action = parser.add_argument(*names, help=_(help), **options)
        if complete:
            vars(action).update(complete=complete, type=expand_home)

    return add


def count(text: str) -> int:
    """The `type` of an argument such as `--limit`."""
    if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise argparse.ArgumentTypeError(_("expected a whole number from 1 to 999999999"))
    return int(text)


class _Help(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # Asking for the terminal's width would import shutil and three compressors on every run.
        super().__init__(prog, max_help_position=26, width=80)

    def format_help(self) -> str:
        # Translated last, because argparse indents the next lines by counting characters, not columns.
        return super().format_help().replace("usage:", _("usage:"), 1)


class Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_parsed: Any) -> None:
        from importlib.metadata import version

        print("wellkept", version("wellkept"))
        parser.exit()


class Parser(argparse.ArgumentParser):
    """Takes the shared flags, and raises where argparse would exit."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, formatter_class=_Help, allow_abbrev=False, add_help=False)
        shared = self.add_argument_group(_("options of every command"))
        shared.add_argument("-h", "--help", action="help", help=_("show this help"))
        # With a default, a command's parser would overwrite a flag that came before the command.
        unset = argparse.SUPPRESS
        shared.add_argument("--json", action="store_true", default=unset, help=_("print JSON, errors too"))
        folder = shared.add_argument(
            "--workspace", metavar="DIR", default=unset, help=_("act on this folder, not the current one")
        )
        vars(folder)["complete"] = "directory"

    def error(self, message: str) -> NoReturn:
        raise UsageError(message + "\n" + _("See `{command} --help`.").format(command=self.prog))


def named_command(words: Sequence[str]) -> str:
    """The first word that is neither a flag nor a flag's value."""
    pairs = zip(["", *words], words, strict=False)
    return next((word for last, word in pairs if not word.startswith("-") and last != "--workspace"), "")
